// Package consulttest runs the real Codex CLI without an account: it has a
// scripted model on loopback, a Codex home that points at it, and git
// repositories to consult about. Tests, the demo and the benchmark share it.
package consulttest

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
)

// The tokens that a [Model] reports for each reply.
const (
	InputTokens    = 100
	CachedTokens   = 10
	OutputTokens   = 20
	ThinkingTokens = 5
)

// Script decides a model's reply. It may block, and is called concurrently.
type Script func(Request) Reply

// Request is what Codex sent to the model.
type Request struct {
	// Context ends when Codex hangs up.
	Context context.Context
	Model   string
	Effort  string
	Key     string
	// Prompt is the last user message, and Outputs the tool results that follow it.
	Prompt  string
	Outputs []string
	// Schema is the JSON Schema that the answer must match, if any.
	Schema json.RawMessage
	Body   string
}

// Model is a scripted stand-in for OpenAI's Responses API.
type Model struct {
	*httptest.Server
	mu       sync.Mutex
	requests []Request
	others   []string
}

// StartModel serves script on loopback until the model is closed.
func StartModel(script Script) *Model {
	m := &Model{}
	mux := http.NewServeMux()
	// Refusing the WebSocket makes Codex use plain requests.
	mux.HandleFunc("GET /v1/responses",
		func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUpgradeRequired) })
	mux.HandleFunc("POST /v1/responses", func(w http.ResponseWriter, r *http.Request) {
		request, err := parseRequest(r)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		m.mu.Lock()
		m.requests = append(m.requests, request)
		m.mu.Unlock()
		script(request).write(w)
	})
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.others = append(m.others, r.URL.Path)
		http.NotFound(w, r)
	})
	m.Server = httptest.NewServer(mux)
	return m
}

// Requests returns the requests so far, oldest first.
func (m *Model) Requests() []Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

// OtherPaths returns what Codex asked for besides the model, and was refused.
func (m *Model) OtherPaths() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.others)
}

// Last returns the latest request, or the zero one.
func (m *Model) Last() Request {
	if all := m.Requests(); len(all) > 0 {
		return all[len(all)-1]
	}
	return Request{}
}

// Forget drops the recorded requests, so that a long run does not grow.
func (m *Model) Forget() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.requests, m.others = nil, nil
}

func parseRequest(r *http.Request) (Request, error) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return Request{}, err
	}
	var wire struct {
		Model     string
		Reasoning struct{ Effort string }
		Text      struct {
			Format struct{ Schema json.RawMessage }
		}
		Input []struct {
			Type, Role      string
			Content, Output content
		}
	}
	if err := json.Unmarshal(body, &wire); err != nil {
		return Request{}, err
	}
	request := Request{
		Context: r.Context(), Model: wire.Model, Effort: wire.Reasoning.Effort, Schema: wire.Text.Format.Schema,
		Key: strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), Body: string(body),
	}
	for _, item := range wire.Input {
		if item.Role == "user" {
			request.Prompt, request.Outputs = string(item.Content), nil
		} else if strings.HasSuffix(item.Type, "_output") {
			request.Outputs = append(request.Outputs, string(item.Output))
		}
	}
	return request, nil
}

// content is text that the API gives as a string or as a list of parts.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	var parts []struct{ Text string }
	if json.Unmarshal(data, &parts) != nil {
		return json.Unmarshal(data, (*string)(c))
	}
	for _, part := range parts {
		*c += content(part.Text)
	}
	return nil
}

func (r Reply) write(w http.ResponseWriter) {
	if r.status != 0 {
		http.Error(w, r.body, r.status)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(event string) { _, _ = io.WriteString(w, "data: "+event+"\n\n") }
	send(`{"type":"response.created","response":{"id":"r"}}`)
	for _, item := range r.items {
		send(`{"type":"response.output_item.done","item":` + item + `}`)
	}
	send(cmp.Or(r.ending, completed(InputTokens)))
}

// The models that the newest pinned Codex leads to when none is named.
const (
	DefaultModel  = "gpt-6.3-astra"
	FallbackModel = "gpt-6.2-sol"
)
