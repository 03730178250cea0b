package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/alecthomas/assert/v2"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/internal/servetest"
	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
	"github.com/ask-codex-mcp/ask-codex-mcp/prompts"
)

// listTools is a script for Codex that prints the names of its tools.
const listTools = `text(ALL_TOOLS.map(tool => tool.name).join(" "))`

func TestAskArgumentsReachCodex(t *testing.T) {
	r := newRig(t, ct.Steps(ct.Code(listTools)))
	lib := filepath.Dir(r.Write(r.Dir+"/lib/b.txt", "elsewhere\n"))
	got := r.serve().Call("ask-codex", `{"prompt":"q","model":"gpt-5.6-luna","reasoningEffort":"xhigh",
"instructions":"Be brief.","webSearch":"live","includeDirs":["~/lib"],"files":["~/lib/b.txt"]}`)
	assert.Equal(t, choice{"gpt-5.6-luna", "xhigh", ct.Key}, r.lastChoice(), "settings")
	ct.Contains(t, r.Model.Last().Prompt, "Be brief.", "elsewhere", lib)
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
	assert.Equal(t, choice{"gpt-5.6-sol", "low", ct.Key}, r.lastChoice(), "the retry's settings")

	p.Send(servetest.CallLine(2, "ask-codex", `{"prompt":"hang"}`, false))
	ct.Await(t, "the request", func() bool { return len(r.Model.Requests()) == 3 })
	p.Send(servetest.CallLine(3, "ask-codex", `{"prompt":"q"}`, true))
	ct.Contains(t, p.Receive(), "Queued")
}

func TestAnyPlainWordIsPassedOnAsTheEffort(t *testing.T) {
	r := newRig(t, parrot)
	r.run("ask-codex-mcp", "ask", "--effort", "none", "q")
	assert.Equal(t, "none", r.lastChoice().Effort)
	for _, call := range []struct{ command, tool, args string }{
		{"", "ask-codex", `"reasoningEffort":%q`},
		{"agents", "codex", `"effort":%q`},
		{"mcp-server", "codex", `"config":{"model_reasoning_effort":%q}`},
	} {
		r.serve(strings.Fields(call.command)...).Call(call.tool, `{"prompt":"q",`+call.args+`}`, "novel")
		assert.Equal(t, "novel", r.lastChoice().Effort, call.tool)
	}
}

func TestOnlyIncludedDirectoriesCanBeRead(t *testing.T) {
	r := newRig(t, parrot, "ASK_CODEX_INCLUDE_DIRS=~/shared")
	shared, own := r.Write(r.Dir+"/shared/x", "for all\n"), r.Write(r.Dir+"/own/x", "for one\n")
	s := r.serve()
	ct.Contains(t, s.Call("ask-codex", `{"prompt":%s}`, read(shared)).Text, "for all")
	ct.Contains(t, s.Call("ask-codex", `{"prompt":%s,"includeDirs":["~/own"]}`, read(own)).Text, "for one")
	ct.Lacks(t, s.Call("ask-codex", `{"prompt":%s}`, read(own)).Text, "for one")
}

func TestCommandsNeedTheVariable(t *testing.T) {
	t.Parallel()
	for value, offered := range map[string]bool{"": false, "true": true} {
		t.Run(value, func(t *testing.T) {
			r := newRig(t, ct.Steps(ct.Code(listTools)), "ASK_CODEX_COMMANDS="+value)
			tools := r.run("ask-codex-mcp", "ask", "q")
			ct.Contains(t, tools, "mcp__ask_codex__read_file")
			assert.Equal(t, offered, strings.Contains(tools, "mcp__ask_codex__run"))
		})
	}
}

func TestArchivedThreadSaysHowToGetItBack(t *testing.T) {
	r := newRig(t, parrot)
	first := r.serve()
	id := first.Call("start_new_conversation", `{"prompt":"q"}`).Field("thread_id")
	assert.NoError(t, first.Close())
	r.run(r.Bin, "archive", id)
	refusal := r.serve().Refused("continue_conversation", `{"prompt":"q","thread_id":%q}`, id)
	ct.Contains(t, refusal, "session: ", "codex unarchive "+id)
}
