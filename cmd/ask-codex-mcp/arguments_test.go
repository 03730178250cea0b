package main

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/alecthomas/assert/v2"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/internal/servetest"
	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
	"github.com/ask-codex-mcp/ask-codex-mcp/prompts"
)

func TestAskArgumentsReachCodex(t *testing.T) {
	r := newRig(t, ct.Steps(ct.Code(`text(ALL_TOOLS.map(t => t.name).join(" "))`)))
	lib := filepath.Dir(r.Write(r.Dir+"/lib/b.txt", "elsewhere\n"))
	got := r.serve().Call("ask-codex", `{"prompt":"q","model":"gpt-5.6-luna","reasoningEffort":"xhigh","instructions":"Be brief.",
		"webSearch":"live","includeDirs":["~/lib"],"files":["~/lib/b.txt"]}`)
	assert.Equal(t, "gpt-5.6-luna xhigh "+ct.Key, r.asked(), "settings")
	ct.Contains(t, r.Model.Last().Prompt, "Be brief.", "1\telsewhere", fmt.Sprintf("[%q]", lib))
	ct.Contains(t, got.Field("response"), "web__run")
}

func TestReviewTargetsReachCodex(t *testing.T) {
	r := newRig(t, ct.Always(ct.Say(`{"summary":"s","findings":[]}`)))
	repo := ct.NewRepo(t, map[string]string{"README": "x\n"})
	repo.Git("switch", "--create", "feature")
	repo.Write("committed.py", "a = 1\n")
	repo.Commit("Add")
	repo.Write("staged.py", "as_staged = 1\n")
	repo.Git("add", "staged.py")
	repo.Write("staged.py", "as_on_disk = 1\n")
	repo.Write("untracked.py", "c = 1\n")
	s := r.serve()
	for target, want := range map[string]struct{ files, sent string }{
		`"staged":true`:            {`["staged.py"]`, "as_staged"},
		`"commit":"HEAD"`:          {`["committed.py"]`, "a = 1"},
		`"base":"main"`:            {`["committed.py","staged.py","untracked.py"]`, "as_on_disk"},
		`"paths":["untracked.py"]`: {`["untracked.py"]`, "c = 1"},
		`"adversarial":true`:       {`["staged.py","untracked.py"]`, prompts.Adversarial},
	} {
		ct.Contains(t, s.Call("ask-codex-review", `{"cwd":%q,%s}`, repo.Dir, target).JSON, `"files":`+want.files)
		ct.Contains(t, r.Model.Last().Prompt, want.sent)
	}
	r.run("ask-codex-mcp", "review", "--cwd", repo.Dir, "--staged", "--adversarial", "--focus", "the names")
	ct.Contains(t, r.Model.Last().Prompt, "as_staged", prompts.Adversarial, "the names")
}

func TestSettingsReachCodex(t *testing.T) {
	r := newRig(t, parrot, "ASK_CODEX_MODEL=gpt-5.6-luna", "ASK_CODEX_FALLBACK_MODEL=gpt-5.6-sol",
		"ASK_CODEX_REASONING_EFFORT=low", "ASK_CODEX_MAX_CONCURRENT=1")
	p := r.start("{}")
	p.Send(servetest.CallLine(1, "ask-codex", `{"prompt":"quota gpt-5.6-luna"}`, false))
	ct.Contains(t, p.Until(`"id":1`), `"fellBack":true`)
	assert.Equal(t, "gpt-5.6-sol low "+ct.Key, r.asked(), "the retry's settings")

	p.Send(servetest.CallLine(2, "ask-codex", `{"prompt":"hang"}`, false))
	ct.Await(t, "the request", func() bool { return len(r.Model.Requests()) == 3 })
	p.Send(servetest.CallLine(3, "ask-codex", `{"prompt":"q"}`, true))
	ct.Contains(t, p.Receive(), "Queued")
}

func TestArchivedThreadSaysHowToGetItBack(t *testing.T) {
	r := newRig(t, parrot)
	first := r.serve()
	id := first.Call("start_new_conversation", `{"prompt":"q"}`).Field("thread_id")
	assert.NoError(t, first.Close())
	r.run(r.Bin, "archive", id)
	ct.Contains(t, r.serve().Refused("continue_conversation", `{"prompt":"q","thread_id":%q}`, id), "session: ", "codex unarchive "+id)
}
