// Package render writes results for their readers: Markdown for an assistant,
// text for a terminal, and JSON and SARIF for programs.
package render

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// document is Markdown, a block at a time.
type document []string

func (d *document) add(format string, args ...any) { *d = append(*d, fmt.Sprintf(format, args...)) }

func (d document) String() string { return strings.Join(d, "\n\n") }

// Answer renders a response as Markdown that is complete by itself.
func Answer(r schema.AskResponse) string { return frame(r, document{r.Response}) }

// frame puts the warnings before a body and the call's facts after it, so the
// model's text is never what the result ends with.
func frame(r schema.AskResponse, body document) string {
	var d document
	for _, warning := range r.Warnings {
		d.add("**Warning:** %s", warning)
	}
	d = append(d, body...)
	if r.Usage != nil {
		d.add("---\n%s, in %s", Spent(*r.Usage), code(r.Cwd))
	}
	if r.SessionID != "" {
		d.add("[Thread ID: %s]", r.SessionID)
	}
	return d.String()
}

// Spent says on one line who answered and what that took.
func Spent(u schema.Usage) string {
	tokens := "tokens unknown"
	if u.InputTokens != nil {
		tokens = fmt.Sprintf("%d tokens in (%d cached), %d out (%d thinking)", *u.InputTokens, *u.CachedTokens, *u.OutputTokens, *u.ThinkingTokens)
	}
	return fmt.Sprintf("%s: %s, %.1f s", u.Model, tokens, float64(u.DurationMs)/1000)
}

// Edits renders checked edits as Markdown.
func Edits(r schema.EditResponse) string {
	d := document{r.Response}
	if len(r.Edits) == 0 {
		d.add("Codex proposes no edits.")
	} else {
		list := make([]string, len(r.Edits))
		for i, e := range r.Edits {
			list[i] = fmt.Sprintf("%d. %s %s: %s", i+1, e.Action, code(place(e.File, e.StartLine)), oneLine(e.Description))
		}
		d = append(d, "## Edits, checked and not applied", strings.Join(list, "\n"), fence("diff", r.Patch))
	}
	for _, e := range r.Rejected {
		d.add("## Rejected: %s %s\n\n%s\n\nIts purpose: %s", oneLine(string(e.Action)), code(place(e.File, e.StartLine)), e.Reason, oneLine(e.Description))
		if e.OldCode != "" {
			d.add("Old code:\n%s", fence("", e.OldCode))
		}
		if e.NewCode != "" {
			d.add("New code:\n%s", fence("", e.NewCode))
		}
	}
	return frame(r.AskResponse, d)
}

// Review renders a checked review as Markdown.
func Review(r schema.ReviewResponse) string {
	d := document{fmt.Sprintf("**Verdict: %s**", r.Verdict), r.Response}
	claim := func(c schema.Claim, where string) {
		d.add("## [%s] %s\n\n%s\n\n%s\n\n%s", c.Severity, oneLine(c.Title), where, fence("", c.Quote), c.Explanation)
		if c.Suggestion != "" {
			d.add("Suggestion: %s", c.Suggestion)
		}
	}
	for _, f := range r.Findings {
		claim(f.Claim, code(span(f))+aside(f))
	}
	for _, f := range r.Unverified {
		claim(f.Claim, fmt.Sprintf("**Unverified**, claimed at %s: %s", code(place(f.File, f.Line)), f.Reason))
	}
	var coverage []string
	for _, file := range r.Coverage.Files {
		coverage = append(coverage, "- Reviewed "+code(file))
	}
	for _, s := range r.Coverage.Skipped {
		coverage = append(coverage, fmt.Sprintf("- Skipped %s: %s", code(s.File), s.Reason))
	}
	if len(coverage) > 0 {
		d.add("## Coverage%s\n\n%s", revisions(*r.Coverage), strings.Join(coverage, "\n"))
	}
	return frame(r.AskResponse, d)
}

func revisions(c schema.Coverage) string {
	if c.Head == "" {
		return ""
	}
	return fmt.Sprintf(" (base %.12s, head %.12s)", cmp.Or(c.Base, "none"), c.Head)
}

func place(file string, line int) string {
	if strings.ContainsFunc(file, unicode.IsControl) {
		file = strconv.Quote(file)
	}
	if line < 1 {
		return file
	}
	return fmt.Sprintf("%s:%d", file, line)
}

func span(f schema.Finding) string {
	if f.EndLine > f.Line {
		return fmt.Sprintf("%s-%d", place(f.File, f.Line), f.EndLine)
	}
	return place(f.File, f.Line)
}

// aside says when a finding is not on a line that the change adds.
func aside(f schema.Finding) string {
	switch {
	case f.Removed:
		return " (removed code, at its old line)"
	case !f.InDiff:
		return " (not a changed line)"
	}
	return ""
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// ticks returns at least n backticks, and more than any run of them in text.
func ticks(text string, n int) string {
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '`' }) {
		n = max(n, len(run)+1)
	}
	return strings.Repeat("`", n)
}

func code(text string) string {
	text = place(text, 0)
	if strings.Contains(text, "`") {
		text = " " + text + " "
	}
	return ticks(text, 1) + text + ticks(text, 1)
}

func fence(language, text string) string {
	marks := ticks(text, 3)
	return marks + language + "\n" + strings.TrimSuffix(text, "\n") + "\n" + marks
}
