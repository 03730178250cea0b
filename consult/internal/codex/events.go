package codex

import (
	"cmp"
	"encoding/json"
	"io"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// Tokens is a count of tokens, as Codex reports it.
type Tokens struct {
	Input    int64 `json:"input_tokens"`
	Cached   int64 `json:"cached_input_tokens"`
	Output   int64 `json:"output_tokens"`
	Thinking int64 `json:"reasoning_output_tokens"`
}

// Add adds other to t.
func (t *Tokens) Add(other Tokens) {
	*t = Tokens{t.Input + other.Input, t.Cached + other.Cached, t.Output + other.Output, t.Thinking + other.Thinking}
}

// event is a line of `codex exec --json`.
type event struct {
	Type     string `json:"type"`
	ThreadID string `json:"thread_id"`
	Message  string `json:"message"`
	Usage    Tokens `json:"usage"`
	Error    struct {
		Message string `json:"message"`
	} `json:"error"`
	Item item `json:"item"`
}

type item struct {
	Type    string `json:"type"`
	Text    string `json:"text"`
	Phase   string `json:"phase"`
	Message string `json:"message"`
}

// transcript is what a run's events add up to.
type transcript struct {
	thread string
	// answer is the last message that is not commentary, unless work followed it.
	answer string
	// remarked says that there was a message which is not the answer.
	remarked bool
	// compacted says that Codex replaced a part of the conversation with a summary.
	compacted bool
	// unsaved is Codex's message if it could not write the thread's file.
	unsaved string
	// worked says that the model replied at least once, and so spent tokens.
	worked     bool
	reroutedTo schema.Model
	completed  bool
	// failure is the message of turn.failed.
	failure   string
	lastError string
	// total is the thread's running total, not this turn's.
	total Tokens
}

// readTranscript reads until the turn ends or r does. It ignores lines and
// events that it does not know, and tells progress what Codex is doing.
func readTranscript(r io.Reader, progress func(string)) (t transcript, err error) {
	for line, err := range lines(r) {
		if err != nil {
			return t, err
		}
		var e event
		// A field of an unexpected type is skipped, and the others are still decoded.
		_ = json.Unmarshal(line, &e)
		switch e.Type {
		case "thread.started":
			t.thread = e.ThreadID
		case "turn.started":
			progress("Codex is thinking")
		case "error":
			t.lastError = e.Message
			if strings.HasPrefix(e.Message, "Reconnecting") {
				progress(e.Message)
			}
		case "item.started":
			if e.Item.Type == "web_search" {
				progress("Searching the web")
			}
		case "item.completed":
			t.add(e.Item, progress)
		case "turn.completed":
			t.completed, t.total = true, e.Usage
			return t, nil
		case "turn.failed":
			t.failure = e.Error.Message
			return t, nil
		}
	}
	return t, nil
}

func (t *transcript) add(it item, progress func(string)) {
	t.worked = t.worked || it.Type != "error"
	switch it.Type {
	case "error":
		t.notice(it.Message)
	case "agent_message":
		if it.Phase == "commentary" {
			t.remarked = true
		} else {
			t.answer = it.Text
		}
	case "reasoning":
	default:
		t.dropAnswer()
		progress("Codex is thinking")
	}
}

// dropAnswer is for when the model has used a tool: what it said before that was not its answer.
func (t *transcript) dropAnswer() { t.remarked, t.answer = t.remarked || t.answer != "", "" }

// notice reads one of Codex's warnings.
func (t *transcript) notice(message string) {
	switch {
	case strings.HasPrefix(message, "model rerouted: "):
		_, to, _ := strings.Cut(message, " -> ")
		to, _, _ = strings.Cut(to, " ")
		t.reroutedTo = schema.Model(to)
	case strings.HasPrefix(message, "Failed to save the conversation"):
		_, t.unsaved, _ = strings.Cut(message, "Error: ")
		t.unsaved = cmp.Or(t.unsaved, message)
	}
}
