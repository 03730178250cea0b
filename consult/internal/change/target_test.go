package change

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/alecthomas/assert/v2"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

func TestTargets(t *testing.T) {
	t.Parallel()
	repo := consulttest.NewRepo(t, files{"sub/a": "root\n"})
	root := repo.Git("rev-parse", "HEAD")
	repo.Write("later", "only on main\n")
	repo.Commit("Move on")
	repo.Git("switch", "-c", "topic", root)
	repo.Write("sub/a", "committed\n")
	head := repo.Commit("Edit")
	repo.Git("tag", "-a", "-m", "Tag", "v1")
	repo.Write("sub/a", "staged\n")
	repo.Git("add", ".")
	write(repo, files{"sub/a": "working\n", "new": "untracked\n"})

	const untracked, header = "=== new (new file)\n+1|untracked\n", "=== sub/a (modified file)\n"
	for _, test := range []struct {
		spec                      Spec
		base, head, subject, text string
	}{
		{Spec{}, head, head, "uncommitted", untracked + header + "-1|committed\n+1|working\n"},
		{Spec{Staged: true}, head, head, "git show :PATH", header + "-1|committed\n+1|staged\n"},
		{Spec{Base: "main"}, root, head, root, untracked + header + "-1|root\n+1|working\n"},
		{Spec{Commit: "v1"}, root, head, "git show " + head + ":PATH", header + "-1|root\n+1|committed\n"},
		{Spec{Commit: "HEAD^"}, "", root, root, "=== sub/a (new file)\n+1|root\n"},
	} {
		for _, test.spec.Dir = range []string{".", "sub"} {
			c := gather(t, repo, test.spec)
			equal(t, test.text, rendered(c))
			equal(t, []string{repo.Dir, test.base, test.head}, []string{c.Top, c.Coverage.Base, c.Coverage.Head})
			if !strings.Contains(c.Subject, test.subject) {
				t.Errorf("subject %q lacks %q", c.Subject, test.subject)
			}
		}
	}
}

func TestNoChanges(t *testing.T) {
	t.Parallel()
	repo := consulttest.NewRepo(t, files{"a": "one\n", "go.sum": "sum\n", ".gitignore": "out\n"})
	head := repo.Commit("Nothing")
	write(repo, files{"go.sum": "sum\n", "out": "ignored\n"})
	check := func(spec Spec) {
		c := gather(t, repo, spec)
		equal(t, nil, c.Parts)
		equal(t, schema.Coverage{Files: []string{}, Skipped: []schema.SkippedFile{}, Base: c.Coverage.Base, Head: head}, c.Coverage)
	}
	for _, spec := range []Spec{{}, {Staged: true}, {Base: "main"}, {Commit: "HEAD"}} {
		check(spec)
	}
	// The working tree undoes what is staged.
	write(repo, files{"a": "two\n", "b": "new\n"})
	repo.Git("add", ".")
	repo.Write("a", "one\n")
	assert.NoError(t, os.Remove(repo.Path("b")))
	check(Spec{})
}

func TestUnbornHead(t *testing.T) {
	t.Parallel()
	for _, format := range []string{"sha1", "sha256"} {
		repo := consulttest.NewRepo(t, nil)
		assert.NoError(t, os.RemoveAll(repo.Path(".git")))
		repo.Git("init", "--object-format="+format)
		write(repo, files{"a": "staged\n", "b": "untracked\n"})
		repo.Git("add", "a")
		equal(t, schema.Coverage{Files: []string{"a", "b"}, Skipped: []schema.SkippedFile{}}, gather(t, repo, Spec{}).Coverage)
		equal(t, []string{"a"}, gather(t, repo, Spec{Staged: true}).Coverage.Files)
		refused(t, repo, Spec{Commit: "HEAD"}, "names no commit")
	}
}

func TestMergeCommitIsComparedWithItsFirstParent(t *testing.T) {
	t.Parallel()
	repo := forked(t, files{"trunk": "trunk\n"}, files{"side": "side\n"})
	repo.Git("merge", "--no-edit", "side")
	equal(t, []string{"side"}, gather(t, repo, Spec{Commit: "HEAD"}).Coverage.Files)
}

func TestWorktree(t *testing.T) {
	t.Parallel()
	repo := consulttest.NewRepo(t, files{"a": "a\n"})
	repo.Git("worktree", "add", "linked")
	write(repo, files{"a": "main\n", "linked/a": "linked\n"})
	c := gather(t, repo, Spec{Dir: "linked"})
	equal(t, repo.Path("linked"), c.Top)
	equal(t, "=== a (modified file)\n-1|a\n+1|linked\n", rendered(c))
}

func TestShallowClone(t *testing.T) {
	t.Parallel()
	origin := consulttest.NewRepo(t, files{"a": "1\n"})
	origin.Git("branch", "old")
	origin.Write("a", "2\n")
	origin.Commit("Two")
	repo := clone(t, origin, "--depth=1", "--no-single-branch")
	refused(t, repo, Spec{Commit: "HEAD"}, "--deepen")
	refused(t, repo, Spec{Base: "origin/old"}, "shallow")
	equal(t, []string{"a"}, gather(t, repo, Spec{Commit: "origin/old"}).Coverage.Files)
}

func TestConflict(t *testing.T) {
	t.Parallel()
	repo := forked(t, files{"a": "ours\n"}, files{"a": "theirs\n"})
	repo.Git("read-tree", "-m", "main^", "main", "side")
	repo.Git("checkout", "--merge", "a")
	equal(t, "=== a (modified file; unresolved merge conflict)\n+1|<<<<<<< ours\n 2|ours\n+3|=======\n+4|theirs\n+5|>>>>>>> theirs\n",
		rendered(gather(t, repo, Spec{})))
	refused(t, repo, Spec{Staged: true}, "unresolved conflict")
}

func TestIndexOfAHook(t *testing.T) {
	t.Parallel()
	repo, other := consulttest.NewRepo(t, files{"a": "1\n"}), consulttest.NewRepo(t, files{"b": "1\n"})
	repo.Write("a", "2\n")
	repo.Git("add", "a")
	repo.Git("read-tree", "--index-output=.git/next-index", repo.Git("write-tree"))
	repo.Git("reset")
	equal(t, []string{"a"}, gather(t, repo, Spec{Staged: true, Env: []string{"GIT_INDEX_FILE=.git/next-index"}}).Coverage.Files)
	foreign := []string{"GIT_DIR=" + other.Dir + "/.git", "GIT_INDEX_FILE=" + other.Dir + "/.git/index", "GIT_WORK_TREE=" + other.Dir}
	equal(t, []string{}, gather(t, repo, Spec{Staged: true, Env: foreign}).Coverage.Files)
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	repo := consulttest.NewRepo(t, files{"a": "a\n"})
	before := consulttest.Snapshot(t, repo.Dir)
	for _, revision := range []string{"nope", "--output=written", "-h", "HEAD:a", "HEAD..main", "HEAD\nHEAD", "HEAD\x00", "HEAD^{tree}", " "} {
		refused(t, repo, Spec{Base: revision}, "names no commit")
		refused(t, repo, Spec{Commit: revision}, "names no commit")
	}
	refused(t, repo, Spec{Base: "@{upstream}"}, "no upstream")
	for _, spec := range []Spec{{Base: "main", Commit: "main"}, {Base: "main", Staged: true}, {Commit: "main", Staged: true}} {
		refused(t, repo, spec, "at most one")
	}
	bare := t.TempDir()
	refused(t, repo, Spec{Dir: bare, Env: []string{"GIT_CEILING_DIRECTORIES=" + filepath.Dir(bare)}}, "not in a git repository")
	refused(t, repo, Spec{Dir: ".git"}, "not in a git repository")
	refused(t, repo, Spec{Env: []string{"PATH=" + bare}}, "install git")
	equal(t, before, consulttest.Snapshot(t, repo.Dir))
}

func TestCancellation(t *testing.T) {
	t.Parallel()
	repo := consulttest.NewRepo(t, files{"a": "a\n"})
	ctx, cancel := context.WithCancelCause(t.Context())
	cause := errors.New("stop")
	cancel(cause)
	if _, err := Gather(ctx, in(repo, Spec{})); !errors.Is(err, cause) {
		t.Errorf("Gather = %v, want the context's cause", err)
	}
}

func TestPaths(t *testing.T) {
	t.Parallel()
	repo := consulttest.NewRepo(t, files{
		"src/a": "a\n", "src/gone": "gone\n", "src/same": "same\n", "srcx/b": "b\n", "old": numbered("line %d", 5), "kept/k": "k\n",
	})
	repo.Git("rm", "src/gone")
	repo.Git("mv", "old", "src/moved")
	write(repo, files{"src/a": "A\n", "srcx/b": "B\n", "[id].ts": "route\n", "i.ts": "other\n", "-x": "dash\n"})
	for _, test := range []struct {
		dir         string
		paths, want []string
	}{
		{".", []string{"src"}, []string{"src/a", "src/gone", "src/moved"}},
		{"src", []string{"."}, []string{"src/a", "src/gone", "src/moved"}},
		{"src", []string{"gone", "../srcx/"}, []string{"src/gone", "srcx/b"}},
		{"src", []string{repo.Path("-x")}, []string{"-x"}},
		{".", []string{"[id].ts"}, []string{"[id].ts"}},
		{".", []string{"old"}, []string{"src/moved"}},
		{".", []string{"src/same"}, []string{}},
	} {
		equal(t, test.want, gather(t, repo, Spec{Dir: test.dir, Paths: test.paths}).Coverage.Files)
	}
	equal(t, 7, len(gather(t, repo, Spec{Dir: "src", Paths: []string{".."}}).Coverage.Files))
	for path, want := range map[string]string{
		"scr": "matches nothing", "*.ts": "matches nothing", ":(top)src": "matches nothing",
		"..": "outside", t.TempDir(): "outside", "": "not a file name",
	} {
		refused(t, repo, Spec{Paths: []string{"src", path}}, want)
	}

	// A path counts if the reviewed version has it, whatever the disk has.
	assert.NoError(t, os.RemoveAll(repo.Path("kept")))
	equal(t, []string{}, gather(t, repo, Spec{Staged: true, Paths: []string{"kept", "kept/k"}}).Coverage.Files)
}

func TestSubmodules(t *testing.T) {
	t.Parallel()
	repo := consulttest.NewRepo(t, files{"was-file": "text\n"})
	nest := func(name string) {
		repo.Git("init", name)
		repo.Write(name+"/inner", "inner\n")
		repo.Git("-C", name, "commit", "--allow-empty", "-m", "Start")
	}
	nest("module")
	repo.Write(".gitmodules", "[submodule \"module\"]\n\tpath = module\n\turl = ./module\n\tignore = all\n")
	repo.Commit("Add a module")
	repo.Git("-C", "module", "commit", "--allow-empty", "-m", "Move")
	nest("nested")
	assert.NoError(t, os.Remove(repo.Path("was-file")))
	nest("was-file")

	want := map[string]reason{"module": submodule, "nested": submodule, "was-file": keep}
	equal(t, want, fates(gather(t, repo, Spec{})))
	refused(t, repo, Spec{Paths: []string{"module/inner"}}, "nested repository")
	repo.Git("add", "--force", "module", "nested", "was-file")
	equal(t, want, fates(gather(t, repo, Spec{Staged: true})))
	repo.Commit("Move the module")
	equal(t, want, fates(gather(t, repo, Spec{Commit: "HEAD"})))
}
