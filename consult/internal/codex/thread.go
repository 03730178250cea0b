package codex

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// ThreadID is a UUID in lower case. Codex takes any other id as a thread's
// name, and starts a new thread without a word if there is none.
type ThreadID string

// ParseThreadID accepts only a UUID.
func ParseThreadID(s string) (id ThreadID, ok bool) {
	if len(s) != 36 || s[8] != '-' || s[13] != '-' || s[18] != '-' || s[23] != '-' {
		return "", false
	}
	if raw, err := hex.DecodeString(strings.ReplaceAll(s, "-", "")); err != nil || len(raw) != 16 {
		return "", false
	}
	return ThreadID(strings.ToLower(s)), true
}

// Thread is what a saved thread's file says. That format is Codex's own, so any
// field may be missing; the zero Thread is one that was not found.
type Thread struct {
	// Dir is the latest turn's directory; Model and Effort are the first turn's.
	Dir    string
	Model  schema.Model
	Effort schema.Effort
	// Instructions are the base instructions that it began with, unless those were Codex's own.
	Instructions string

	// spent and ended describe the last turn.
	spent Tokens
	ended bool
}

// ReadThread reads a thread that is saved in a Codex home.
func ReadThread(home string, id ThreadID) Thread { return rollout{path: findRollout(home, id)}.read() }

// rollout is a place in the file in which Codex saves a thread. Codex calls that file its rollout.
type rollout struct {
	path   string
	offset int64
}

// endOfRollout returns the place where a thread's next turn will be written.
func endOfRollout(home string, id ThreadID) rollout {
	r := rollout{path: findRollout(home, id)}
	if info, err := os.Stat(r.path); err == nil {
		r.offset = info.Size()
	}
	return r
}

func findRollout(home string, id ThreadID) string {
	sessions := filepath.Join(home, "sessions")
	suffix := "-" + string(id) + ".jsonl"
	// An id starts with its time of birth, and the file is named for that second
	// or the next, so the usual case needs no search among thousands.
	millis, _ := strconv.ParseInt(string(id[:8]+id[9:13]), 16, 64)
	for _, born := range []time.Time{time.UnixMilli(millis), time.UnixMilli(millis + 1000)} {
		path := filepath.Join(sessions, born.Format("2006/01/02/rollout-2006-01-02T15-04-05")+suffix)
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	if found, _ := fs.Glob(os.DirFS(sessions), "*/*/*/rollout-*"+suffix); len(found) > 0 {
		return filepath.Join(sessions, found[0])
	}
	return ""
}

// read returns what the file says from this place on.
func (r rollout) read() Thread {
	file, err := os.Open(r.path)
	if err != nil {
		return Thread{}
	}
	defer file.Close()
	return readRollout(io.NewSectionReader(file, r.offset, 1<<62))
}

func readRollout(r io.Reader) (t Thread) {
	var turnContext, usage []byte // the latest of each, decoded once at the end
	for line, err := range lines(r) {
		if err != nil {
			return Thread{}
		}
		// Most lines are long messages, so the type is told from the start alone.
		is := func(kind string) bool { return bytes.Contains(line[:min(len(line), 200)], []byte(kind)) }
		switch {
		case is(`"type":"session_meta"`):
			if base := decodeRecord(line).Base; base.Provenance.Type == "custom" {
				t.Instructions = base.Text
			}
		case is(`"type":"turn_context"`):
			if turnContext = append(turnContext[:0], line...); t.Model == "" {
				first := decodeRecord(line)
				t.Model, t.Effort = first.Model, first.Effort
			}
		case is(`"type":"token_usage_record"`):
			usage = append(usage[:0], line...)
		case is(`"type":"task_started"`):
			usage, t.ended = usage[:0], false
		case is(`"type":"task_complete"`):
			t.ended = true
		}
	}
	t.Dir, t.spent = decodeRecord(turnContext).Dir, decodeRecord(usage).Spent
	return t
}

type record struct {
	Dir    string        `json:"cwd"`
	Model  schema.Model  `json:"model"`
	Effort schema.Effort `json:"effort"`
	Spent  Tokens        `json:"turn_token_usage"`
	Base   struct {
		Text       string `json:"text"`
		Provenance struct {
			Type string `json:"type"`
		} `json:"provenance"`
	} `json:"base_instructions"`
}

func decodeRecord(line []byte) record {
	var entry struct {
		Payload record `json:"payload"`
	}
	_ = json.Unmarshal(line, &entry) // what cannot be read stays unknown
	return entry.Payload
}
