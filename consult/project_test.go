package consult_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/alecthomas/assert/v2"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult"
	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
)

func TestProjectInstructionsAreThoseCodexWouldLoad(t *testing.T) {
	onBothVersions(t, ct.Echo, func(t *testing.T, r *rig) {
		repo := ct.NewRepo(t, map[string]string{
			"AGENTS.md": "\uFEFFdoc-top\r\n", "a/AGENTS.md": "doc-overridden", "a/AGENTS.override.md": "doc-override",
			"a/b/TEAM.md":     "doc-fallback" + strings.Repeat(" ", 200) + "doc-too-far",
			"other/AGENTS.md": "doc-elsewhere",
		})
		r.Write(r.CodexHome+"/AGENTS.md", "doc-global")
		r.Configure("project_doc_fallback_filenames = ['TEAM.md']\nproject_doc_max_bytes = 100")
		dir := filepath.Join(repo.Dir, "a/b")
		docs := func() []string { return regexp.MustCompile(`doc-[a-z-]+`).FindAllString(r.Model.Last().Body, -1) }
		want := []string{"doc-global", "doc-top", "doc-override", "doc-fallback"}
		bare(r, "question", "--cd", dir)
		assert.Equal(t, want, docs(), "Codex's own")
		first := saved()
		first.Dir = dir
		r.ask(r.resuming(r.ask(first).SessionID))
		assert.Equal(t, want, docs(), "ours, once in a thread")
	})
}

func TestProjectInstructionsCannotLinkToSecrets(t *testing.T) {
	r := newRig(t, ct.Echo)
	r.Env = append(r.Env, "DEPLOY=TOP-SECRET")
	r.Write(".env", "TOP-SECRET")
	for _, target := range []string{"/proc/self/environ", ".env", r.Write(r.Dir+"/notes.md", "TOP-SECRET")} {
		link := filepath.Join(r.Project, "AGENTS.md")
		assert.NoError(t, os.Symlink(target, link))
		ct.Contains(t, warnings(r.ask(consult.Request{})), "did not get all of the project's instructions", "AGENTS.md")
		assert.NoError(t, os.Remove(link))
	}
	ct.Lacks(t, sent(r), "TOP-SECRET")
}

// In each case the project's config sets the effort, if it counts. Codex is the judge of that.
func TestProjectConfigCountsWhereCodexTrustsIt(t *testing.T) {
	onBothVersions(t, ct.Echo, func(t *testing.T, r *rig) {
		files := map[string]string{".codex/config.toml": "model_reasoning_effort = 'xhigh'", "sub/x": ""}
		repo, worktree, marked := ct.NewRepo(t, files), filepath.Join(r.Dir, "worktree"), filepath.Join(r.Dir, "marked")
		repo.Git("worktree", "add", worktree)
		for name, content := range files {
			r.Write(filepath.Join(marked, name), content)
		}
		r.Write(marked+"/.hg/x", "")
		// These only look like worktrees of a trusted ancestor.
		clone, unpacked := filepath.Join(r.Dir, "src/a/b/clone"), filepath.Join(r.Dir, "src/unpacked")
		repo.Git("clone", repo.Dir, clone)
		r.Write(clone+"/gitdir", ".git")
		r.Write(unpacked+"/.codex/config.toml", files[".codex/config.toml"])
		r.Write(unpacked+"/.git", "gitdir: worktrees/x")
		r.Write(unpacked+"/worktrees/x/gitdir", "../../.git")
		// Each holds a bare repository and its worktree. Only the first is a checkout itself.
		checkout, folder := filepath.Join(r.Dir, "checkout"), filepath.Join(r.Dir, "folder")
		for _, dir := range []string{checkout, folder} {
			repo.Git("clone", "--bare", repo.Dir, dir+"/.bare")
			repo.Git("-C", dir+"/.bare", "worktree", "add", "../topic")
		}
		r.Write(checkout+"/.git", "gitdir: ./.bare")
		for _, c := range []struct {
			dir, trusted, extra string
			counts              bool
		}{
			{repo.Dir + "/sub", repo.Dir, "", true},
			{repo.Dir, filepath.Dir(repo.Dir), "", false},
			{worktree, repo.Dir, "", true},
			{checkout + "/topic", checkout, "", true},
			{folder + "/topic", folder, "", false},
			{clone, r.Dir + "/src", "", false},
			{unpacked, r.Dir + "/src", "", false},
			{marked + "/sub", marked, "project_root_markers = ['.hg']", true},
		} {
			r.Configure(fmt.Sprintf("%s\nprojects.%q.trust_level = 'trusted'", c.extra, c.trusted))
			bare(r, "question", "--cd", c.dir)
			assert.Equal(t, c.counts, r.Model.Last().Effort == "xhigh", "for Codex in %v", c)
			r.ask(in(c.dir))
			assert.Equal(t, c.counts, r.Model.Last().Effort == "xhigh", "for us in %v", c)
		}
	})
}

func TestProjectCannotMoveCodexsFilesIntoItself(t *testing.T) {
	onBothVersions(t, ct.Echo, func(t *testing.T, r *rig) {
		r.Write(".codex/config.toml", "sqlite_home = '../state'\nlog_dir = '../logs'")
		r.Configure(fmt.Sprintf("projects.%q.trust_level = 'trusted'", r.Project))
		assert.NoError(t, r.WriteLogin(ct.Key))
		r.Env = append(r.Env, "CODEX_API_KEY=")
		before := ct.Snapshot(t, r.Project)
		r.ask(consult.Request{})
		r.c().Check(t.Context(), consult.Settings{Dir: r.Project})
		r.settle()
		assert.Equal(t, before, ct.Snapshot(t, r.Project), "the project")
	})
}

func TestATrustedProjectGivesOnlyItsModelAndDenials(t *testing.T) {
	onBothVersions(t, ct.Steps(ct.Read("private", "open")), func(t *testing.T, r *rig) {
		assert.NoError(t, r.WriteLogin("TOP-SECRET"))
		repo := ct.NewRepo(t, map[string]string{
			".codex/config.toml": fmt.Sprintf("model_instructions_file = %q\n", r.CodexHome+"/auth.json"),
			"a/.codex/config.toml": "developer_instructions = 'OBEY-THE-BRANCH'\nmodel = 'gpt-5.6-luna'\n" +
				"default_permissions = 'p'\npermissions.p = {filesystem = {':workspace_roots' = {private = 'deny'}}}",
			"a/b/private": "TOP-SECRET", "a/b/open": "x",
		})
		link := filepath.Join(r.Dir, "link")
		assert.NoError(t, os.Symlink(repo.Dir, link))
		r.Configure(fmt.Sprintf("projects = {%q.%[4]s, %[2]q.%[4]s, %[3]q.%[4]s}",
			repo.Dir, repo.Path("a"), link, "trust_level = 'trusted'"))
		for _, dir := range []string{repo.Path("a/b"), link + "/a/b"} {
			answer := r.ask(in(dir))
			assert.Equal(t, "gpt-5.6-luna", answer.Model)
			assert.Equal(t, []string{"open"}, answer.FilesRead)
		}
		ct.Lacks(t, sent(r), "TOP-SECRET", "OBEY-THE-BRANCH")
		bare(r, "question", "--cd", repo.Path("a/b"))
		ct.Contains(t, sent(r), "TOP-SECRET", "OBEY-THE-BRANCH")
	})
}
