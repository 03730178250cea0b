//go:build unix

package patch_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/alecthomas/assert/v2"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/codex-security-cloud-mcp/internal/patch"
	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
)

func TestMain(m *testing.M) {
	ct.IsolateGit()
	m.Run()
}

type repo = *ct.Repo

func newRepo(t *testing.T) repo {
	return ct.NewRepo(t, map[string]string{
		"a.txt": "old\n", "other.txt": "other\n", "sub/b.txt": "b\n", ".gitignore": "*.log\n",
	})
}

const fixA = "diff --git a/a.txt b/a.txt\n--- a/a.txt\n+++ b/a.txt\n@@ -1 +1 @@\n-old\n+new\n"

func create(name string) string {
	return fmt.Sprintf("diff --git a/%s b/%[1]s\nnew file mode 100644\n"+
		"--- /dev/null\n+++ b/%[1]s\n@@ -0,0 +1 @@\n+made\n", name)
}

// diffOf returns the diff and the tree that edit leads to, and undoes it.
func diffOf(r repo, edit func()) (diff, tree string) {
	edit()
	r.Git("add", "--all", "--force")
	diff, tree = r.Git("diff", "--cached", "--binary", "-M")+"\n", r.Git("write-tree")
	r.Git("reset", "--quiet", "--hard")
	return diff, tree
}

// everything describes HEAD, the index's bytes, the names in .git, and every
// entry of the working tree.
func everything(r repo) map[string]string {
	all := map[string]string{
		".git/index": r.Read(".git/index"), ".git/HEAD": r.Read(".git/HEAD"), "refs": r.Git("for-each-ref"),
	}
	leftovers, err := filepath.Glob(r.Path(".git/index?*"))
	assert.NoError(r.T, err)
	all["leftovers"] = strings.Join(leftovers, " ")
	assert.NoError(r.T, fs.WalkDir(os.DirFS(r.Dir), ".", func(name string, d fs.DirEntry, err error) error {
		assert.NoError(r.T, err)
		if name == ".git" {
			return fs.SkipDir
		}
		info, err := d.Info()
		assert.NoError(r.T, err)
		target, _ := os.Readlink(r.Path(name))
		if all[name] = info.Mode().String() + target; d.Type().IsRegular() {
			all[name] += r.Read(name)
		}
		return nil
	}))

	return all
}

func commit(r repo, diff string) patch.Report {
	r.T.Helper()
	report, err := patch.Commit(r.T.Context(), r.Dir, diff, "Fix it")
	if err != nil {
		r.T.Fatalf("%v\n%+v", err, report)
	}
	return report
}

// failsCleanly wants an error with the given text, and the repository unchanged.
func failsCleanly(ctx context.Context, r repo, diff string, phase patch.Phase, text string) (patch.Report, string) {
	r.T.Helper()
	before := everything(r)
	report, err := patch.Commit(ctx, r.Dir, diff, "Fix it")
	if err == nil || !strings.Contains(err.Error(), text) || report.Phase != phase || report.Commit != "" {
		r.T.Fatalf("got %v, %+v; want %q in phase %s", err, report, text, phase)
	}
	assert.Equal(r.T, before, everything(r), "repository")
	return report, err.Error()
}

// everyKind returns a repository that holds unrelated work, and a diff with
// every kind of change.
func everyKind(t *testing.T) (r repo, diff, tree string) {
	r = ct.NewRepo(t, map[string]string{
		"a.txt": "old\n", "other.txt": "other\n", ".gitignore": "*.log\n", "*.txt": "glob\n",
		"old name.txt": "moved\ntext\n",
		"gone/deep/x":  "x\n", "run.sh": "run\n",
		"was-file": "file\n", "was-dir/y": "y\n", "was-plain": "plain\n", "crlf": "a\r\nb\r\n",
	})
	assert.NoError(r.T, os.Symlink("gone", r.Path("was-link")))
	assert.NoError(r.T, os.Symlink("a.txt", r.Path("link")))
	r.Commit("Add links")
	diff, tree = diffOf(r, func() {
		for _, name := range []string{"old name.txt", "gone", "was-file", "was-dir", "was-plain", "was-link", "link"} {
			assert.NoError(r.T, os.RemoveAll(r.Path(name)))
		}
		for name, content := range map[string]string{
			"a.txt": "new \n", "*.txt": "glob 2\n", "née à/[x] \"q\".txt": "moved\ntext\n",
			"-rf": "dash\n", ":(top)x": "magic\n", "tab\there": "tab\n",
			"was-file/z": "z\n", "was-dir": "now a file\n", "was-link/deep/x": "inside\n",
			"crlf": "a\r\nc\r\n", "empty": "", "kept.log": "log\n", "zz.bin": "\x00\x01",
		} {
			r.Write(name, content)
		}
		assert.NoError(r.T, os.Chmod(r.Path("run.sh"), 0o755))
		assert.NoError(r.T, os.Symlink("a.txt", r.Path("was-plain")))
		assert.NoError(r.T, os.Symlink("other.txt", r.Path("link")))
	})
	r.Write("other.txt", "unsaved work\n")
	r.Write("notes.txt", "untracked\n")
	r.Write("planned.txt", "intended\n")
	r.Git("add", "--intent-to-add", "planned.txt")
	assert.NoError(r.T, os.Chmod(r.Path("a.txt"), 0o600))
	assert.NoError(r.T, os.Chmod(r.Path("gone/deep"), 0o700))
	return r, diff, tree
}

func TestCommitsExactlyThePatch(t *testing.T) {
	r, diff, tree := everyKind(t)
	head := r.Head()
	report := commit(r, diff)

	files := []string{
		"*.txt", "-rf", ":(top)x", "a.txt", "crlf", "empty", "gone/deep/x", "kept.log", "link",
		"née à/[x] \"q\".txt", "old name.txt", "run.sh",
		"tab\there", "was-dir", "was-dir/y", "was-file", "was-file/z",
		"was-link", "was-link/deep/x", "was-plain", "zz.bin",
	}
	want := patch.Report{Phase: patch.Committing, Head: head, Commit: r.Head(), Touched: files, Changed: files}
	assert.Equal(t, want, report)
	assert.Equal(t, tree, r.Git("rev-parse", "HEAD^{tree}"), "tree")
	assert.Equal(t, " M other.txt\n A planned.txt\n?? notes.txt", r.Git("status", "--porcelain"), "status")
	assert.Equal(t, "", everything(r)["leftovers"], "leftovers")
}

func TestAFailedCommitIsUndone(t *testing.T) {
	for _, hook := range []string{"pre-commit", "commit-msg"} {
		r, diff, _ := everyKind(t)
		r.Hook(hook, "git add --all; echo no thanks; exit 1")
		report, message := failsCleanly(t.Context(), r, diff, patch.Committing, "as they were")
		assert.Equal(t, "no thanks", report.Stderr, "stderr")
		if !strings.HasSuffix(message, "as they were") {
			t.Errorf("needless notes: %s", message)
		}
	}
}

func TestRefusals(t *testing.T) {
	writes := func(name string) func(repo) { return func(r repo) { r.Write(name, "mine\n") } }
	marks := func(name string) func(repo) { return func(r repo) { r.Write(".git/"+name, r.Head()+"\n") } }
	hides := func(flag string) func(repo) {
		return func(r repo) { r.Git("update-index", flag, "a.txt"); r.Write("a.txt", "mine\n") }
	}
	stagesOther := func(r repo) { r.Write("other.txt", "x"); r.Git("add", "other.txt") }
	makesExecutable := func(r repo) { assert.NoError(r.T, os.Chmod(r.Path("a.txt"), 0o755)) }
	linksToGit := func(r repo) { assert.NoError(r.T, os.Symlink(".git", r.Path("n"))) }
	// Only the index's own time tells git to look again at a file of the same size and time.
	editsUnseen := func(r repo) {
		then := time.Now().Add(-time.Hour)
		r.Git("config", "core.trustctime", "false")
		assert.NoError(r.T, os.Chtimes(r.Path("a.txt"), then, then))
		r.Git("update-index", "--refresh")
		r.Write("a.txt", "own\n")
		assert.NoError(r.T, os.Chtimes(r.Path("a.txt"), then, then))
		assert.NoError(r.T, os.Chtimes(r.Path(".git/index"), then, then))
	}
	submodule := func(r repo) {
		r.Git("update-index", "--add", "--cacheinfo", "160000,"+r.Head()+",lib")
		r.Git("commit", "--quiet", "--message=Add lib")
	}
	rename := func(from, to string) string {
		return fmt.Sprintf("diff --git a/%s b/%s\nsimilarity index 100%%\n"+
			"rename from %[1]s\nrename to %[2]s\n", from, to)
	}
	for name, test := range map[string]struct {
		setUp      func(repo)
		diff, want string
	}{
		"staged":           {stagesOther, fixA, `staged changes in ["other.txt"]`},
		"modified":         {writes("a.txt"), fixA, `local changes: ["a.txt"]`},
		"modified at once": {editsUnseen, fixA, `local changes: ["a.txt"]`},
		"deleted":          {func(r repo) { assert.NoError(r.T, os.Remove(r.Path("a.txt"))) }, fixA, "local changes"},
		"made executable":  {makesExecutable, fixA, "local changes"},
		"rename's source":  {writes("a.txt"), rename("a.txt", "c.txt"), "local changes"},
		"intent to add":    {func(r repo) { r.Write("n", "x"); r.Git("add", "-N", "n") }, create("n"), "local changes"},
		"assume-unchanged": {hides("--assume-unchanged"), fixA, "hides local changes"},
		"skip-worktree":    {hides("--skip-worktree"), fixA, "hides local changes"},
		"untracked":        {writes("n"), create("n"), `"n" is in the patch's way`},
		"ignored":          {writes("n.log"), rename("a.txt", "n.log"), `"n.log" is in the patch's way`},
		"directory":        {writes("n/x.log"), create("n"), `"n/x.log" is in the patch's way`},
		"file as a parent": {writes("n"), create("n/x"), `needs "n" to be a directory`},
		"link as a parent": {linksToGit, create("n/x"), "symbolic link"},
		"submodule":        {submodule, create("lib/x"), "submodule"},
		"nested":           {func(r repo) { r.Write("sub/.git", "gitdir: x") }, create("sub/x"), "another repository"},
		"merge":            {marks("MERGE_HEAD"), fixA, "a merge is in progress"},
		"rebase":           {marks("rebase-merge/onto"), fixA, "a rebase is in progress"},
		"am":               {marks("rebase-apply/applying"), fixA, "git am is in progress"},
		"cherry-pick":      {marks("CHERRY_PICK_HEAD"), fixA, "a cherry-pick is in progress"},
		"revert":           {marks("REVERT_HEAD"), fixA, "a revert is in progress"},
		"bisect":           {func(r repo) { r.Git("bisect", "start") }, fixA, "a bisect is in progress"},
		"unborn":           {func(r repo) { r.Git("switch", "--quiet", "--orphan", "new") }, create("n"), "no commit"},
		"locked":           {writes(".git/index.lock"), fixA, "another git process"},
		"garbage":          {nil, "Sorry, no fix.", "not a diff"},
		"parent directory": {nil, create("../n"), "outside the repository"},
		"hidden parent":    {nil, create("sub/../../n"), "outside the repository"},
		"absolute":         {nil, "--- /dev/null\n+++ /nowhere/n\n@@ -0,0 +1 @@\n+x\n", "outside the repository"},
		"renamed out":      {nil, rename("a.txt", "../n"), "outside the repository"},
		"renamed in":       {nil, rename(".git/config", "n"), "inside .git"},
		"hook":             {nil, create(".git/hooks/pre-commit"), "inside .git"},
		"upper case":       {nil, create("sub/.GiT/config"), "inside .git"},
		"short name":       {nil, create("GIT~1/config"), "inside .git"},
		"invisible":        {nil, create(".g\u200cit./config"), "inside .git"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRepo(t)
			if test.setUp != nil {
				test.setUp(r)
			}
			failsCleanly(t.Context(), r, test.diff, patch.Preflight, test.want)
		})
	}
}

func TestPatchesThatCannotBeCommitted(t *testing.T) {
	r := newRepo(t)
	stale := create("n") + strings.Replace(fixA, "-old", "-older", 1)
	report, _ := failsCleanly(t.Context(), r, stale, patch.Checking, "does not apply")
	if !strings.Contains(report.Stderr, "a.txt") {
		t.Errorf("stderr: %s", report.Stderr)
	}
	r.Git("config", "apply.ignoreWhitespace", "change")
	r.Write("a.txt", "old  one\n")
	r.Commit("Space it")
	failsCleanly(t.Context(), r, strings.Replace(fixA, "-old", "-old one", 1), patch.Checking, "does not apply")
	r.Git("reset", "--quiet", "--hard", "HEAD^")
	throughLink := "diff --git a/l b/l\nnew file mode 120000\n--- /dev/null\n+++ b/l\n" +
		"@@ -0,0 +1 @@\n+.git\n\\ No newline at end of file\n" + create("l/x")
	failsCleanly(t.Context(), r, throughLink, patch.Checking, "does not apply")
	failsCleanly(t.Context(), r, strings.Replace(fixA, "+new", "+old", 1), patch.Applying, "changes nothing")
}

func TestNotAWorkingTree(t *testing.T) {
	r := newRepo(t)
	for dir, want := range map[string]string{
		r.Path("missing"): "not a directory", r.Path("a.txt"): "not a directory",
		r.Path(".git"): "not in a working tree",
	} {
		if _, err := patch.Commit(t.Context(), dir, fixA, "Fix it"); err == nil ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", dir, err, want)
		}
	}
	t.Setenv("PATH", t.TempDir())
	if _, err := patch.Commit(t.Context(), r.Dir, fixA, "Fix it"); err == nil ||
		!strings.Contains(err.Error(), "git was not found") {
		t.Errorf("without git: got %v", err)
	}
}

func TestFromASubdirectoryOfALinkedWorktree(t *testing.T) {
	main := newRepo(t)
	linked := &ct.Repo{T: t, Dir: filepath.Join(t.TempDir(), "linked tree")}
	main.Git("worktree", "add", "--quiet", "--detach", linked.Dir)
	main.Write(".git/MERGE_HEAD", main.Head())
	before := everything(main)

	report := commit(&ct.Repo{T: t, Dir: linked.Path("sub")}, fixA)
	assert.Equal(t, linked.Head(), report.Commit, "commit")
	assert.Equal(t, "new\n", linked.Read("a.txt"), "file")
	assert.Equal(t, "", linked.Git("status", "--porcelain"), "status")
	assert.Equal(t, before, everything(main), "main worktree")
}

func TestInheritedVariablesAreIgnored(t *testing.T) {
	r, bystander := newRepo(t), newRepo(t)
	before := everything(bystander)
	t.Run("commit", func(t *testing.T) {
		t.Setenv("GIT_DIR", bystander.Path(".git"))
		t.Setenv("GIT_WORK_TREE", bystander.Dir)
		t.Setenv("GIT_INDEX_FILE", bystander.Path(".git/index"))
		commit(&ct.Repo{T: t, Dir: r.Dir}, fixA)
	})
	assert.Equal(t, "new", r.Git("show", "HEAD:a.txt"), "file")
	assert.Equal(t, before, everything(bystander), "other repository")
}

func TestUserSettingsAlterNeitherPatchNorMessage(t *testing.T) {
	r := newRepo(t)
	for key, value := range map[string]string{
		"apply.whitespace": "fix", "commit.cleanup": "strip", "i18n.commitEncoding": "latin1",
		"i18n.logOutputEncoding": "UTF-8",
		"core.splitIndex":        "true", "color.ui": "always", "diff.renames": "copies",
	} {
		r.Git("config", key, value)
	}
	r.Git("update-index", "--split-index")
	r.Write("a.txt", "old\n") // touched, yet unchanged
	const message = "--amend $(é)\n\n#12 is the cause"
	_, err := patch.Commit(t.Context(), r.Dir, strings.Replace(fixA, "+new\n", "+new  ", 1), message)
	assert.NoError(r.T, err)
	assert.Equal(t, "new  \n", r.Read("a.txt"), "file")
	assert.Equal(t, message+"\n", r.Git("log", "-1", "--format=%B"), "message")
	assert.Equal(t, "", r.Git("status", "--porcelain"), "status")
}

func TestConvertedLineEndings(t *testing.T) {
	r := newRepo(t)
	r.Git("config", "core.autocrlf", "true")
	assert.NoError(r.T, os.Remove(r.Path("a.txt")))
	r.Git("checkout", "a.txt")
	r.Hook("pre-commit", "exit 1")
	failsCleanly(t.Context(), r, fixA, patch.Committing, "as they were")

	r.Hook("pre-commit", "exit 0")
	commit(r, fixA)
	assert.Equal(t, "new\r\n", r.Read("a.txt"), "on disk")
	assert.Equal(t, "new", r.Git("show", "HEAD:a.txt"), "committed")
}

func TestAHookMayFormatTheTouchedFiles(t *testing.T) {
	r := newRepo(t)
	r.Hook("pre-commit", "grep -q new a.txt && echo formatted >a.txt && git add a.txt")
	commit(r, fixA)
	assert.Equal(t, "formatted", r.Git("show", "HEAD:a.txt"), "committed")
	assert.Equal(t, "", r.Git("status", "--porcelain"), "status")
}

func TestAHookMayNotAddOtherFiles(t *testing.T) {
	r := newRepo(t)
	r.Write("other.txt", "private work\n")
	r.Hook("pre-commit", "git add --all")
	failsCleanly(t.Context(), r, fixA, patch.Committing, `to ["a.txt" "other.txt"], so commit`)
}

func TestAHookMayCommitAfterwards(t *testing.T) {
	r := newRepo(t)
	r.Hook("post-commit", "test -e stamp || { touch stamp; git add stamp; git commit -qm Stamp; }")
	report := commit(r, fixA)
	assert.Equal(t, r.Git("rev-parse", "HEAD^"), report.Commit, "commit")
	assert.Equal(t, "", r.Git("status", "--porcelain"), "status")
}

func TestEditsDuringAFailedCommitSurvive(t *testing.T) {
	r := newRepo(t)
	r.Hook("pre-commit", "echo typed meanwhile | tee a.txt other.txt dir/mine; exit 1")
	_, err := patch.Commit(t.Context(), r.Dir, fixA+create("dir/n"), "Fix it")
	saved := regexp.MustCompile(`git show (\w+).*changed \["dir/mine" "other.txt"\] meanwhile`).
		FindStringSubmatch(fmt.Sprint(err))
	if saved == nil {
		t.Fatalf("got %v", err)
	}
	assert.Equal(t, "typed meanwhile", r.Git("show", saved[1]), "saved edit")
	assert.Equal(t, " M other.txt\n?? dir/mine", r.Git("status", "--porcelain", "-uall"), "status")
}

// cancelledIn returns a context that ends once the hook is running. The hook
// runs prelude, then waits for ever.
func cancelledIn(r repo, hook, prelude string) context.Context {
	dir := r.T.TempDir()
	running, never := filepath.Join(dir, "running"), filepath.Join(dir, "never")
	assert.NoError(r.T, errors.Join(syscall.Mkfifo(running, 0o600), syscall.Mkfifo(never, 0o600)))
	r.Hook(hook, fmt.Sprintf("%s\ncat %q %q >%q", prelude, "other.txt", never, running))
	ctx, cancel := context.WithCancel(r.T.Context())
	go func() {
		defer cancel()
		if pipe, err := os.Open(running); err == nil {
			_, _ = pipe.Read(make([]byte, 1))
			_ = pipe.Close()
		}
	}()
	return ctx
}

func TestCancellingLetsAHookCleanUpAndUndoesThePatch(t *testing.T) {
	r := newRepo(t)
	r.Write("notes", "work\n")
	ctx := cancelledIn(r, "pre-commit", "trap 'mv .git/aside notes; exit 1' INT; mv notes .git/aside")
	failsCleanly(ctx, r, fixA+create("dir/n"), patch.Committing, "canceled")
}

func TestCancellingAfterTheCommitReportsIt(t *testing.T) {
	r := newRepo(t)
	report, err := patch.Commit(cancelledIn(r, "post-commit", ""), r.Dir, fixA, "Fix it")
	assert.NoError(r.T, err)
	assert.Equal(t, r.Head(), report.Commit, "commit")
	assert.Equal(t, "", r.Git("status", "--porcelain"), "status")
}

func TestConcurrentCallsTakeTurns(t *testing.T) {
	r := newRepo(t)
	// The last call waits for three others, which is longer than it would wait for git's lock.
	r.Hook("pre-commit", "sleep 0.25")
	var calls sync.WaitGroup
	for i := range 4 {
		calls.Go(func() {
			name := fmt.Sprint("n", i)
			report, err := patch.Commit(t.Context(), r.Dir, create(name), "Fix it")
			assert.NoError(t, err)
			assert.Equal(t, []string{name}, report.Changed, "changed")
		})
	}
	calls.Wait()
	assert.Equal(t, "5", r.Git("rev-list", "--count", "HEAD"), "commits")
	assert.Equal(t, "", r.Git("status", "--porcelain"), "status")
}
