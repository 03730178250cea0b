package main

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/assert/v2"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/hook"
	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
)

// send gives the hook stdin, and wants it to exit 0.
func (r reviewRig) send(stdin string, args ...string) (reply hook.Reply) {
	r.t.Helper()
	cmd := r.command("ask-codex-mcp", append([]string{"hook"}, args...)...)
	cmd.Dir, cmd.Stdin = r.Dir, strings.NewReader(stdin)
	out, err := cmd.Output()
	assert.NoError(r.t, err)
	if len(out) > 0 {
		assert.NoError(r.t, json.Unmarshal(out, &reply), string(out))
	}
	return reply
}

func (r reviewRig) stop(args ...string) hook.Reply {
	r.t.Helper()
	return r.send(ct.JSON(hook.Event{Dir: r.Project}), args...)
}

// cached lists the files in the hook's cache, wherever the platform keeps it.
func (r reviewRig) cached() (files []string) {
	assert.NoError(r.t, filepath.WalkDir(r.Dir, func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(filepath.Dir(path), filepath.Join("ask-codex-mcp", "reviews")) {
			files = append(files, path)
		}
		return err
	}))
	return files
}

func TestHookBlocksOnceForEachFinding(t *testing.T) {
	r := newReviewRig(t)
	assert.Zero(t, r.send(ct.JSON(hook.Event{Dir: r.Project, Continuing: true})))
	assert.Equal(t, 0, len(r.Model.Requests()))

	first := r.stop()
	assert.Equal(t, "block", first.Decision)
	ct.Contains(t, first.Reason, "It is old", "a.txt:1")

	// Nothing has changed, and a subdirectory is the same worktree.
	assert.NoError(t, os.Mkdir(filepath.Join(r.Project, "sub"), 0o755))
	assert.Zero(t, r.send(ct.JSON(hook.Event{Dir: filepath.Join(r.Project, "sub")})))
	assert.Equal(t, 1, len(r.Model.Requests()))

	// Codex repeats the finding, which has moved.
	r.Write("a.txt", "more\nold\n")
	assert.Zero(t, r.stop())
	assert.Equal(t, 2, len(r.Model.Requests()))

	r.Write("b.txt", "new\n")
	r.answer(ct.Say(strings.NewReplacer("old", "new", "a.txt", "b.txt").Replace(oneFinding)))
	second := r.stop()
	ct.Contains(t, second.Reason, "It is new")
	ct.Lacks(t, second.Reason, "It is old")
}

func TestHookBlocksAtItsThreshold(t *testing.T) {
	r := newReviewRig(t)
	r.answer(ct.Say(strings.Replace(oneFinding, "high", "medium", 1)))
	assert.Zero(t, r.stop())

	r.Write("b.txt", "more\n")
	r.answer(ct.Say(strings.NewReplacer("high", "medium", "old", "nowhere").Replace(oneFinding)))
	ct.Contains(t, r.stop("--fail-on", "medium").Reason, "It is nowhere", "Unverified")
}

func TestHookBlocksForAFindingThatRisesToItsThreshold(t *testing.T) {
	r := newReviewRig(t)
	r.answer(ct.Say(strings.Replace(oneFinding, "high", "low", 1)))
	assert.Zero(t, r.stop())

	r.Write("a.txt", "more\nold\n")
	r.answer(ct.Say(oneFinding))
	ct.Contains(t, r.stop().Reason, "It is old")
	assert.Zero(t, r.stop())
}

func TestHookReviewsOnlyWhatIsUncommitted(t *testing.T) {
	r := newReviewRig(t)
	assert.Zero(t, r.send(ct.JSON(hook.Event{Dir: r.Dir})), "outside a repository")
	r.git("switch", "--quiet", "--create", "main")
	r.git("commit", "--quiet", "--allow-empty", "--message", "Start")
	r.git("switch", "--quiet", "--create", "feature")
	assert.Equal(t, "block", r.stop().Decision)

	r.git("add", ".")
	r.git("commit", "--quiet", "--message", "Add")
	assert.Zero(t, r.stop())
	assert.Zero(t, r.cached())
	assert.Zero(t, r.stop())
	assert.Equal(t, 1, len(r.Model.Requests()))
}

func TestAHomeThatIsARepositoryIsNeitherSentNorPassed(t *testing.T) {
	r := newReviewRig(t)
	r.git("init", "--quiet", r.Dir)
	assert.NoError(t, os.WriteFile(filepath.Join(r.Dir, "diary"), []byte("private\n"), 0o600))
	ct.Contains(t, r.send(ct.JSON(hook.Event{Dir: r.Dir})).Message, "probably not your project")

	gate := r.command("ask-codex-mcp", "review", "--fail-on", "high")
	gate.Dir = r.Dir
	out, _ := gate.CombinedOutput()
	assert.Equal(t, exitFailed, gate.ProcessState.ExitCode(), string(out))
	assert.Equal(t, 0, len(r.Model.Requests()))
}

func TestHookTellsTheUserOfAFailureAndPasses(t *testing.T) {
	r := newReviewRig(t)
	r.answer(ct.Say("not JSON"))
	tells := func(reply hook.Reply, cause string) {
		t.Helper()
		assert.Equal(t, hook.Reply{Message: reply.Message}, reply)
		ct.Contains(t, reply.Message, cause)
	}
	tells(r.stop(), "bad_answer")
	tells(r.stop("--fail-on", "severe"), "use one of critical")
	tells(r.stop("--staged"), "unknown flag")
	tells(r.stop("high"), "no arguments")
	tells(r.send(""), "stdin")
	r.Env = append(r.Env, "ASK_CODEX_TIMEOUT_MS=soon")
	tells(r.stop(), "ASK_CODEX_TIMEOUT_MS")
	r.Env = append(r.Env, "ASK_CODEX_TIMEOUT_MS=")

	// A failure is not remembered as a review.
	r.answer(ct.Say(oneFinding))
	assert.Equal(t, "block", r.stop().Decision)
}

func TestHookTellsTheUserOfAnIncompleteReview(t *testing.T) {
	r := newReviewRig(t)
	r.answer(ct.Say(`{"summary":"Fine","findings":[]}`))
	r.Write("big.txt", strings.Repeat("a line\n", 200_000))
	reply := r.stop()
	assert.Equal(t, "", reply.Decision)
	ct.Contains(t, reply.Message, "incomplete")
}

func TestHookKeepsItsReviewPrivateAndClearsOldOnes(t *testing.T) {
	r := newReviewRig(t)
	r.stop()
	kept := r.cached()
	for path, want := range map[string]fs.FileMode{kept[0]: 0o600, filepath.Dir(kept[0]): 0o700} {
		info, err := os.Stat(path)
		assert.NoError(t, err)
		assert.Equal(t, want, info.Mode().Perm(), path)
	}

	recent := r.Write(filepath.Join(filepath.Dir(kept[0]), "recent.json"), "{}")
	old, then := r.Write(filepath.Join(filepath.Dir(kept[0]), "old.json"), "{}"), time.Now().AddDate(0, 0, -8)
	assert.NoError(t, os.Chtimes(old, then, then))
	r.stop()
	assert.Equal(t, append(kept, recent), r.cached())
}

func TestHookGetsOverAStaleOrBrokenReview(t *testing.T) {
	r := newReviewRig(t)
	r.stop()
	r.Write(r.cached()[0], `{"verdict":`)
	assert.Equal(t, "block", r.stop().Decision)

	// None of the reviewed files is left, so the last review looks like another project's.
	assert.NoError(t, os.Remove(filepath.Join(r.Project, "a.txt")))
	r.Write("b.txt", "old\n")
	r.answer(ct.Say(strings.Replace(oneFinding, "a.txt", "b.txt", 1)))
	ct.Contains(t, r.stop().Reason, "b.txt:1")
}

func TestHookStillBlocksWhereItCannotKeepAReview(t *testing.T) {
	r := newReviewRig(t)
	r.stop()
	dir := filepath.Dir(r.cached()[0])
	assert.NoError(t, os.RemoveAll(dir))
	r.Write(dir, "a file in the way")
	reply := r.stop()
	assert.Equal(t, "block", reply.Decision)
	ct.Contains(t, reply.Message, "could not be kept")
}
