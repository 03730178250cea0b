package consult_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/alecthomas/assert/v2"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult"
	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

func TestEachTurnCountsItsOwnTokens(t *testing.T) {
	onBothVersions(t, ct.Echo, func(t *testing.T, r *rig) {
		first := saved()
		first.Prompt = "remember the walrus"
		id := r.ask(first).SessionID
		for range 2 {
			answer := r.ask(r.resuming(strings.ToUpper(id)))
			assert.Equal(t, id, answer.SessionID, "sessionId")
			wantTokens(t, answer.Usage, 1)
		}
		ct.Contains(t, r.Model.Last().Body, "remember the walrus")
		stats := r.c().Usage()
		assert.Equal(t, [4]int64{3, 300, 300, 3}, [4]int64{
			stats.TotalCalls, stats.TotalInputTokens, stats.BySession[id].InputTokens,
			stats.ByModel[r.Model.Last().Model].Calls,
		})

		r.restart()
		bare(r, "someone else's turn", "--sandbox", "read-only", "resume", id)
		wantTokens(t, r.ask(r.resuming(id)).Usage, 1)
	})
}

func TestTokensAfterAFailedTurn(t *testing.T) {
	onBothVersions(t, func(r ct.Request) ct.Reply {
		switch {
		case strings.Contains(r.Body, "compaction_trigger"):
			return ct.Compaction()
		case !strings.HasPrefix(r.Prompt, "overflow"):
			return ct.Echo(r)
		case len(r.Outputs) == 0:
			return ct.Read("a.txt")
		}
		return ct.Reply{}.Failing("context_length_exceeded", "too long")
	}, func(t *testing.T, r *rig) {
		failing := saved()
		failing.Prompt = "overflow"
		id := regexp.MustCompile(`Thread ID: (.*)\]`).FindStringSubmatch(r.fails(failing, schema.ContextOverflow,
			"Thread ID"))[1]
		assert.Equal(t, ct.InputTokens, r.c().Usage().TotalInputTokens, "tokens of the failed turn")
		before := len(r.Model.Requests())
		usage := r.ask(r.resuming(id)).Usage
		// Codex first compacts an overflowed thread, in a request that is paid for too.
		wantTokens(t, usage, int64(len(r.Model.Requests())-before))
	})
}

func TestThreadKeepsItsDirectory(t *testing.T) {
	r := newRig(t, ct.Steps(ct.Read("x")))
	// Codex names the thread's file in its own time zone, which need not be ours.
	r.Env = append(r.Env, "TZ=XYZ-13")
	own, other := filepath.Dir(r.Write("own é/x", "in its own")), filepath.Dir(r.Write("other/x", "in the other"))
	first := saved()
	first.Dir = "own é"
	next := r.resuming(r.ask(first).SessionID)

	r.restart()
	answer := r.ask(next)
	assert.Equal(t, own, answer.Cwd, "cwd")
	ct.Contains(t, answer.Response, "in its own")
	next.Dir = other
	ct.Contains(t, r.ask(next).Response, "in the other")
}

func TestThreadsThatCannotResume(t *testing.T) {
	onBothVersions(t, ct.Echo, func(t *testing.T, r *rig) {
		for _, id := range []string{"--last", "my-thread", "", "0123456789abcdef0123456789abcdef0123"} {
			_, err := consult.Resume(id)
			wantFailure(t, err, schema.InvalidInput, "not a thread id")
		}
		r.Env = append(r.Env, "RUST_BACKTRACE=1")
		ct.Lacks(t, r.fails(r.resuming("01a2d729-2a90-7252-96ad-4f2f92d7b137"), schema.Session,
			"no such saved thread"), "Thread ID", "backtrace")
		assert.Equal(t, 0, len(r.Model.Requests()), "requests")
	})
}

func TestTurnsOfAThreadRunInTurn(t *testing.T) {
	r := newRig(t, ct.Echo)
	id := r.ask(saved()).SessionID
	var turns sync.WaitGroup
	for i := range 4 {
		request := r.resuming(id)
		request.Prompt = fmt.Sprint("turn ", i)
		turns.Go(func() {
			answer, err := r.try(request)
			if err != nil || answer.Response != "echo: "+request.Prompt {
				t.Errorf("%s got %q, %v", request.Prompt, answer.Response, err)
			}
		})
	}
	turns.Wait()
	ct.Contains(t, r.Model.Last().Body, "turn 0", "turn 1", "turn 2", "turn 3")
	assert.Equal(t, 5*ct.InputTokens, r.c().Usage().BySession[id].InputTokens, "tokens")
}

func TestThreadBusyInAnotherProcess(t *testing.T) {
	arrived, release := make(chan struct{}), make(chan struct{})
	r := newRig(t, holdingSlow(arrived, release))
	slow := r.resuming(r.ask(saved()).SessionID)
	slow.Prompt = "slow"
	other := r.c()
	r.restart()
	done := make(chan error)
	go func() {
		_, err := other.Ask(t.Context(), slow)
		done <- err
	}()
	<-arrived
	_, err := r.try(slow)
	close(release)
	assert.Equal(t, nil, <-done, "the first turn's error")
	wantFailure(t, err, schema.Session, "busy in another process")
}

// The first release gave Codex a shell under a profile of its own, and gave a review its own base instructions.
func TestThreadSavedWithAShellResumesWithTheTools(t *testing.T) {
	onBothVersions(t, func(r ct.Request) ct.Reply {
		if strings.HasPrefix(r.Prompt, "with a shell") {
			return ct.Steps(ct.Shell("echo the wal$(echo rus)"))(r)
		}
		return ct.Steps(ct.Read("a.txt"))(r)
	}, func(t *testing.T, r *rig) {
		r.Write("a.txt", "read through the tools")
		profile := []string{"-c", `default_permissions="ask-codex-old"`, "-c",
			`permissions.ask-codex-old={extends=":read-only"}`}
		review := append([]string{"-c",
			"model_instructions_file=" + r.Write(r.Dir+"/review.md", "You review changes.")}, profile...)
		for want, args := range map[string][]string{"consulted about a project": profile,
			"You review changes.": review} {
			id := bare(r, "with a shell", args...)
			for range 2 {
				answer := r.ask(r.resuming(id))
				assert.Equal(t, id, answer.SessionID)
				assert.Zero(t, answer.Warnings)
				ct.Contains(t, answer.Response, "read through the tools")
				ct.Contains(t, r.Model.Last().Body, "with a shell", "the walrus", want, "You have no shell")
			}
		}
	})
}

func TestThreadKeepsItsBaseInstructions(t *testing.T) {
	r := newRig(t, ct.Echo)
	first := saved()
	first.BaseInstructions = "You are a pirate."
	r.ask(r.resuming(r.ask(first).SessionID))
	ct.Contains(t, r.Model.Last().Body, "You are a pirate.")
	assert.Equal(t, 1, strings.Count(r.Model.Last().Body, "You have no shell"))
}
