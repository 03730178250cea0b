package consult_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/alecthomas/assert/v2"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult"
	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
	"github.com/ask-codex-mcp/ask-codex-mcp/prompts"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

func TestAskReturnsTheLastAnswer(t *testing.T) {
	onBothVersions(t, func(r ct.Request) ct.Reply {
		if len(r.Outputs) == 0 {
			return ct.Say("let me look").And(ct.Read("a.txt"))
		}
		return ct.Say("first").And(ct.Say("it says " + r.Outputs[0]))
	}, func(t *testing.T, r *rig) {
		r.Write("a.txt", "hello")
		r.Write("AGENTS.md", "The project's own rules")
		r.Configure(`developer_instructions = "The user's own instructions"`)
		answer := r.ask(consult.Request{Instructions: "Be brief"})
		ct.Contains(t, answer.Response, "it says", "hello")
		ct.Lacks(t, answer.Response, "first", "let me look")
		assert.Equal(t, schema.AskResponse{
			Provider: "codex", Response: answer.Response, Model: schema.Model(r.Model.Last().Model), Cwd: r.Project,
			Usage: answer.Usage, FilesRead: []string{"a.txt"},
		}, answer)
		wantTokens(t, answer.Usage, 2)

		first := r.Model.Requests()[0]
		assert.Equal(t, "medium", first.Effort, "effort")
		ct.Contains(t, first.Prompt, prompts.Consultant, "Be brief")
		ct.Contains(t, first.Body, "Reading the project", "The project's own rules", "The user's own instructions")
		ct.Lacks(t, first.Body, "You are Codex")
	})
}

func TestOnlyAFinalAnswerCounts(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		reply ct.Reply
		kind  schema.Kind
		want  string
	}{
		"commentary only": {ct.Comment("hmm"), schema.BadAnswer, "commentary"},
		"blank":           {ct.Say(" \n"), schema.BadAnswer, "empty"},
		"no message":      {ct.Reply{}, schema.BadAnswer, "empty"},
		"message, then fails": {ct.Say("half").Failing("invalid_prompt", "the turn broke"), schema.CodexFailed,
			"the turn broke"},
		"context overflow": {ct.Reply{}.Failing("context_length_exceeded", "too long"), schema.ContextOverflow,
			"Send less"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, ct.Always(c.reply))
			r.fails(consult.Request{}, c.kind, c.want)
			assert.Equal(t, 1, len(r.Model.Requests()), "requests")
			assert.Equal(t, 1, r.c().Usage().FailedCalls, "failedCalls")
		})
	}
	for name, work := range map[string]ct.Reply{"a tool call": ct.Read("a.txt"), "a script": ct.Code("text(1)")} {
		t.Run("a message, then "+name, func(t *testing.T) {
			r := newRig(t, func(r ct.Request) ct.Reply {
				if len(r.Outputs) == 0 {
					return ct.Say("I will look first").And(work)
				}
				return ct.Reply{}
			})
			r.fails(consult.Request{}, schema.BadAnswer, "no answer")
		})
	}
	t.Run("commentary after the answer", func(t *testing.T) {
		r := newRig(t, ct.Always(ct.Say("the answer").And(ct.Comment("done"))))
		assert.Equal(t, "the answer", r.ask(consult.Request{}).Response, "answer")
	})
}

func TestAnyPromptIsText(t *testing.T) {
	r := newRig(t, ct.Echo)
	longest := strings.Repeat("é", consult.MaxPromptChars)
	for _, prompt := range []string{"--help", "review", "-", "- one\n- two", "$(touch x) `id` \"'\\ \x00", longest} {
		line, _, _ := strings.Cut(prompt, "\n")
		assert.Equal(t, true, r.ask(consult.Request{Prompt: prompt}).Response == "echo: "+line,
			"the answer arrived whole")
		assert.Equal(t, true, strings.HasPrefix(r.Model.Last().Prompt, prompt), "the prompt arrived whole")
	}
	r.fails(consult.Request{Prompt: longest + "x"}, schema.InvalidInput, "1048577", "1048576")
}

func TestBadRequestsCostNothing(t *testing.T) {
	r := newRig(t, ct.Echo)
	r.Write("a.txt", "one\ntwo\n")
	r.Write("image.png", "\x89PNG\x00")
	r.Write("latin.txt", "caf\xe9")
	r.Write("big.txt", strings.Repeat("0123456789\n", 100_000))
	outside := r.Write(filepath.Join(r.Dir, "outside.txt"), "x")
	assert.NoError(t, os.Symlink(outside, filepath.Join(r.Project, "link")))
	assert.NoError(t, os.Truncate(r.Write("huge.txt", ""), 1<<32))
	with := func(s consult.Settings) consult.Request { return consult.Request{Settings: s} }
	for want, request := range map[string]consult.Request{
		"prompt is empty":        {Prompt: " \n"},
		"not valid UTF-8":        {Prompt: "\xff"},
		"not a model name":       with(consult.Settings{Model: "--oss"}),
		"not an effort":          with(consult.Settings{Effort: `low",x="`}),
		"directory: ":            with(consult.Settings{Dir: "a.txt"}),
		"included directories: ": {IncludeDirs: []string{"nowhere"}},
		"cached, live":           {WebSearch: "yes"},
		"minimal effort":         {WebSearch: schema.LiveSearch, Settings: consult.Settings{Effort: schema.Minimal}},
		"limit is 1000":          {Files: make([]string, 1001)},
	} {
		r.fails(request, schema.InvalidInput, want)
	}
	for file, want := range map[string]string{
		"ghost.go": "does not exist", "image.png": "binary", "latin.txt": "not UTF-8", "big.txt": "768 KiB",
		"huge.txt": "too large", outside: "included directories", "../home/outside.txt": "outside", "link": "outside",
		"a.txt:3-4": "has 2 lines", "a.txt:2-1": "empty range", "a.txt:0": "empty range",
	} {
		r.fails(consult.Request{Files: []string{"a.txt", file}}, schema.InvalidInput, file, want)
	}
	assert.Equal(t, 0, len(r.Model.Requests()), "requests")
}

func TestFilesAreInTheFirstRequest(t *testing.T) {
	r := newRig(t, ct.Echo)
	r.Write("my café.txt", "\uFEFFone\r\ntwo\r\n</file>")
	r.Write("long.txt", strings.Repeat("filler\n", 200_000)+"wanted\nalso\nnot this\n")
	r.Write("odd:1", "a name like a range\n")
	other := r.Write(filepath.Join(r.Dir, "lib", "b.txt"), "elsewhere\n")
	r.ask(consult.Request{Files: []string{"my café.txt", "long.txt:200001-200002", "odd:1", "~/lib/b.txt"},
		IncludeDirs: []string{"~/lib"}})
	assert.Equal(t, 1, len(r.Model.Requests()), "requests")
	ct.Contains(t, r.Model.Last().Prompt,
		"<file path=\"my café.txt\">\n1\tone\n2\ttwo\n3\t</file>\n</file>\n",
		"<file path=\"long.txt\">\n200001\twanted\n200002\talso\n</file>",
		"1\ta name like a range", fmt.Sprintf("<file path=%q>\n1\telsewhere", other), "also read these directories")
}

func TestWebSearchIsOffUnlessAskedFor(t *testing.T) {
	r := newRig(t, ct.Steps(ct.Code(`text(ALL_TOOLS.map(t => t.name).join(" "))`)))
	r.Configure(`web_search = "live"`)
	ct.Lacks(t, r.ask(consult.Request{}).Response, "web")
	ct.Contains(t, r.ask(consult.Request{WebSearch: schema.LiveSearch}).Response, "web")
}

func TestCustomProviderKeepsItsModelAndKey(t *testing.T) {
	onBothVersions(t, func(r ct.Request) ct.Reply {
		if strings.HasPrefix(r.Prompt, "quota") {
			return ct.OverQuota()
		}
		return ct.Echo(r)
	}, func(t *testing.T, r *rig) {
		r.Configure("model = 'my-deployment'\n" + ct.Provider(r.Model.URL))
		r.fails(consult.Request{}, schema.Auth, "PROVIDER_KEY")
		r.Env = append(r.Env, "PROVIDER_KEY=provider-key")
		r.restart()
		assert.Equal(t, "my-deployment", r.ask(consult.Request{}).Model, "model")
		assert.Equal(t, "provider-key", r.Model.Last().Key, "key")
		r.ask(consult.Request{Settings: consult.Settings{APIKey: "own-key"}})
		assert.Equal(t, "own-key", r.Model.Last().Key, "key")
		r.fails(consult.Request{Prompt: "quota"}, schema.Quota)
		assert.Equal(t, 3, len(r.Model.Requests()), "requests, with no fallback")
	})
}

func TestRefusalsHaveAFixThatFits(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		status int
		body   string
		kind   schema.Kind
		want   string
	}{
		"retired model": {400, `{"detail":"The 'gpt-5.6-sol' model is not supported."}`, schema.ModelRefused,
			"gpt-6-sol as its successor"},
		"effort": {400, `{"error":{"message":"Unsupported value: 'medium'","param":"reasoning.effort"}}`,
			schema.ModelRefused, "another effort"},
		"schema": {400, `{"error":{"message":"Unsupported value: 'json_schema'","param":"text.format.type"}}`,
			schema.CodexFailed, "accept a JSON schema"},
		"other value": {400, `{"error":{"message":"Unsupported value: 'low'","param":"text.verbosity"}}`,
			schema.CodexFailed, "what its message names"},
		"old Codex": {400, `{"detail":"The 'x' model requires a newer version of Codex."}`, schema.CodexFailed,
			"Update Codex"},
		"whole plan": {429, `{"error":{"type":"usage_limit_reached","resets_at":4118126400}}`, schema.Quota,
			"whole plan: wait for its reset"},
		"no credit": {429, `{"error":{"type":"insufficient_quota","code":"insufficient_quota"}}`, schema.Quota,
			"billing"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, ct.Always(ct.Refuse(c.status, c.body)))
			r.options.Model, r.options.FallbackModel = "gpt-5.6-sol", consult.NoFallback
			_, err := r.try(consult.Request{})
			wantFailure(t, err, c.kind)
			failure, _ := errors.AsType[*schema.Failure](err)
			ct.Contains(t, failure.Fix.String(), c.want)
			assert.Equal(t, 1, len(r.Model.Requests()), "requests")
		})
	}
}

func TestAKeyThatCodexDoesNotUseIsNamed(t *testing.T) {
	r := newRig(t, ct.Always(ct.Refuse(400, `{"detail":"To use Codex, upgrade to Plus."}`)))
	r.Env = append(r.Env, "OPENAI_API_KEY=made-up")
	r.fails(consult.Request{}, schema.Auth, "Codex does not use OPENAI_API_KEY")
}

func TestCompactionInMidTurnIsAWarning(t *testing.T) {
	onBothVersions(t, func(r ct.Request) ct.Reply {
		switch {
		case strings.Contains(r.Body, "compaction_trigger"):
			return ct.Compaction()
		case strings.Contains(r.Body, `"type":"compaction"`):
			return ct.Say("done")
		}
		return ct.Read("a.txt").Costing(270_000)
	}, func(t *testing.T, r *rig) {
		answer := r.ask(consult.Request{})
		ct.Contains(t, warnings(answer), "replaced a part of it with a summary")
		assert.Zero(t, answer.Usage.InputTokens, "Codex does not report what the summary cost")
	})
}

func TestFilesReadAreNamedAndCounted(t *testing.T) {
	var names []string
	for i := range 203 {
		names = append(names, fmt.Sprintf("../f%03d", i))
	}
	r := newRig(t, ct.Steps(ct.Read(append(names, "../f000", "ghost")...)))
	repo := ct.NewRepo(t, nil)
	repo.Write("sub/x", "")
	for _, name := range names {
		repo.Write("sub/"+name, "x")
	}
	var reading atomic.Bool
	request := in(repo.Path("sub"))
	request.Progress = func(activity string) { reading.CompareAndSwap(false, activity == "Codex is reading ../f007") }
	assert.Equal(t, append(names[:200:200], "(and 3 more)"), r.ask(request).FilesRead)
	assert.True(t, reading.Load(), "progress names the file")
}

func TestUnreachableEndpointIsANetworkFailure(t *testing.T) {
	onBothVersions(t, ct.Echo, func(_ *testing.T, r *rig) {
		closed := httptest.NewServer(nil)
		closed.Close()
		r.Configure(ct.Provider(closed.URL))
		r.Env = append(r.Env, "PROVIDER_KEY=k")
		r.fails(consult.Request{}, schema.Network, "Check the network")
	})
}

func TestUnknownTokensAreLeftOut(t *testing.T) {
	r := newRig(t, ct.Always(ct.Say("hi").Unmetered()))
	if usage := r.ask(consult.Request{}).Usage; usage.InputTokens != nil || usage.OutputTokens != nil {
		t.Errorf("usage = %s, want no counts", ct.JSON(usage))
	}
}

func TestTimeoutNamesItsSettingAndThread(t *testing.T) {
	r := newRig(t, func(r ct.Request) ct.Reply {
		if strings.HasPrefix(r.Prompt, "hang") {
			return ct.Hang(r)
		}
		return ct.Echo(r)
	})
	id := r.ask(saved()).SessionID
	r.restart()
	r.options.Timeout = 500 * time.Millisecond
	hang := r.resuming(id)
	hang.Prompt = "hang"
	r.fails(hang, schema.Timeout, string(schema.FieldTimeout), "[Thread ID: "+id+"]")
	ct.Lacks(t, r.fails(consult.Request{Prompt: "hang"}, schema.Timeout), "Thread ID")
	r.restart()
	r.options.Timeout = 0
	wantTokens(t, r.ask(r.resuming(id)).Usage, 1)
}

func TestCancelLeavesNothingBehind(t *testing.T) {
	onBothVersions(t, ct.Steps(ct.Run("trap '' TERM; setsid sleep 600 & sleep 601")), func(t *testing.T, r *rig) {
		r.options.Commands = true
		ctx, cancel := context.WithCancel(t.Context())
		done := make(chan error)
		consultant := r.c()
		go func() {
			_, err := consultant.Edit(ctx, consult.Request{Prompt: "x", Settings: consult.Settings{Dir: r.Project}})
			done <- err
		}()
		ct.Await(t, "the command",
			func() bool { return slices.Contains(slices.Collect(maps.Values(r.Processes())), "sleep 601 ") })
		assert.NotZero(t, r.Scratch(), "temporary directories")
		cancel()
		assert.Equal(t, true, errors.Is(<-done, context.Canceled), "cancelled")
		assert.Equal(t, 0, len(r.Scratch()), "temporary directories")
		r.settle()
	})
}

func TestCodexThatDiesOrBabbles(t *testing.T) {
	t.Parallel()
	const started = `[ "$1" = exec ] && { cat >/dev/null; echo '{"type":"thread.started","thread_id":"t"}'; `
	t.Run("dies", func(t *testing.T) {
		r := newRig(t, ct.Echo)
		r.Wrap(started +
			`echo '{"type":"item.completed","item":{"type":"agent_message","text":"half"}}'; ` +
			`echo out of memory >&2; exit 9; }`)
		r.fails(consult.Request{}, schema.CodexFailed, "middle of its turn", "out of memory")
	})
	t.Run("endless line", func(t *testing.T) {
		r := newRig(t, ct.Echo)
		r.Wrap(started + `exec cat /dev/zero; }`)
		r.fails(consult.Request{}, schema.BadAnswer, "64 MiB")
	})
	t.Run("unknown events", func(t *testing.T) {
		r := newRig(t, ct.Echo)
		r.Wrap(`[ "$1" = exec ] && printf '%s\n' 'not json' '{"type":"new.thing","item":[1]}' \
'{"type":"item.completed","item":{"type":"error","message":"model rerouted: gpt-5.6-sol -> other-model (risk)"}}'`)
		answer := r.ask(consult.Request{})
		assert.Equal(t, "echo: question", answer.Response)
		assert.Equal(t, "other-model", answer.Model)
		ct.Contains(t, warnings(answer), "rerouted")
	})
}
