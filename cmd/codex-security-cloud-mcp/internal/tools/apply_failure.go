package tools

import (
	"encoding/json"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/codex-security-cloud-mcp/internal/patch"
)

// The phases before and after those of [patch.Commit].
const (
	fetchPhase patch.Phase = "fetch"
	closePhase patch.Phase = "close"
)

// applyFailure holds what an assistant needs to take over from a failed apply.
// Its text is JSON, because clients show the model only an error's text.
type applyFailure struct {
	Phase                  patch.Phase `json:"phase"`
	Message                string      `json:"message"`
	Finding                heading     `json:"finding"`
	CommitSha              string      `json:"commitSha,omitempty"`
	CurrentHead            string      `json:"currentHead,omitempty"`
	ExpectedBaseCommit     string      `json:"expectedBaseCommit,omitempty"`
	TouchedFiles           []string    `json:"touchedFiles,omitempty"`
	Stderr                 string      `json:"stderr,omitempty"`
	SuggestedCommitMessage string      `json:"suggestedCommitMessage,omitempty"`
}

// in returns the failure, as caused by err in the given phase.
func (f applyFailure) in(phase patch.Phase, err error) error {
	f.Phase, f.Message = phase, err.Error()
	return f
}

func (f applyFailure) Error() string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(f) // strings and numbers always encode
	return strings.TrimSpace(text.String())
}
