package codex

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/pelletier/go-toml/v2"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// recorded returns what each supported version of Codex wrote in one scenario.
func recorded(t testing.TB, scenario string) (streams [][]byte) {
	for _, version := range []string{OldestVersion, NewestTested} {
		data, err := os.ReadFile(filepath.Join(consulttest.ModuleDir(), "testdata/events",
			version+"-"+scenario+".jsonl"))
		if err != nil {
			t.Fatal(err)
		}
		streams = append(streams, data)
	}
	return streams
}

func TestRecordedEvents(t *testing.T) {
	for _, stream := range recorded(t, "answer") {
		var progress []string
		stream = append([]byte(`{"type":"error","message":"Reconnecting... 2/5 (x)"}`+"\n"), stream...)
		got, err := readTranscript(bytes.NewReader(stream),
			func(activity string) { progress = append(progress, activity) })
		if err != nil || !got.completed || got.answer != "It says hello." || got.total != (Tokens{200, 20, 40, 10}) {
			t.Errorf("got %+v, %v", got, err)
		}
		consulttest.Contains(t, strings.Join(progress, "\n"), "Reconnecting... 2/5", "Codex is thinking")
	}
	for _, stream := range recorded(t, "quota") {
		got, _ := readTranscript(bytes.NewReader(stream), func(string) {})
		if got.completed || got.worked || schema.KindOf(turnFailure(got.failure)) != schema.Quota {
			t.Errorf("got %+v", got)
		}
	}
}

func TestRecordedRollouts(t *testing.T) {
	for _, rollout := range recorded(t, "rollout") {
		want := Thread{Dir: "/project/sub", Model: "gpt-5.6-sol", Effort: "high", spent: Tokens{100, 10, 20, 5},
			ended: true}
		if got := readRollout(bytes.NewReader(rollout)); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

// How the bytes arrive changes nothing, and a turn is never both completed and failed.
func FuzzEvents(f *testing.F) {
	for _, stream := range append(recorded(f, "answer"), recorded(f, "quota")...) {
		f.Add(stream)
	}
	f.Add([]byte(`{"type":"item.completed","item":{"type":"error","message":"model rerouted: a ->"}}`))
	f.Fuzz(func(t *testing.T, stream []byte) {
		whole, _ := readTranscript(bytes.NewReader(stream), func(string) {})
		split, _ := readTranscript(iotest.OneByteReader(bytes.NewReader(stream)), func(string) {})
		if whole != split || whole.completed && whole.failure != "" {
			t.Errorf("whole: %+v\nsplit: %+v", whole, split)
		}
	})
}

// A later turn never inherits the tokens of what came before it.
func FuzzRollout(f *testing.F) {
	for _, rollout := range recorded(f, "rollout") {
		f.Add(rollout)
	}
	f.Fuzz(func(t *testing.T, rollout []byte) {
		next := string(rollout) + "\n" + `{"type":"event_msg","payload":{"type":"task_started"}}`
		if got := readRollout(strings.NewReader(next)); got.spent != (Tokens{}) || got.ended {
			t.Errorf("got %+v", got)
		}
	})
}

// Any text is one TOML string.
func FuzzQuote(f *testing.F) {
	f.Add("C:\\Users\\é \"x\"\n\x00\x7f\"}, y={")
	f.Fuzz(func(t *testing.T, text string) {
		var got struct{ V map[string]string }
		text = string([]rune(text))
		if err := toml.Unmarshal([]byte("V="+table(map[string]string{text: quote(text)})), &got); err != nil ||
			got.V[text] != text {
			t.Errorf("got %q, %v", got.V, err)
		}
	})
}

func TestFailuresAreClassified(t *testing.T) {
	for kind, messages := range map[schema.Kind][]string{
		schema.Quota: {
			"You’ve hit your usage limit. Upgrade to Plus to continue using Codex, or try again at 6:13 PM.",
			"exceeded retry limit, last status: 429 Too Many Requests", "rate limit exceeded: slow down",
			"stream disconnected before completion: The usage limit has been reached",
			"Selected model is at capacity. Please try a different model.",
			"Quota exceeded. Check your plan and billing details.", "Your workspace is out of credits.",
			"You hit your spend cap.", "This project reached its spend limit.",
		},
		schema.Auth: {
			"unexpected status 401 Unauthorized: rate limit exceeded for bad keys",
			"Your access token could not be refreshed.",
			"Missing environment variable: `AZURE_KEY`.", "To use Codex with your ChatGPT plan, upgrade to Plus.",
			"unexpected status 403 Forbidden: region",
		},
		schema.ContextOverflow: {"Codex ran out of room in the model's context window."},
		schema.ModelRefused: {
			"unexpected status 404 Not Found: DeploymentNotFound",
			"unexpected status 403 Forbidden: Project p does not have access to model m",
			"The requested model 'x' does not exist.",
			`{"error":{"message":"Unsupported value: 'minimal'","param":"reasoning.effort"}}`,
		},
		schema.Network: {
			"We're currently experiencing high demand.", "unexpected status 502 Bad Gateway: model not available",
			"Connection failed: error sending request",
			"stream disconnected before completion: idle timeout waiting for SSE",
		},
		schema.Session:     {"session x is archived. Run `codex unarchive x` to unarchive it first."},
		schema.CodexFailed: {"something new"},
	} {
		for _, message := range messages {
			if err := turnFailure(message); schema.KindOf(err) != kind ||
				!strings.Contains(err.Error(), strings.TrimSuffix(message, ".")) {
				t.Errorf("got %v, want kind %s", err, kind)
			}
		}
	}
}
