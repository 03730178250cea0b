package review_test

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/alecthomas/assert/v2"

	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review/changes"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review/skip"
	"github.com/ask-codex-mcp/ask-codex-mcp/prompts"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

func TestTargets(t *testing.T) {
	t.Parallel()
	repo := ct.NewRepo(t, files{"sub/a": "root\n"})
	root := repo.Head()
	repo.Write("later", "only on main\n")
	main := repo.Commit("Move on")
	repo.Git("switch", "-c", "topic", root)
	repo.Write("sub/a", "committed\n")
	head := repo.Commit("Edit")
	repo.Git("tag", "-a", "-m", "Tag", "v1")
	repo.Write("sub/a", "staged\n")
	repo.Git("add", ".")
	write(repo, files{"sub/a": "working\n", "new": "untracked\n"})

	const untracked, header = "=== new (new file)\n+1|untracked\n", "=== sub/a (modified file)\n"
	const later, committed = "=== later (new file)\n+1|only on main\n", header + "-1|root\n+1|committed\n"
	for _, test := range []struct {
		ask                     ask
		base, head, words, diff string
	}{
		{ask{}, head, head, "uncommitted", untracked + header + "-1|committed\n+1|working\n"},
		{ask{Staged: true}, head, head, "staged", header + "-1|committed\n+1|staged\n"},
		{ask{Base: "main"}, root, head, "with main", untracked + header + "-1|root\n+1|working\n"},
		{ask{Commit: "v1"}, root, head, head[:12] + " (v1)", committed},
		{ask{Commit: "HEAD^"}, "", root, root[:12], "=== sub/a (new file)\n+1|root\n"},
		{ask{Base: "topic", Commit: "main"}, root, main, "with topic", later},
		{ask{Base: "topic..main"}, root, main, "with topic", later},
		{ask{Commit: "...main"}, root, main, "with HEAD", later},
		{ask{Paths: []string{"main...topic"}}, root, head, "with main", committed},
		{ask{Base: "main.."}, root, head, "with main", committed},
	} {
		for _, test.ask.Dir = range []string{".", "sub"} {
			p := prepare(repo, test.ask)
			assert.Equal(t, test.diff, p.section("diff"))
			coverage := p.finds().Coverage
			assert.Equal(t, []string{repo.Dir, test.base, test.head}, []string{p.Top, coverage.Base, coverage.Head})
			ct.Contains(t, coverage.Target, test.words)
		}
	}
}

func TestNoChanges(t *testing.T) {
	t.Parallel()
	repo := ct.NewRepo(t, files{"a": "one\n", "go.sum": "sum\n", ".gitignore": "out\n"})
	repo.Commit("Nothing")
	write(repo, files{"go.sum": "sum\n", "out": "ignored\n"})
	check := func(a ask) {
		p := prepare(repo, a)
		result := p.answer(nil)
		assert.Zero(t, p.Parts)
		assert.Equal(t, schema.NoChanges, result.Response.Verdict)
		names := schema.Names{schema.FieldBase: "--base", schema.FieldWhole: "--whole"}
		ct.Contains(t, result.NotAsked.Spell(names), "--base", "--whole")
	}
	for _, a := range []ask{{}, {Staged: true}, {Base: "main"}, {Commit: "HEAD"}} {
		check(a)
	}
	// The working tree undoes what is staged.
	write(repo, files{"a": "two\n", "b": "new\n"})
	repo.Git("add", ".")
	repo.Write("a", "one\n")
	remove(repo, "b")
	check(ask{})
}

func TestCleanTreeMeansTheBranch(t *testing.T) {
	t.Parallel()
	origin := forked(t, files{"ours": "1\n"}, files{"theirs": "1\n"})
	origin.Git("switch", "side")
	for _, name := range []string{"trunk", "master", "main"} {
		origin.Git("branch", "-m", origin.Git("branch", "--format=%(refname:short)", "--no-merged"), name)
		p := prepare(origin, ask{})
		assert.Equal(t, []string{"theirs"}, p.reviewed())
		ct.Contains(t, p.finds().Coverage.Target, "default branch, "+name)
	}
	assert.Zero(t, prepare(origin, ask{Default: changes.BranchNever}).Parts)

	// The remote's HEAD outranks main.
	repo := clone(origin)
	repo.Git("switch", "main")
	assert.Equal(t, []string{"ours"}, prepare(repo, ask{}).reviewed())

	// Stray files do not hide the branch, and real work does.
	write(repo, files{"empty": "", ".env": "A=1\n", "r.json": "{}"})
	isReport := func(path string) bool { return path == repo.Path("r.json") }
	assert.Equal(t, []string{"empty", "ours"}, prepare(repo, ask{IsReport: isReport}).reviewed())
	assert.Equal(t, []string{"empty", "r.json"}, prepare(repo, ask{}).reviewed())
	assert.Equal(t, []string{"empty", "ours", "r.json"}, prepare(repo, ask{Default: changes.BranchAlways}).reviewed())
}

func TestOriginsMainOutranksAStaleLocalOne(t *testing.T) {
	t.Parallel()
	repo := ct.NewRepo(t, files{"a": "1\n"})
	repo.Git("switch", "--create", "topic")
	write(repo, files{"merged": "1\n"})
	repo.Commit("A colleague's")
	repo.Git("update-ref", "refs/remotes/origin/main", "HEAD")
	write(repo, files{"mine": "1\n"})
	repo.Commit("Mine")
	assert.Equal(t, []string{"mine"}, prepare(repo, ask{}).reviewed())

	write(repo, files{"notes.md": "To do\n"})
	ct.Contains(t, fmt.Sprint(prepare(repo, ask{}).answer(nil).Warnings), "notes.md", "not this branch's commits")
	write(repo, files{"mine": "2\n"})
	assert.Zero(t, prepare(repo, ask{}).answer(nil).Warnings)
}

func TestAStrayFileIsNoChangeInADetachedCheckout(t *testing.T) {
	t.Parallel()
	repo := ct.NewRepo(t, files{"a": "1\n"})
	write(repo, files{".env": "A=1\n", "node_modules/a.js": "x\n"})
	assert.Equal(t, schema.Skipped, prepare(repo, ask{}).finds().Verdict)
	repo.Git("switch", "--detach")
	assert.Equal(t, schema.NoChanges, prepare(repo, ask{}).finds().Verdict)
}

func TestAMissingDefaultBranchIsNamed(t *testing.T) {
	t.Parallel()
	repo := ct.NewRepo(t, files{"a": "1\n"})
	repo.Git("branch", "--move", "develop")
	ct.Contains(t, fmt.Sprint(prepare(repo, ask{}).answer(nil).Warnings), "No default branch")
}

func TestASecondReviewTakesWhatWasCommittedSinceTheFirst(t *testing.T) {
	t.Parallel()
	repo := ct.NewRepo(t, files{"a": "1\n"})
	write(repo, files{"a": "2\n"})
	first := prepare(repo, ask{}).finds()
	write(repo, files{"extra": "new\n"})
	repo.Commit("Both")
	second := prepare(repo, ask{Previous: &first})
	assert.Equal(t, []string{"a", "extra"}, second.reviewed())
	assert.Equal(t, []string{"extra"}, second.Parts[0].Files)
}

func TestAFixThatIsNotStagedIsNamed(t *testing.T) {
	t.Parallel()
	repo := ct.NewRepo(t, files{"a": "1\n"})
	write(repo, files{"a": "broken\n"})
	repo.Git("add", "a")
	first := prepare(repo, ask{Staged: true}).finds(schema.Claim{File: "a", Quote: "broken"})
	write(repo, files{"a": "broken\r\n"})
	assert.Zero(t, prepare(repo, ask{Staged: true, Previous: &first}).answer(nil).Warnings)
	write(repo, files{"a": "fixed\n"})
	ct.Contains(t, fmt.Sprint(prepare(repo, ask{Staged: true, Previous: &first}).answer(nil).Warnings), "stage them")
}

func TestWholeFiles(t *testing.T) {
	t.Parallel()
	repo := ct.NewRepo(t, files{
		"src/a": "committed\n", "src/gen.go": mark, "src/logo.png": image, "b": "b\n", ".gitignore": "out/\n",
	})
	long := strings.Repeat("x", 1000)
	write(repo, files{"src/a": "working\n", "src/new": long + "\n", "src/.env": "A=1\n", "out/c": "ignored\n"})
	p := prepare(repo, ask{Whole: true, Paths: []string{"src"}})
	assert.Equal(t, "=== src/a (whole file)\n 1|working\n=== src/new (whole file)\n 1|"+long+"\n", p.section("files"))
	assert.Equal(t, map[string]skip.Reason{
		"src/a": skip.None, "src/new": skip.None, "src/gen.go": skip.Generated, "src/logo.png": skip.Binary,
		"src/.env": skip.Secret,
	}, p.fates())
	ct.Contains(t, p.section("instructions"), prompts.ReviewWhole)
	ct.Contains(t, p.finds(schema.Claim{File: "src/a", Quote: "working", Replacement: new("fixed")}).Patch, "+fixed")

	for _, a := range []ask{{Commit: "HEAD"}, {Staged: true}} {
		a.Whole, a.Paths = true, []string{"src/a"}
		assert.Equal(t, "=== src/a (whole file)\n 1|committed\n", prepare(repo, a).section("files"))
	}
	assert.Equal(t, []string{"out/c"}, prepare(repo, ask{Whole: true, Paths: []string{"out/c"}}).reviewed())
	refused(repo, ask{Whole: true}, "whole", "paths")
	refused(repo, ask{Whole: true, Paths: []string{"out"}}, "ignores")
	refused(repo, ask{Whole: true, Paths: []string{"ghost"}}, "matches nothing")
	refused(repo, ask{Whole: true, Base: "main", Paths: []string{"b"}}, "no base")
}

func TestExclude(t *testing.T) {
	t.Parallel()
	repo := ct.NewRepo(t, nil)
	all := []string{"a.snap", "docs/x/b.md", "web/[id].ts", "web/c.snap", "web/docs/d.md"}
	for _, name := range all {
		repo.Write(name, "1\n")
	}
	for _, test := range []struct {
		dir, glob string
		want      []string
	}{
		{".", "*.snap", []string{"a.snap", "web/c.snap"}},
		{".", "docs/**", []string{"docs/x/b.md"}},
		{".", "docs/", []string{"docs/x/b.md", "web/docs/d.md"}},
		{".", "./web/*.{ts,snap}", []string{"web/[id].ts", "web/c.snap"}},
		{".", "web/[id].ts", []string{"web/[id].ts"}},
		{"web", "../docs/**/*.md", []string{"docs/x/b.md"}},
		{"web", "./docs", []string{"docs/x/b.md", "web/docs/d.md"}},
		{".", filepath.Base(repo.Dir), nil},
	} {
		var got []string
		p := prepare(repo, ask{Dir: test.dir, Exclude: []string{test.glob}})
		for _, skipped := range p.finds().Coverage.Skipped {
			assert.Equal(t, string(skip.Excluded), skipped.Reason)
			got = append(got, skipped.File)
		}
		assert.Equal(t, test.want, got, "%s", test.glob)
	}
	refused(repo, ask{Exclude: []string{"[a"}}, "exclude", `"[a" is not a glob`)
}

func TestUnbornHead(t *testing.T) {
	t.Parallel()
	for _, format := range []string{"sha1", "sha256"} {
		repo := ct.NewRepo(t, nil)
		remove(repo, ".git")
		repo.Git("init", "--object-format="+format)
		write(repo, files{"a": "staged\n", "b": "untracked\n"})
		repo.Git("add", "a")
		assert.Equal(t, []string{"a", "b"}, prepare(repo, ask{}).reviewed())
		assert.Equal(t, []string{"a"}, prepare(repo, ask{Staged: true}).reviewed())
		refused(repo, ask{Commit: "HEAD"}, "names no commit")
	}
}

func TestMergeCommitIsComparedWithItsFirstParent(t *testing.T) {
	t.Parallel()
	repo := forked(t, files{"trunk": "trunk\n"}, files{"side": "side\n"})
	repo.Git("merge", "--no-edit", "side")
	assert.Equal(t, []string{"side"}, prepare(repo, ask{Commit: "HEAD"}).reviewed())
}

func TestWorktree(t *testing.T) {
	t.Parallel()
	repo := ct.NewRepo(t, files{"a": "a\n"})
	repo.Git("worktree", "add", "linked")
	write(repo, files{"a": "main\n", "linked/a": "linked\n"})
	c := prepare(repo, ask{Dir: "linked"})
	assert.Equal(t, repo.Path("linked"), c.Top)
	assert.Equal(t, "=== a (modified file)\n-1|a\n+1|linked\n", c.section("diff"))
}

func TestShallowClone(t *testing.T) {
	t.Parallel()
	origin := ct.NewRepo(t, files{"a": "1\n"})
	origin.Git("branch", "old")
	origin.Write("a", "2\n")
	origin.Commit("Two")
	repo := clone(origin, "--depth=1", "--no-single-branch")
	refused(repo, ask{Commit: "HEAD"}, "--deepen")
	refused(repo, ask{Base: "origin/old"}, "shallow")
	assert.Equal(t, []string{"a"}, prepare(repo, ask{Commit: "origin/old"}).reviewed())
}

func TestConflict(t *testing.T) {
	t.Parallel()
	repo := forked(t, files{"a": "ours\n"}, files{"a": "theirs\n"})
	repo.Git("read-tree", "-m", "main^", "main", "side")
	repo.Git("checkout", "--merge", "a")
	assert.Equal(t, "=== a (modified file; unresolved merge conflict)\n"+
		"+1|<<<<<<< ours\n 2|ours\n+3|=======\n+4|theirs\n+5|>>>>>>> theirs\n",
		prepare(repo, ask{}).section("diff"))
	refused(repo, ask{Staged: true}, "unresolved conflict")
}

func TestIndexOfAHook(t *testing.T) {
	t.Parallel()
	repo, other := ct.NewRepo(t, files{"a": "1\n"}), ct.NewRepo(t, files{"b": "1\n"})
	repo.Write("a", "2\n")
	repo.Git("add", "a")
	repo.Git("read-tree", "--index-output=.git/next-index", repo.Git("write-tree"))
	repo.Git("reset")
	own := []string{"GIT_INDEX_FILE=.git/next-index"}
	assert.Equal(t, []string{"a"}, prepare(repo, ask{Staged: true, Env: own}).reviewed())
	foreign := []string{
		"GIT_DIR=" + other.Path(".git"), "GIT_INDEX_FILE=" + other.Path(".git/index"), "GIT_WORK_TREE=" + other.Dir,
	}
	assert.Equal(t, []string{}, prepare(repo, ask{Staged: true, Env: foreign}).reviewed())
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	repo := ct.NewRepo(t, files{"a": "a\n"})
	before := ct.Snapshot(t, repo.Dir)
	for _, revision := range []string{
		"nope", "--output=written", "-h", "HEAD:a", "HEAD..nope", "HEAD\nHEAD", "HEAD\x00", "HEAD^{tree}", " ",
	} {
		refused(repo, ask{Base: revision}, "names no commit")
		refused(repo, ask{Commit: revision}, "names no commit")
	}
	refused(repo, ask{Base: "@{upstream}"}, "no upstream")
	for _, spec := range []ask{{Base: "main", Staged: true}, {Commit: "main", Staged: true}} {
		refused(repo, spec, "at most one")
	}
	bare := t.TempDir()
	refused(repo, ask{Dir: bare}, "not in a git repository")
	refused(repo, ask{Env: []string{"PATH=" + bare}}, "install git")
	assert.Equal(t, before, ct.Snapshot(t, repo.Dir))
}

func TestAStashWithUntrackedFilesIsRefused(t *testing.T) {
	t.Parallel()
	repo := edited(t, "1\n", "2\n")
	repo.Git("stash")
	for _, options := range [][]string{{"--include-untracked"}, {"--all", "--message", "Later"}} {
		write(repo, files{"a.go": "3\n", ".env": "PASSWORD=made-up\n"})
		repo.Git(append([]string{"stash"}, options...)...)
		refused(repo, ask{Commit: "stash"}, "untracked files")
		refused(repo, ask{Commit: "stash^3"}, "untracked files")
	}
	assert.Equal(t, []string{"a.go"}, prepare(repo, ask{Commit: "stash@{2}"}).reviewed())
}

func TestCancellation(t *testing.T) {
	t.Parallel()
	repo := ct.NewRepo(t, files{"a": "a\n"})
	ctx, cancel := context.WithCancelCause(t.Context())
	cause := errors.New("stop")
	cancel(cause)
	if _, err := tryGather(ctx, repo, ask{}); !errors.Is(err, cause) {
		t.Errorf("Gather = %v, want the context's cause", err)
	}
}

func TestPaths(t *testing.T) {
	t.Parallel()
	repo := ct.NewRepo(t, files{
		"src/a": "a\n", "src/gone": "gone\n", "src/same": "same\n", "srcx/b": "b\n",
		"old": numbered("line %d", 5), "kept/k": "k\n",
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
		assert.Equal(t, test.want, prepare(repo, ask{Dir: test.dir, Paths: test.paths}).reviewed())
	}
	assert.Equal(t, 7, len(prepare(repo, ask{Dir: "src", Paths: []string{".."}}).reviewed()))
	for path, want := range map[string]string{
		"scr": "matches nothing", "*.ts": "matches nothing", ":(top)src": "matches nothing",
		"..": "outside", t.TempDir(): "outside", "": "not a file name",
	} {
		refused(repo, ask{Paths: []string{"src", path}}, want)
	}

	// A path counts if the reviewed version has it, whatever the disk has.
	remove(repo, "kept")
	assert.Equal(t, []string{}, prepare(repo, ask{Staged: true, Paths: []string{"kept", "kept/k"}}).reviewed())
}

func TestSubmodules(t *testing.T) {
	t.Parallel()
	repo := ct.NewRepo(t, files{"was-file": "text\n"})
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
	remove(repo, "was-file")
	nest("was-file")

	want := map[string]skip.Reason{"module": skip.Submodule, "nested": skip.Submodule, "was-file": skip.None}
	assert.Equal(t, want, prepare(repo, ask{}).fates())
	refused(repo, ask{Paths: []string{"module/inner"}}, "nested repository")
	repo.Git("add", "--force", "module", "nested", "was-file")
	assert.Equal(t, want, prepare(repo, ask{Staged: true}).fates())
	repo.Commit("Move the module")
	assert.Equal(t, want, prepare(repo, ask{Commit: "HEAD"}).fates())

	// Edits inside a submodule are not reviewed, but neither are they passed over in silence.
	remove(repo, "nested/inner", "was-file/inner")
	assert.Equal(t, map[string]skip.Reason{"module": skip.Submodule}, prepare(repo, ask{}).fates())
}
