package consult

import (
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/codex"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// Request is a question for [Consultant.Ask], or a task for [Consultant.Edit].
type Request struct {
	Settings
	Prompt string
	// Files go into the first request. Each is a text file with an optional range, as in
	// main.go:10-40, an image, a directory or a glob, in the project or IncludeDirs.
	Files []string
	// IncludeDirs are more directories that Codex may read.
	IncludeDirs []string
	// Role replaces the default instructions, which cast Codex as an independent
	// consultant. Instructions are added to either.
	Role, Instructions string
	// BaseInstructions replace the system prompt, apart from what it says of the reading tools.
	BaseInstructions string
	WebSearch        schema.WebSearch
}

// Settings say where and how any consultation runs. Paths may start with ~.
type Settings struct {
	// Dir is where Codex looks. Empty means a resumed thread's own directory,
	// else DefaultDir, else this process's. A relative Dir starts from DefaultDir.
	Dir, DefaultDir string
	Session         Session
	// Model and Effort, where empty, come from Defaults.
	Model    schema.Model
	Effort   schema.Effort
	Defaults Defaults
	// APIKey, if given, is the model provider's key for this call alone.
	APIKey string
	// Names spell the fields that failures, warnings and checks mention.
	Names schema.Names
	// Progress, if given, is told what the call is doing. It must not block, and
	// may be called from several goroutines.
	Progress func(activity string)
}

// Defaults says where a model and an effort come from when a request names
// none. Each source falls back on those before it.
type Defaults int

// The sources of defaults.
const (
	FromOptions     Defaults = iota // the consultant's [Options], else Codex's config.toml
	FromCodexConfig                 // Codex's config.toml, even where the [Options] name one
	FromThread                      // the resumed thread's first turn
)

// Session says what becomes of a conversation. The zero value saves nothing.
type Session struct {
	save   bool
	resume codex.ThreadID
}

// NewSession starts a thread that Codex saves.
func NewSession() Session { return Session{save: true} }

// Resume continues the saved thread with that id, which must be a UUID.
func Resume(id string) (Session, error) {
	thread, ok := codex.ParseThreadID(strings.TrimSpace(id))
	if !ok {
		return Session{}, schema.Invalidf(schema.FieldSession, "%.80q is not a thread id", id).
			WithFix("Give the UUID that an earlier answer returned")
	}
	return Session{save: true, resume: thread}, nil
}

// ParseSession reads "" and "new" as [NewSession], and anything else as [Resume].
func ParseSession(id string) (Session, error) {
	if id == "" || id == "new" {
		return NewSession(), nil
	}
	return Resume(id)
}
