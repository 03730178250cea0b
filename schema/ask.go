package schema

// Provider is the value of every provider field.
const Provider = "codex"

// AskResponse is what every consultation returns.
type AskResponse struct {
	Provider  string   `json:"provider"`
	Response  string   `json:"response" jsonschema_description:"Codex's final answer; for edits and reviews, its summary."`
	Model     Model    `json:"model,omitempty" jsonschema_description:"The model that answered."`
	SessionID string   `json:"sessionId,omitempty" jsonschema_description:"Present only when the thread can be resumed."`
	Cwd       string   `json:"cwd,omitempty" jsonschema_description:"The directory that Codex looked at."`
	Usage     *Usage   `json:"usage,omitempty"`
	FilesRead []string `json:"filesRead,omitempty" jsonschema_description:"The files whose text Codex read, relative to cwd. Past 200, the last entry counts the rest."`
	Warnings  []string `json:"warnings,omitempty" jsonschema_description:"What you must know to trust the answer."`
	PendingID string   `json:"pendingId,omitempty" jsonschema_description:"Present while the call is still running: pass it to wait-for-codex."`
	Note      string   `json:"note,omitempty" jsonschema_description:"How to read this result if your client escaped it."`
}

// Usage is what one call spent. A count that cannot be known is nil. Cached
// tokens are a part of the input, and thinking tokens a part of the output.
type Usage struct {
	Provider       string `json:"provider"`
	Model          Model  `json:"model"`
	InputTokens    *int64 `json:"inputTokens,omitempty"`
	OutputTokens   *int64 `json:"outputTokens,omitempty"`
	CachedTokens   *int64 `json:"cachedTokens,omitempty"`
	ThinkingTokens *int64 `json:"thinkingTokens,omitempty"`
	DurationMs     int64  `json:"durationMs"`
	FellBack       bool   `json:"fellBack"`
}

// Warn adds a warning.
func (r *AskResponse) Warn(warning string) { r.Warnings = append(r.Warnings, warning) }

// Common returns the fields that all responses share, from any response that embeds them.
func (r *AskResponse) Common() *AskResponse { return r }
