package codex

import (
	"bytes"
	"sync"
)

// logFilter turns on the two parts of Codex's log that [turnLog] reads. Neither holds the prompt.
const logFilter = "error,codex_core::session::turn=trace,codex_core::stream_events_utils=debug"

// turnLog is a writer that learns from Codex's log two facts that its events leave out. The log's
// wording is Codex's own, so with another wording both stay false.
type turnLog struct {
	// ended is closed once the log has told of the model's last reply.
	ended chan struct{}

	mu   sync.Mutex
	line []byte
	// compacted says that Codex replaced a part of the conversation with a summary in mid-turn.
	// endedInWork says that the model called a tool after its last message.
	compacted, endedInWork, closed bool
}

func newTurnLog() *turnLog { return &turnLog{ended: make(chan struct{})} }

func (l *turnLog) Write(p []byte) (int, error) {
	const longestLine = 4 << 10 // Only a line's start matters.
	l.mu.Lock()
	defer l.mu.Unlock()
	for piece := range bytes.Lines(p) {
		l.line = append(l.line, piece[:min(len(piece), longestLine-len(l.line))]...)
		if bytes.HasSuffix(piece, []byte("\n")) {
			l.read(l.line)
			l.line = l.line[:0]
		}
	}
	return len(p), nil
}

func (l *turnLog) read(line []byte) {
	has := func(text string) bool { return bytes.Contains(line, []byte(text)) }
	switch {
	case has("stream_events_utils: ToolCall: "):
		l.endedInWork = true
	case has(`stream_events_utils: Output item item_type="message"`):
		l.endedInWork = false
	case !has("turn: post sampling token usage"):
	case has(" needs_follow_up=true"):
		l.compacted = l.compacted || has(" token_limit_reached=true")
	case !l.closed:
		l.closed = true
		close(l.ended)
	}
}

// addTo completes the transcript of a turn that Codex has completed.
func (l *turnLog) addTo(t *transcript) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if t.compacted = l.compacted; l.endedInWork {
		t.dropAnswer()
	}
}
