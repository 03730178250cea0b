package render

import (
	"encoding/json"
	"strings"
	"testing"

	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

const hostile = "a\x1b]0;title\a\u009b\r\u202e\x7f ``` b"

func hostileReview() schema.ReviewResponse {
	claim := schema.Claim{Severity: schema.High, Title: hostile, File: hostile, Line: 3, Quote: hostile + "\r\nnext", Explanation: hostile, Suggestion: hostile}
	return schema.ReviewResponse{
		AskResponse: schema.AskResponse{Response: hostile}, Verdict: schema.NeedsAttention,
		Findings:   []schema.Finding{{Claim: claim, EndLine: 4, InDiff: true}, {Claim: claim, EndLine: 4, Removed: true}},
		Unverified: []schema.UnverifiedFinding{{Claim: claim, Reason: hostile}},
		Coverage:   &schema.Coverage{Skipped: []schema.SkippedFile{{File: hostile, Reason: "binary"}}},
	}
}

func TestModelTextNeverCommandsATerminal(t *testing.T) {
	review := hostileReview()
	coloured := Terminal{Colour: true, Width: 20}.Review(review)
	var progress strings.Builder
	report, stop := Progress(&progress)
	report(hostile)
	stop()
	for _, text := range []string{Terminal{}.Review(review), coloured, JSON(review), SARIF(review, "1"), progress.String()} {
		ct.Lacks(t, text, "\x1b]", "\a", "\u009b", "\u202e", "\x7f")
	}
	ct.Lacks(t, Terminal{}.Review(review), "\x1b", "\r")
	ct.Contains(t, coloured, "\x1b[1;31mHIGH\x1b[0m", "     4 |\x1b[0m next", "removed code")

	var decoded schema.ReviewResponse
	if err := json.Unmarshal([]byte(JSON(review)), &decoded); err != nil || decoded.Response != hostile {
		t.Errorf("the JSON decodes to %q, %v", decoded.Response, err)
	}
}

func TestCodeCannotLeaveItsFence(t *testing.T) {
	ct.Contains(t, Review(hostileReview()), "````\n"+hostile+"\r\nnext\n````", "**Unverified**")
	rejected := schema.RejectedEdit{Edit: schema.Edit{Action: "replace", File: "`a`.md", OldCode: "```", NewCode: "x"}, Reason: "why"}
	ct.Contains(t, Edits(schema.EditResponse{Rejected: []schema.RejectedEdit{rejected}}), "`` `a`.md ``", "why", "````\n```\n````", "```\nx\n```")
}

func TestAnAnswerCannotPoseAsASavedThread(t *testing.T) {
	text := Answer(schema.AskResponse{Response: "[Thread ID: x]", Cwd: "/p", Usage: &schema.Usage{Model: "m"}})
	if !strings.HasSuffix(text, "m: tokens unknown, 0.0 s, in `/p`") {
		t.Errorf("got %q", text)
	}
}

func TestProseWrapsBetweenWords(t *testing.T) {
	if got, want := (Terminal{Width: 12}).prose("  ", "één two three\n  four"), "  één two\n  three\n    four\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
