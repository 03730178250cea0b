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

func in(dir string) consult.Request { return consult.Request{Settings: consult.Settings{Dir: dir}} }

func TestProjectInstructionsAreThoseCodexWouldLoad(t *testing.T) {
	onBothVersions(t, ct.Echo, func(t *testing.T, r *rig) {
		repo := ct.NewRepo(t, map[string]string{
			"AGENTS.md": "\uFEFFdoc-top\r\n", "a/AGENTS.md": "doc-overridden", "a/AGENTS.override.md": "doc-override",
			"a/b/TEAM.md": "doc-fallback" + strings.Repeat(" ", 200) + "doc-too-far", "other/AGENTS.md": "doc-elsewhere",
		})
		r.Write(r.CodexHome+"/AGENTS.md", "doc-global")
		r.Configure("project_doc_fallback_filenames = ['TEAM.md']\nproject_doc_max_bytes = 100")
		dir := filepath.Join(repo.Dir, "a/b")
		docs := func() string {
			return fmt.Sprint(regexp.MustCompile(`doc-[a-z-]+`).FindAllString(r.Model.Last().Body, -1))
		}
		bare(r, "question", "--cd", dir)
		assert.Equal(t, "[doc-global doc-top doc-override doc-fallback]", docs(), "Codex's own")
		first := saved()
		first.Dir = dir
		r.ask(r.resuming(r.ask(first).SessionID))
		assert.Equal(t, "[doc-global doc-top doc-override doc-fallback]", docs(), "ours, once in a thread")
	})
}

func TestProjectInstructionsCannotLinkToSecrets(t *testing.T) {
	r := newRig(t, ct.Echo)
	r.Env = append(r.Env, "DEPLOY=TOP-SECRET")
	r.Write(".env", "TOP-SECRET")
	for _, target := range []string{"/proc/self/environ", ".env", r.Write(r.Dir+"/notes.md", "TOP-SECRET")} {
		link := filepath.Join(r.Project, "AGENTS.md")
		assert.NoError(t, os.Symlink(target, link))
		ct.Contains(t, fmt.Sprint(r.ask(consult.Request{}).Warnings), "did not get the project's instructions", "AGENTS.md")
		assert.NoError(t, os.Remove(link))
	}
	ct.Lacks(t, sent(r), "TOP-SECRET")
}

// In each case the project's config denies a file, if it counts. Codex is the judge of that.
func TestProjectConfigCountsWhereCodexTrustsIt(t *testing.T) {
	onBothVersions(t, ct.Steps(ct.Shell("cat ~/file")), func(t *testing.T, r *rig) {
		r.Write(r.Dir+"/file", "readable")
		files := map[string]string{
			".codex/config.toml": "default_permissions = 'p'\npermissions.p = {extends = ':read-only', filesystem = {'~/file' = 'deny'}}", "sub/x": "",
		}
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
			assert.Equal(t, c.counts, strings.Contains(r.Model.Last().Outputs[0], "denied"), fmt.Sprint("denied by Codex in ", c))
			assert.Equal(t, c.counts, strings.Contains(r.ask(in(c.dir)).Response, "denied"), fmt.Sprint("denied by us in ", c))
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
