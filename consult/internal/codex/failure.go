package codex

import (
	"cmp"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// causes match Codex's messages in lower case, since its events have no error
// codes. The first that matches counts.
var causes = []struct {
	kind    schema.Kind
	pattern string
	fix     string
}{
	{schema.CodexFailed, `failed to load (bootstrap )?configuration|error loading config`, "Correct Codex's config.toml"},
	{schema.Auth, `missing environment variable`, "Set that variable in the server's environment"},
	{schema.Auth, `unexpected status 401|access token could not be refreshed|refresh token`, LoginFix},
	{
		schema.Quota, `usage.limit|last status: 429|rate limit (exceeded|reached)|model is at capacity|quota exceeded|out of credits|spend (cap|limit)`,
		"Wait for the limit to reset, or pass another `model`",
	},
	{schema.Auth, `upgrade to plus`, LoginFix},
	{schema.ContextOverflow, `context window|context_length_exceeded`, "Send less, or start a new thread"},
	{schema.Session, `is archived`, ""},
	{schema.Session, `no rollout found for thread`, "Codex has no such saved thread here. Check the id and CODEX_HOME, or start a new thread with sessionId \"new\""},
	{schema.Session, `already has an active writer`, "The thread is busy in another process. Wait for its turn to end, or close it there"},
	{schema.Network, `unexpected status 5\d\d`, networkFix},
	{
		schema.ModelRefused,
		`unexpected status 404|\bmodel\b.*(not exist|not supported|not found|not available|no access|deprecated|retired)|` +
			`(access to|unknown|invalid|unsupported) (the )?model|model_not_found|reasoning.effort|unsupported value`,
		"",
	},
	{schema.Auth, `unexpected status 403`, "Check that this account or key may use the model's provider"},
	{schema.Network, `high demand|connection failed|stream disconnected|error sending request|exceeded retry limit|timed out`, networkFix},
}

const networkFix = "Check the network, any proxy and the provider's status, then try again"

// turnFailure explains the message of a failed turn.
func turnFailure(message string) error {
	lower := strings.ToLower(message)
	for _, cause := range causes {
		if regexp.MustCompile(cause.pattern).MatchString(lower) {
			return schema.Failf(cause.kind, "%s", brief(message)).WithFix("%s", cause.fix)
		}
	}
	return schema.Failf(schema.CodexFailed, "%s", brief(message)).WithFix("Check that `codex exec` works by itself")
}

// startFailure explains the stderr of a Codex that ended without a turn.
func startFailure(stderr string) error {
	if key := rejectedKey(stderr); key != "" {
		return lockFailure("this Codex rejects %s. %s", key, supportedFix)
	}
	return turnFailure(withoutNoise(stderr))
}

// withoutNoise drops from stderr the log lines and codes around its real message, and any
// excerpt of a config file, which may hold a key.
func withoutNoise(stderr string) string {
	noise := regexp.MustCompile(`(?m)^(\d{4}-\d\d-\d\dT\S+ +[A-Z]+ |WARNING: proceeding|\s*\d* *\|).*$|^Error: (thread/\w+: thread/\w+ failed: )?| \(code -\d+\)$`)
	return cmp.Or(strings.TrimSpace(noise.ReplaceAllString(stderr, "")), stderr)
}

func sentences(first, second string) string {
	if second == "" {
		return first
	}
	return strings.TrimSuffix(first, ".") + ". " + second
}

// brief puts a message on one line of a bounded length. It cuts between words,
// so that it leaves no part of a key that redaction would miss.
func brief(message string) string {
	const limit = 1500
	var b strings.Builder
	for word := range strings.FieldsSeq(strings.ToValidUTF8(message, string(utf8.RuneError))) {
		if b.Len()+len(word) > limit {
			return b.String() + "…"
		}
		b.WriteString(word + " ")
	}
	return strings.TrimSpace(b.String())
}
