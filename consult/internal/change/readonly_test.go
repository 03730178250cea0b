//go:build unix

package change

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/assert/v2"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// touch makes git compare a file's content with the index.
func touch(t *testing.T, repo *consulttest.Repo, names ...string) {
	t.Helper()
	for _, name := range names {
		assert.NoError(t, os.Chtimes(repo.Path(name), time.Time{}, time.Unix(1e9, 0)))
	}
}

func TestConfigurationHasNoEffect(t *testing.T) {
	t.Parallel()
	repo := consulttest.NewRepo(t, files{
		".gitattributes": "* diff=driver filter=plain\n*.p filter=a=b.c\n*.e filter=env\n",
		"sub/é.txt":      numbered("line %d", 40), "old": numbered("moved %d", 9), "same": "1\n", "same.p": "1\n", "same.e": "1\n",
	})
	repo.Git("init", "module")
	write(repo, files{"module/.gitattributes": "* filter=inner\n", "module/same": "1\n"})
	repo.Git("-C", "module", "add", ".")
	repo.Git("-C", "module", "commit", "-m", "Start")
	repo.Write("committed", "1\n")
	repo.Commit("More")
	repo.Git("mv", "old", "new")
	write(repo, files{"sub/é.txt": strings.Replace(numbered("line %d", 40), "line 20", "edited", 1), "sub/deep/untracked": "1\n"})

	specs := []Spec{{}, {Staged: true}, {Base: "HEAD^"}, {Commit: "HEAD"}}
	var want []*Change
	for _, spec := range specs {
		want = append(want, gather(t, repo, spec))
	}

	// Whatever runs leaves a file that the snapshot shows.
	program := repo.Path(".git/hooks/post-index-change")
	repo.Write(".git/hooks/post-index-change", fmt.Sprintf("#!/bin/sh\ntouch '%s/.git/ran'\nexit 1\n", repo.Dir))
	assert.NoError(t, os.Chmod(program, 0o755))
	repo.Git("-C", "module", "config", "filter.inner.clean", program)
	config, err := os.ReadFile(repo.Path(".git/config"))
	assert.NoError(t, err)
	repo.Write(".git/config", string(config)+strings.ReplaceAll(`
[core]
	fsmonitor = RUN
	pager = RUN
	quotePath = true
	autocrlf = true
	safecrlf = true
	abbrev = 4
	untrackedCache = true
[pager]
	status = RUN
	diff-index = RUN
[color]
	ui = always
[diff]
	external = RUN
	noprefix = true
	mnemonicPrefix = true
	relative = true
	orderFile = missing
	renames = copies
	renameLimit = 1
	ignoreSubmodules = none
	submodule = diff
	context = 0
[diff "driver"]
	command = RUN
	textconv = RUN
	binary = true
[filter "plain"]
	clean = RUN
	required
[filter "a=b.c"]
	process = RUN
	required = true
[status]
	showUntrackedFiles = no
	branch = true
	showStash = true
	submoduleSummary = true
[submodule]
	recurse = true
[log]
	showSignature = true
[gpg]
	program = RUN
`, "RUN", program))
	touch(t, repo, "same", "same.p", "same.e", "module/same")

	before := consulttest.Snapshot(t, repo.Dir)
	for i, spec := range specs {
		spec.Dir = "sub"
		spec.Env = []string{
			"GIT_EXTERNAL_DIFF=" + program, "GIT_PAGER=" + program, "GIT_DIFF_OPTS=-u0", "GIT_GLOB_PATHSPECS=1",
			"GIT_TRACE=" + repo.Dir + "/trace", "GIT_OPTIONAL_LOCKS=1", "GIT_CONFIG=" + os.DevNull,
			"GIT_CONFIG_PARAMETERS='filter.env.clean'='" + program + "'",
		}
		c := gather(t, repo, spec)
		equal(t, want[i].Parts, c.Parts)
		equal(t, want[i].Coverage, c.Coverage)
		found, _ := c.Locate(t.Context(), []schema.Claim{{File: "same", Quote: "1"}})
		equal(t, 1, len(found))
	}
	equal(t, before, consulttest.Snapshot(t, repo.Dir))
}

func TestPartialCloneFetchesNothing(t *testing.T) {
	t.Parallel()
	origin := consulttest.NewRepo(t, files{"a": "1\n"})
	origin.Git("config", "uploadpack.allowFilter", "true")
	origin.Write("a", "2\n")
	origin.Commit("Two")
	repo := clone(t, origin, "--filter=blob:none")
	before := consulttest.Snapshot(t, repo.Dir)
	refused(t, repo, Spec{Commit: "HEAD"}, "partial clone")
	equal(t, before, consulttest.Snapshot(t, repo.Dir))
	repo.Git("show")
	equal(t, []string{"a"}, gather(t, repo, Spec{Commit: "HEAD"}).Coverage.Files)
}

func TestProcessCountIsFixed(t *testing.T) {
	t.Parallel()
	for _, n := range []int{1, 30} {
		repo := consulttest.NewRepo(t, files{"start": "1\n"})
		for round := range 3 {
			for i := range n {
				write(repo, files{fmt.Sprintf("d%d/a", i): fmt.Sprintln(round), fmt.Sprintf("d%d/new%d", i, round): "1\n"})
			}
			switch round {
			case 0:
				repo.Commit("Fill")
			case 1:
				repo.Git("add", ".")
			}
		}
		for want, specs := range map[int][]Spec{5: {{Staged: true}, {Commit: "HEAD"}}, 6: {{}}, 7: {{Base: "HEAD^"}}} {
			for _, spec := range specs {
				dir := t.TempDir()
				assert.NoError(t, os.WriteFile(dir+"/config", []byte("[trace2]\nnormalTarget = "+dir+"/trace\nnormalBrief = true\n"), 0o644))
				spec.Env = []string{"GIT_CONFIG_GLOBAL=" + dir + "/config"}
				gather(t, repo, spec).Locate(t.Context(), []schema.Claim{{File: "d0/a", Quote: "0"}})
				trace, err := os.ReadFile(dir + "/trace")
				assert.NoError(t, err)
				equal(t, want, strings.Count(string(trace), "\nstart "))
			}
		}
	}
}

func TestLinksAndModes(t *testing.T) {
	t.Parallel()
	outer := filepath.Join(t.TempDir(), "private")
	assert.NoError(t, os.WriteFile(outer, []byte("not to be read\n"), 0o644))
	repo := consulttest.NewRepo(t, files{"run": "echo\n", "retyped": "text\n"})
	assert.NoError(t, os.Chmod(repo.Path("run"), 0o755))
	assert.NoError(t, os.Remove(repo.Path("retyped")))
	assert.NoError(t, os.Symlink("run", repo.Path("retyped")))
	assert.NoError(t, os.Symlink(outer, repo.Path("link")))
	repo.Write("odd\n=== \"name\"", "odd\n")
	want := "=== link (new symbolic link)\n+1|" + outer + "\n" +
		`=== "odd\n=== \"name\"" (new file)` + "\n+1|odd\n" +
		"=== retyped (modified symbolic link; mode changed from file to symbolic link)\n-1|text\n+1|run\n" +
		"=== run (modified executable file; mode changed from file to executable file)\n"
	check := func(spec Spec) {
		c := gather(t, repo, spec)
		equal(t, want, rendered(c))
		found, _ := c.Locate(t.Context(), []schema.Claim{{File: "link", Quote: "not to be read"}, {File: `"odd\n=== \"name\""`, Quote: "odd"}})
		equal(t, []schema.Finding{{Claim: schema.Claim{File: "odd\n=== \"name\"", Line: 1, Quote: "odd"}, EndLine: 1, InDiff: true}}, found)
	}
	check(Spec{})
	repo.Commit("All")
	check(Spec{Commit: "HEAD"})
}

func TestDirectoryThroughALink(t *testing.T) {
	t.Parallel()
	repo := consulttest.NewRepo(t, files{"sub/a": "1\n", "sub/b": "1\n", "c": "1\n"})
	write(repo, files{"sub/a": "2\n", "sub/b": "2\n", "c": "2\n"})
	link := filepath.Join(t.TempDir(), "link")
	assert.NoError(t, os.Symlink(repo.Dir, link))
	deny := func(path string) bool { return path == link+"/sub/b" }
	c := gather(t, repo, Spec{Dir: link + "/sub", Paths: []string{link + "/sub/a", "b"}, Denied: deny})
	equal(t, map[string]reason{"sub/a": keep, "sub/b": denied}, fates(c))
	equal(t, 3, len(gather(t, repo, Spec{Dir: link, Paths: []string{link}}).Coverage.Files))
}
