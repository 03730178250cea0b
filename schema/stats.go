package schema

// UsageStats totals the calls that reached Codex since the process started.
type UsageStats struct {
	TotalCalls          int64             `json:"totalCalls"`
	TotalInputTokens    int64             `json:"totalInputTokens"`
	TotalOutputTokens   int64             `json:"totalOutputTokens"`
	TotalCachedTokens   int64             `json:"totalCachedTokens"`
	TotalThinkingTokens int64             `json:"totalThinkingTokens"`
	TotalDurationMs     int64             `json:"totalDurationMs"`
	FallbackCount       int64             `json:"fallbackCount"`
	FailedCalls         int64             `json:"failedCalls" jsonschema_description:"Calls that ended without an answer. They are not in totalCalls; their known tokens are in the totals."`
	ByProvider          map[string]Totals `json:"byProvider"`
	ByModel             map[string]Totals `json:"byModel"`
	BySession           map[string]Totals `json:"bySession"`
}

// Totals is the share of one provider, model or saved thread.
type Totals struct {
	Calls          int64 `json:"calls"`
	InputTokens    int64 `json:"inputTokens"`
	OutputTokens   int64 `json:"outputTokens"`
	CachedTokens   int64 `json:"cachedTokens"`
	ThinkingTokens int64 `json:"thinkingTokens"`
	DurationMs     int64 `json:"durationMs"`
	FellBack       int64 `json:"fellBack" jsonschema_description:"How many of the calls the fallback model answered."`
}
