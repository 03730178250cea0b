package render

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// Review renders a review as Markdown for an assistant, which needs Codex's words and code exactly.
func Review(r schema.ReviewResponse) string {
	d := document{fmt.Sprintf("**Verdict: %s**", r.Verdict), r.Response}
	d.addFindings(r, verbatim)
	if r.Patch != "" {
		d.add("## Patch, checked and not applied\n\nIt holds every replacement, for `git apply` in %s.\n\n%s",
			code(r.Cwd), fence("diff", r.Patch))
	}
	d.addCoverage(r, r.Coverage.Files, verbatim)
	if r.ReviewID != "" {
		d.add("To review again after a fix, pass this reviewId as `previous`: %s", r.ReviewID)
	}
	return frame(r.AskResponse, d)
}

// Findings renders only the findings of a review, as [Review] does.
func Findings(r schema.ReviewResponse) string {
	var d document
	d.addFindings(r, verbatim)
	return d.String()
}

// Markdown renders a review for a job summary or a comment, where nothing that Codex or the change wrote may take
// effect.
func Markdown(r schema.ReviewResponse) string {
	var d document
	d.add("# Codex review: %s\n\n%s.", code(string(r.Verdict)), tally(r))
	for _, warning := range r.Warnings {
		d.add("**Warning:** %s", escapeMarkdown(warning))
	}
	d = append(d, escapeMarkdown(r.Response))
	d.addFindings(r, escapeMarkdown)
	d.addCoverage(r, nil, escapeMarkdown)
	return Log(d.String()) + "\n"
}

func verbatim(text string) string { return text }

// addFindings adds the findings that stand and those that are resolved. All prose goes through escape.
func (d *document) addFindings(r schema.ReviewResponse, escape func(string) string) {
	for _, f := range findings(r) {
		where := code(span(f.Finding))
		if f.unverified {
			where = fmt.Sprintf("**Unverified**, claimed at %s: %s", where, escape(f.reason))
		}
		d.add("## [%s] %s\n\n%s%s", f.Severity, escape(oneLine(f.Title)), where, f.remarks())
		*d = append(*d, quotedCode(f), escape(f.Explanation))
		if f.Suggestion != "" {
			d.add("Suggestion: %s", escape(f.Suggestion))
		}
	}
	var resolved []string
	for _, f := range r.Resolved {
		title := escape(oneLine(f.Title))
		resolved = append(resolved, fmt.Sprintf("- %s: %s (%s), at %s", f.Status, title, f.Severity, code(span(f))))
	}
	if len(resolved) > 0 {
		d.add("## Resolved\n\n%s", strings.Join(resolved, "\n"))
	}
}

// quotedCode returns a finding's quote as a code block, which is a diff if the finding has a replacement.
func quotedCode(f finding) string {
	added, ok := f.replacementLines()
	if !ok {
		return fence("", f.Quote)
	}
	var diff strings.Builder
	for _, line := range splitLines(f.Quote) {
		diff.WriteString("-" + line + "\n")
	}
	for _, line := range added {
		diff.WriteString("+" + line + "\n")
	}
	return fence("diff", diff.String())
}

// addCoverage adds the target, the given reviewed files, and all the skipped ones.
func (d *document) addCoverage(r schema.ReviewResponse, reviewed []string, escape func(string) string) {
	c := r.Coverage
	var items []string
	if c.Target != "" {
		items = append(items, "- Target: "+escape(oneLine(c.Target)))
	}
	if c.Head != "" {
		items = append(items, fmt.Sprintf("- Base `%.12s`, head `%.12s`", cmp.Or(c.Base, "none"), c.Head))
	}
	for _, file := range reviewed {
		items = append(items, "- Reviewed "+code(file))
	}
	for _, s := range c.Skipped {
		items = append(items, fmt.Sprintf("- Skipped %s: %s", code(s.File), escape(oneLine(s.Reason))))
	}
	if len(items) > 0 {
		d.add("## Coverage\n\n%s", strings.Join(items, "\n"))
	}
}
