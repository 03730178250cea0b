//go:build unix

package review_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/assert/v2"

	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review/skip"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// touch makes git compare a file's content with the index.
func touch(t *testing.T, repo *ct.Repo, names ...string) {
	t.Helper()
	for _, name := range names {
		assert.NoError(t, os.Chtimes(repo.Path(name), time.Time{}, time.Unix(1e9, 0)))
	}
}

func TestConfigurationHasNoEffect(t *testing.T) {
	t.Parallel()
	repo := ct.NewRepo(t, files{
		".gitattributes": "* diff=driver filter=plain\n*.p filter=a=b.c\n*.e filter=env\n",
		"sub/é.txt":      numbered("line %d", 40), "old": numbered("moved %d", 9),
		"same": "1\n", "same.p": "1\n", "same.e": "1\n",
	})
	repo.Git("init", "module")
	write(repo, files{"module/.gitattributes": "* filter=inner\n", "module/same": "1\n"})
	repo.Git("-C", "module", "add", ".")
	repo.Git("-C", "module", "commit", "-m", "Start")
	repo.Write("committed", "1\n")
	repo.Commit("More")
	repo.Git("mv", "old", "new")
	write(repo, files{
		"sub/é.txt": strings.Replace(numbered("line %d", 40), "line 20", "edited", 1), "sub/deep/untracked": "1\n",
	})

	specs := []ask{{}, {Staged: true}, {Base: "HEAD^"}, {Commit: "HEAD"}}
	var want []prepared
	for _, spec := range specs {
		want = append(want, prepare(repo, spec))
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

	before := ct.Snapshot(t, repo.Dir)
	for i, spec := range specs {
		spec.Dir = "sub"
		spec.Env = []string{
			"GIT_EXTERNAL_DIFF=" + program, "GIT_PAGER=" + program, "GIT_DIFF_OPTS=-u0", "GIT_GLOB_PATHSPECS=1",
			"GIT_TRACE=" + repo.Dir + "/trace", "GIT_OPTIONAL_LOCKS=1", "GIT_CONFIG=" + os.DevNull,
			"GIT_CONFIG_PARAMETERS='filter.env.clean'='" + program + "'",
		}
		c := prepare(repo, spec)
		assert.Equal(t, want[i].Parts, c.Parts)
		assert.Equal(t, want[i].finds().Coverage, c.finds().Coverage)
		assert.Equal(t, 1, len(c.finds(schema.Claim{File: "same", Quote: "1"}).Findings))
	}
	assert.Equal(t, before, ct.Snapshot(t, repo.Dir))
}

func TestPartialCloneFetchesNothing(t *testing.T) {
	t.Parallel()
	origin := ct.NewRepo(t, files{"a": "1\n", "logo.png": image, "old": "old\n"})
	origin.Git("config", "uploadpack.allowFilter", "true")
	origin.Write("a", "2\n")
	origin.Commit("Two")
	repo := clone(origin, "--filter=blob:none")
	before := ct.Snapshot(t, repo.Dir)
	refused(repo, ask{Commit: "HEAD"}, "partial clone")
	assert.Equal(t, before, ct.Snapshot(t, repo.Dir))
	repo.Git("show")
	assert.Equal(t, []string{"a"}, prepare(repo, ask{Commit: "HEAD"}).reviewed())

	// What can be reviewed is, and a binary is not missed.
	write(origin, files{"a": "3\n", "logo.png": image + "2", "new": "new\n"})
	origin.Commit("Three")
	remove(origin, "old")
	origin.Write("newer", "newer\n")
	origin.Commit("Four")
	repo = clone(origin, "--filter=blob:none")
	repo.Git("show", "HEAD~2:a")
	p := prepare(repo, ask{Commit: "HEAD^"})
	assert.Equal(t, map[string]skip.Reason{"a": skip.None, "new": skip.None, "logo.png": skip.Binary}, p.fates())
	assert.Equal(t, schema.Approve, p.finds().Verdict)
	p = prepare(repo, ask{Commit: "HEAD"})
	assert.Equal(t, map[string]skip.Reason{"newer": skip.None, "old": skip.NotFetched}, p.fates())
	assert.Equal(t, schema.Incomplete, p.finds().Verdict)
}

func TestProcessCountIsFixed(t *testing.T) {
	t.Parallel()
	processes := func(n int) (counts []int) {
		repo := ct.NewRepo(t, files{"start": "1\n"})
		for round := range 3 {
			for i := range n {
				write(repo, files{
					fmt.Sprintf("d%d/a", i): fmt.Sprintln(round), fmt.Sprintf("d%d/new%d", i, round): "1\n",
				})
			}
			switch round {
			case 0:
				repo.Commit("Fill")
			case 1:
				repo.Git("add", ".")
			}
		}
		for _, spec := range []ask{{Staged: true}, {Commit: "HEAD"}, {}, {Base: "HEAD^"}} {
			dir := t.TempDir()
			config := "[trace2]\nnormalTarget = " + dir + "/trace\nnormalBrief = true\n"
			assert.NoError(t, os.WriteFile(dir+"/config", []byte(config), 0o644))
			spec.Env = []string{"GIT_CONFIG_GLOBAL=" + dir + "/config"}
			prepare(repo, spec).finds(schema.Claim{File: "d0/a", Quote: "0"})
			trace, err := os.ReadFile(dir + "/trace")
			assert.NoError(t, err)
			counts = append(counts, strings.Count(string(trace), "\nstart "))
		}
		return counts
	}
	assert.Equal(t, processes(1), processes(30))
}

func TestLinksAndModes(t *testing.T) {
	t.Parallel()
	outer := filepath.Join(t.TempDir(), "private")
	assert.NoError(t, os.WriteFile(outer, []byte("not to be read\n"), 0o644))
	repo := ct.NewRepo(t, files{"run": "echo\n", "retyped": "text\n"})
	assert.NoError(t, os.Chmod(repo.Path("run"), 0o755))
	remove(repo, "retyped")
	assert.NoError(t, os.Symlink("run", repo.Path("retyped")))
	assert.NoError(t, os.Symlink(outer, repo.Path("link")))
	repo.Write("odd\n=== \"name\"", "odd\n")
	want := "=== link (new symbolic link)\n+1|" + outer + "\n" +
		`=== "odd\n=== \"name\"" (new file)` + "\n+1|odd\n" +
		"=== retyped (modified symbolic link; mode changed from file to symbolic link)\n-1|text\n+1|run\n" +
		"=== run (modified executable file; mode changed from file to executable file)\n"
	check := func(spec ask) {
		c := prepare(repo, spec)
		assert.Equal(t, want, c.section("diff"))
		assert.Equal(t, noMatch, c.where("link", "not to be read"))
		assert.Equal(t, "odd\n=== \"name\"", c.where(`"odd\n=== \"name\""`, "odd"))
	}
	check(ask{})
	repo.Commit("All")
	check(ask{Commit: "HEAD"})
}

func TestDirectoryThroughALink(t *testing.T) {
	t.Parallel()
	repo := ct.NewRepo(t, files{"sub/a": "1\n", "sub/b": "1\n", "c": "1\n"})
	write(repo, files{"sub/a": "2\n", "sub/b": "2\n", "c": "2\n"})
	link := filepath.Join(t.TempDir(), "link")
	assert.NoError(t, os.Symlink(repo.Dir, link))
	c := prepare(repo, ask{Dir: link + "/sub", Paths: []string{link + "/sub/a", "b"}, Deny: "sub/b"})
	assert.Equal(t, map[string]skip.Reason{"sub/a": skip.None, "sub/b": skip.Denied}, c.fates())
	assert.Equal(t, 3, len(prepare(repo, ask{Dir: link, Paths: []string{link}}).reviewed()))
}

func TestSparseIndexIsNotWrittenTo(t *testing.T) {
	t.Parallel()
	repo := ct.NewRepo(t, files{"in/deep/a.go": "1\n", "out/b.go": "compute()\n", ".gitignore": "CLAUDE.md\n"})
	repo.Git("sparse-checkout", "set", "--sparse-index", "in")
	write(repo, files{"in/deep/a.go": "func compute() {}\n", "CLAUDE.md": "Mine.\n"})
	repo.Git("add", "in")
	// Git would now touch these trees, if it could not store them again.
	repo.Git("write-tree")
	repo.Git("rm", "--cached", "in/deep/a.go")
	repo.Git("add", "in")
	before := ct.Snapshot(t, repo.Dir)
	for _, a := range []ask{{}, {Staged: true}, {Base: "HEAD"}, {Whole: true, Paths: []string{"in"}}} {
		p := prepare(repo, a)
		got := p.finds(schema.Claim{File: "in/deep/a.go", Quote: "func compute() {}", Replacement: new("x")})
		assert.Equal(t, []string{"in/deep/a.go"}, got.Coverage.Files)
		ct.Contains(t, got.Patch, "+x")
		assert.Equal(t, before, ct.Snapshot(t, repo.Dir))
	}
}
