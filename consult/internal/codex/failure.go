package codex

import (
	"cmp"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// cause is one reason for a failed turn, told by its message in lower case, since Codex's events have no error codes.
type cause struct {
	kind    schema.Kind
	pattern string
	fix     schema.Text
}

// LoginFix says how to log in.
const LoginFix = "Run `codex login`, or set CODEX_API_KEY"

// causes lists the reasons. The first that matches counts.
func causes() []cause {
	fix := schema.Textf
	network := fix("Check the network, any proxy and the provider's status, then try again")
	return []cause{
		{schema.CodexFailed, `failed to load (bootstrap )?configuration|error loading config`,
			fix("Correct Codex's config.toml")},
		{
			schema.CodexFailed, `read-only file system|no space left on device|\(os error 13\)`,
			fix("Codex needs to write in its home. Make that possible, or set CODEX_HOME to another directory"),
		},
		{schema.CodexFailed, `requires a newer version of codex`, fix(updateFix)},
		{schema.Auth, `missing environment variable`, fix("Set that variable in the server's environment")},
		{schema.Auth, `unexpected status 401|access token could not be refreshed|refresh token`, fix(LoginFix)},
		{
			schema.Quota, `quota exceeded|insufficient_quota|out of credits|spend (cap|limit)`,
			fix("Check the account's billing: add credit, or raise its spending limit"),
		},
		{
			schema.Quota, `usage limit for |model is at capacity`,
			fix("This holds for one model: choose another with %s, or try again later", schema.FieldModel),
		},
		{schema.Quota, `usage.limit`,
			fix("This limit holds for the whole plan: wait for its reset time, or raise the plan")},
		{schema.Quota, `last status: 429|rate limit (exceeded|reached)`,
			fix("Wait a little, or make fewer calls at once")},
		{schema.Auth, `upgrade to plus`, fix(LoginFix)},
		{schema.ContextOverflow, `context window|context_length_exceeded`, fix("Send less, or start a new thread")},
		{schema.Session, `is archived`, schema.Text{}}, // The message has the fix.
		{
			schema.Session, `no rollout found for thread`,
			fix("Codex has no such saved thread here. Check %s and CODEX_HOME, or start a new thread",
				schema.FieldSession),
		},
		{
			schema.Session, `already has an active writer`,
			fix("The thread is busy in another process. Wait for its turn to end, or close it there"),
		},
		{schema.Network, `unexpected status 5\d\d`, network},
		{
			schema.CodexFailed, `json.schema|text\.format|response_format|invalid schema|structured output`,
			fix("Edits and reviews need a model and a provider that accept a JSON schema for the answer"),
		},
		{
			schema.ModelRefused,
			`\bmodel\b.*(not exist|not supported|not found|not available|no access|deprecated|retired)|` +
				`unexpected status 404|(access to|unknown|invalid|unsupported) (the )?model|` +
				`model_not_found|reasoning.effort`,
			schema.Text{}, // The caller knows where the model's name came from.
		},
		{schema.Auth, `unexpected status 403`, fix("Check that this account or key may use the model's provider")},
		{schema.Network,
			`high demand|connection failed|stream disconnected|error sending request|exceeded retry limit|timed out`,
			network},
		{
			schema.CodexFailed, `unsupported (value|parameter)|invalid_request_error`,
			fix("The provider refused this. Correct what its message names, in the call or in Codex's config"),
		},
	}
}

// turnFailure explains the message of a failed turn.
func turnFailure(message string) error {
	lower := strings.ToLower(message)
	for _, cause := range causes() {
		if regexp.MustCompile(cause.pattern).MatchString(lower) {
			return schema.Failf(cause.kind, "%s", brief(message)).WithFix("%s", cause.fix)
		}
	}
	return schema.Failf(schema.CodexFailed, "%s", brief(message)).WithFix("Check that `codex exec` works by itself")
}

// startFailure explains the stderr of a Codex that ended without a turn.
func startFailure(stderr string) error {
	if key := rejectedKey(stderr); key != "" {
		return lockFailure("this Codex rejects %s", key).WithFix(supportedFix)
	}
	if strings.Contains(stderr, "required MCP servers failed to initialize") {
		return schema.Failf(schema.CodexFailed,
			"Codex cannot reach the tools that it reads with, on 127.0.0.1, so nothing was sent").
			WithFix("Add 127.0.0.1 to any NO_PROXY in the .env of Codex's home, and check that no firewall or " +
				"script in front of Codex keeps it from loopback or clears its environment")
	}
	return turnFailure(withoutNoise(stderr))
}

// withoutNoise drops from stderr the log lines and codes around its real message, and any
// excerpt of a config file, which may hold a key.
func withoutNoise(stderr string) string {
	noise := regexp.MustCompile(`(?m)^(\d{4}-\d\d-\d\dT\S+ +[A-Z]+ |WARNING: proceeding|\s*\d* *\|).*$|` +
		`^Error: (thread/\w+: thread/\w+ failed: )?| \(code -\d+\)$`)
	return cmp.Or(strings.TrimSpace(noise.ReplaceAllString(stderr, "")), stderr)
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
