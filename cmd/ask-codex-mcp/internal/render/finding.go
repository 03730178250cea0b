package render

import (
	"fmt"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// finding is a located or an unverified finding. Every format goes through [findings], so none can forget a kind.
type finding struct {
	schema.Finding
	unverified bool
	// reason says why an unverified finding could not be located.
	reason string
}

// findings lists the findings that stand: first the located ones, then the unverified.
func findings(r schema.ReviewResponse) []finding {
	var all []finding
	for _, f := range r.Findings {
		all = append(all, finding{Finding: f})
	}
	for _, f := range r.Unverified {
		all = append(all, finding{schema.Finding{Claim: f.Claim, ID: f.ID, Status: f.Status}, true, oneLine(f.Reason)})
	}
	return all
}

// span names a finding's file and lines.
func span(f schema.Finding) string {
	if f.EndLine > f.Line {
		return fmt.Sprintf("%s-%d", place(f.File, f.Line), f.EndLine)
	}
	return place(f.File, f.Line)
}

// lines returns the lines of the reviewed version on which to show a finding. Removed code gets the nearest.
func (f finding) lines() (start, end int) {
	if f.Removed {
		return max(f.NearLine, 1), max(f.NearLine, 1)
	}
	return max(f.Line, 1), max(f.Line, f.EndLine, 1)
}

// remarks returns what follows a finding's place: its status, and whether it is on a line that the change adds.
func (f finding) remarks() string {
	var remarks []string
	switch f.Status {
	case schema.New:
		remarks = append(remarks, "new")
	case schema.Open:
		remarks = append(remarks, "still open")
	}
	switch {
	case f.Removed:
		remarks = append(remarks, "removed code, at its old line")
	case !f.InDiff && !f.unverified:
		remarks = append(remarks, "not a changed line")
	}
	if len(remarks) == 0 {
		return ""
	}
	return " (" + strings.Join(remarks, "; ") + ")"
}

// details returns all but a finding's title as plain text, for a format that shows it beside the code. It leaves
// out the status, since a forge would post a changed message as a new comment.
func (f finding) details() string {
	d := document{f.Explanation}
	if f.Suggestion != "" {
		d.add("Suggestion: %s", f.Suggestion)
	}
	switch {
	case f.unverified:
		d.add("Unverified, claimed at %s: %s", span(f.Finding), f.reason)
	case f.Removed:
		d.add("This is about code that was removed from line %d:\n%s", f.Line, f.Quote)
	}
	return d.String()
}

// replacementLines returns the lines that a finding's replacement puts in, and whether it has one.
func (f finding) replacementLines() (_ []string, ok bool) {
	if f.Replacement == nil {
		return nil, false
	}
	return splitLines(*f.Replacement), true
}

// splitLines returns the lines of a text, without their endings.
func splitLines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		lines = append(lines, strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"))
	}
	return lines
}

const incompleteNotice = "The review is incomplete: a part of the change was not reviewed."

// skippedList names each skipped file with its reason, one a line.
func skippedList(r schema.ReviewResponse) string {
	var lines []string
	for _, s := range r.Coverage.Skipped {
		lines = append(lines, fmt.Sprintf("%s: %s", place(s.File, 0), oneLine(s.Reason)))
	}
	return strings.Join(lines, "\n")
}

// tally counts what a review found and covered.
func tally(r schema.ReviewResponse) string {
	resolved, unchanged := "", ""
	if len(r.Resolved) > 0 {
		resolved = fmt.Sprintf(", %d resolved", len(r.Resolved))
	}
	if r.Coverage.Unchanged > 0 {
		unchanged = fmt.Sprintf(" (%d unchanged)", r.Coverage.Unchanged)
	}
	return fmt.Sprintf("%s, %d unverified%s, %s reviewed%s, %d skipped", count(len(r.Findings), "finding"),
		len(r.Unverified), resolved, count(len(r.Coverage.Files), "file"), unchanged, len(r.Coverage.Skipped))
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func ruleID(severity schema.Severity) string { return "codex/" + string(severity) }
