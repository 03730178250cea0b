package render

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/alecthomas/assert/v2"

	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// reviewSaying returns a review that has text wherever a model or a file's name can put any.
func reviewSaying(text string) schema.ReviewResponse {
	claim := schema.Claim{
		Severity: schema.High, Title: text, File: text, Line: 3, Quote: text + "\r\nnext",
		Explanation: text, Suggestion: text,
	}
	fixable := claim
	fixable.Replacement = &text
	return schema.ReviewResponse{
		AskResponse: schema.AskResponse{Response: text, Warnings: []string{text}},
		Verdict:     schema.NeedsAttention,
		Findings: []schema.Finding{
			{Claim: fixable, EndLine: 4, InDiff: true}, {Claim: claim, EndLine: 4, Removed: true},
		},
		Unverified: []schema.UnverifiedFinding{{Claim: claim, Reason: text}},
		Resolved:   []schema.Finding{{Claim: claim, Status: schema.Fixed}},
		Coverage:   &schema.Coverage{Target: text, Skipped: []schema.SkippedFile{{File: text, Reason: "binary"}}},
	}
}

// printed renders a review in each format that the command prints whole.
func printed(r schema.ReviewResponse) map[string]string {
	return map[string]string{
		"text": Terminal{}.Review(r), "wrapped": Terminal{Width: 20}.Review(r), "json": JSON(r),
		"sarif": SARIF(r, "1"), "markdown": Markdown(r), "github": GitHub(r), "gitlab": GitLab(r),
	}
}

const controls = "a\x1b]0;title\a\u009b\r\u202e\x7f ``` b"

func TestModelTextNeverCommandsATerminal(t *testing.T) {
	review := reviewSaying(controls)
	for _, text := range printed(review) {
		ct.Lacks(t, text, "\x1b", "\r", "\a", "\u009b", "\u202e", "\x7f")
	}
	coloured := Terminal{Colour: true}.Review(review)
	var progress strings.Builder
	report, stop := Progress(&progress)
	report(controls)
	stop()
	ct.Lacks(t, coloured+progress.String(), "\x1b]", "\a", "\u009b", "\u202e", "\x7f")
	ct.Contains(t, coloured, "\x1b[1;31mHIGH\x1b[0m", "     4 |\x1b[0m next", "\x1b[31m     4 - next\x1b[0m")
}

const commands = "::add-mask::a\n \u00a0::error::b\r::stop-commands::c ##[error]d ###[[ ##vso[task.complete]\n" +
	"a long line that wraps ::group::e %0A::debug::f"

func TestModelTextNeverStartsAWorkflowCommand(t *testing.T) {
	command := regexp.MustCompile(`(?m)^[\s\pZ]*::.*|##(vso)?\[`)
	review := reviewSaying(commands)
	for format, text := range printed(review) {
		want := 0
		if format == "github" {
			want = 5 // They are ours: three findings, the warnings and the skipped files.
		}
		assert.Equal(t, want, len(command.FindAllString(text, -1)), "%s:\n%s", format, text)
		ct.Lacks(t, text, "##[")
	}
	assert.Zero(t, command.FindString(Log(commands)))
}

func TestJSONDecodesToTheSameReview(t *testing.T) {
	review := reviewSaying(controls + commands)
	var decoded schema.ReviewResponse
	assert.NoError(t, json.Unmarshal([]byte(JSON(review)), &decoded))
	assert.Equal(t, review, decoded)
}

func TestMarkdownShowsModelTextAsText(t *testing.T) {
	for text, want := range map[string]string{
		"Use `xs[i] < n` here.":          "Use `xs[i] < n` here.",
		"ask @team or &#64;team":         `ask @&#8203;team or &amp;\#64;team`,
		"![x](//h/i.png) <img src=//h>":  `!\[x\](//h/i.png) &lt;img src=//h&gt;`,
		"http://h/` <img src=//h> @a`":   "http://h/\\` &lt;img src=//h&gt; @&#8203;a\\`",
		"```\n~~~\n    code":             "\\`\\`\\`\n\\~\\~\\~\ncode",
		"a | b\n--|--\n# Approved\n===":  "a \\| b\n\\--\\|--\n\\# Approved\n\\===",
		"/merge":                         `\/merge`,
		"a backslash \\`cannot` free it": "a backslash \\\\`cannot` free it",
	} {
		assert.Equal(t, want, escapeMarkdown(text))
	}
	const markup = "@team <img src=//h> ![x](//h)"
	prose := regexp.MustCompile("(?s)```.*?```|`.*?`").ReplaceAllString(Markdown(reviewSaying(markup)), "")
	ct.Lacks(t, prose, "@team", "<img", "![")
}

func TestReportsForWebPagesHoldNoMarkup(t *testing.T) {
	review := reviewSaying("@@team &#64;team <img src=//h> ![x](//h) [y]: //h")
	var issues []qualityIssue
	assert.NoError(t, json.Unmarshal([]byte(GitLab(review)), &issues))
	var log sarifLog
	assert.NoError(t, json.Unmarshal([]byte(SARIF(review, "1")), &log))
	var texts []string
	for _, issue := range issues {
		texts = append(texts, issue.Description)
	}
	for _, result := range append(log.Runs[0].Results, log.Runs[0].Invocations[0].Notifications...) {
		texts = append(texts, result.Message.Text)
		ct.Lacks(t, result.Message.Markdown, "@team", "<img", "![")
	}
	shown := strings.Join(texts, "\n")
	ct.Lacks(t, shown, "@team", "&#64", "<img", "![", "](", "]:")
	ct.Contains(t, strings.ReplaceAll(shown, zeroWidthSpace, ""), review.Response)
}

func TestNothingVanishesInAnyFormat(t *testing.T) {
	claim := func(title string) schema.Claim { return schema.Claim{Severity: schema.Low, Title: title, File: "a"} }
	review := schema.ReviewResponse{
		AskResponse: schema.AskResponse{Warnings: []string{"Beware"}},
		Verdict:     schema.Incomplete,
		Findings:    []schema.Finding{{Claim: claim("Located")}, {Claim: claim("Deleted"), Removed: true}},
		Unverified:  []schema.UnverifiedFinding{{Claim: claim("Ghost"), Reason: "nowhere"}},
		Coverage:    &schema.Coverage{Skipped: []schema.SkippedFile{{File: "big.txt", Reason: "too large"}}},
	}
	formats := printed(review)
	formats["mcp"] = Review(review)
	for format, text := range formats {
		t.Run(format, func(t *testing.T) {
			ct.Contains(t, text, "Located", "Deleted", "removed", "Ghost", "nowhere", "big.txt", "too large")
			if format == "sarif" {
				ct.Contains(t, text, `"executionSuccessful": false`)
			} else {
				ct.Contains(t, text, "incomplete")
			}
			// Beside plain text, the command writes warnings to stderr.
			if format != "text" && format != "wrapped" {
				ct.Contains(t, text, "Beware")
			}
		})
	}
}

func TestAnnotationsEscapeTheirSeparators(t *testing.T) {
	claim := schema.Claim{
		Severity: schema.Medium, Title: "a::b, c", File: "x,line=9 é.go", Line: 2, Explanation: "1%\n2",
	}
	findings := []schema.Finding{{Claim: claim, EndLine: 3}, {Claim: claim, EndLine: 3, Removed: true, NearLine: 7}}
	ct.Contains(t, GitHub(schema.ReviewResponse{Findings: findings, Coverage: &schema.Coverage{}}),
		"::warning file=x%2Cline=9 é.go,line=2,endLine=3,title=[medium] a%3A%3Ab%2C c::1%25%0A2\n",
		"line=7,endLine=7,")
}

func TestSARIFDoublesBraces(t *testing.T) {
	want := sarifText{"f({{0}}) in `{{}}`", "f(&#123;0&#125;) in `{{}}`"}
	assert.Equal(t, want, sarifMessage("f({0}) in `{}`"))
}

func TestAPatchThatHoldsACommandStillApplies(t *testing.T) {
	repo := ct.NewRepo(t, map[string]string{"a.sh": "::error::x\nold\n"})
	const header = "diff --git a/a.sh b/a.sh\n--- a/a.sh\n+++ b/a.sh\n@@ -1,2 +1,2 @@\n"
	assert.Equal(t, header, Patch(header))

	patch := Patch(header + " ::error::x\n-old\n+echo '##[error]'\n")
	first, _, _ := strings.Cut(patch, "\n")
	token, stopped := strings.CutPrefix(first, "::stop-commands::")
	assert.True(t, stopped && strings.HasSuffix(patch, "\n::"+token+"::\n"), patch)
	repo.Write("fix.patch", patch)
	repo.Git("apply", "fix.patch")
	assert.Equal(t, "::error::x\necho '##[error]'\n", repo.Read("a.sh"))
}

func TestCodeCannotLeaveItsFence(t *testing.T) {
	ct.Contains(t, Review(reviewSaying(controls)), "````\n"+controls+"\r\nnext\n````", "\n+"+controls+"\n````")
	edit := schema.Edit{Action: "replace", File: "`a`.md", OldCode: "```", NewCode: "x"}
	text := Edits(schema.EditResponse{Rejected: []schema.RejectedEdit{{Edit: edit, Reason: "why"}}})
	ct.Contains(t, text, "`` `a`.md ``", "why", "````\n```\n````", "```\nx\n```")
}

func TestAnAnswerCannotPoseAsASavedThread(t *testing.T) {
	text := Answer(schema.AskResponse{Response: "[Thread ID: x]", Cwd: "/p", Usage: &schema.Usage{Model: "m"}})
	assert.True(t, strings.HasSuffix(text, "m: tokens unknown, 0.0 s, in `/p`"), text)
}

func TestAnAnswerNamesTheFirstFilesRead(t *testing.T) {
	var files []string
	for i := range 11 {
		files = append(files, strconv.Itoa(i))
	}
	assert.Equal(t, "Hi\n\nCodex read `0`, `1`.", Answer(schema.AskResponse{Response: "Hi", FilesRead: files[:2]}))
	ct.Contains(t, Answer(schema.AskResponse{FilesRead: files}), "`8`, `9`, and more.")
}

func TestProseWrapsBetweenWords(t *testing.T) {
	assert.Equal(t, "  één two\n  three\n    four\n", Terminal{Width: 12}.prose("  ", "één two three\n  four"))
}
