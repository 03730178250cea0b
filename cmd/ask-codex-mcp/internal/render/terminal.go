package render

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// Terminal renders for a person. The zero value is plain and does not wrap.
type Terminal struct {
	Colour bool
	// Width is the column at which prose wraps.
	Width int
}

// The parameters of the escape sequences that set a style.
const (
	bold   = "1"
	dim    = "2"
	red    = "1;31"
	green  = "1;32"
	yellow = "1;33"
	cyan   = "36"

	deleted  = "31"
	inserted = "32"
)

var (
	verdictStyles = map[schema.Verdict]string{
		schema.Approve: green, schema.NeedsAttention: red, schema.Incomplete: yellow,
	}
	severityStyles = map[schema.Severity]string{
		schema.Critical: red, schema.High: red, schema.Medium: yellow, schema.Low: cyan,
	}
)

// paint makes text safe, and styles it.
func (t Terminal) paint(style, text string) string {
	if !t.Colour || text == "" {
		return Safe(text)
	}
	return "\x1b[" + style + "m" + Safe(text) + "\x1b[0m"
}

// Review renders the findings with their places and code, and ends with the verdict.
func (t Terminal) Review(r schema.ReviewResponse) string {
	var b strings.Builder
	b.WriteString(t.prose("", r.Response))
	for _, f := range findings(r) {
		b.WriteString(t.finding(f))
	}
	b.WriteString("\n")
	for _, f := range r.Resolved {
		status, title := t.paint(green, string(f.Status)), Safe(oneLine(f.Title))
		fmt.Fprintf(&b, "%s: %s %s\n", status, title, t.paint(dim, "("+span(f)+")"))
	}
	for _, line := range splitLines(skippedList(r)) {
		b.WriteString(t.paint(dim, "skipped "+line) + "\n")
	}
	if r.Coverage.Target != "" {
		b.WriteString(t.paint(dim, "target: "+oneLine(r.Coverage.Target)) + "\n")
	}
	fmt.Fprintf(&b, "%s: %s\n", t.paint(cmp.Or(verdictStyles[r.Verdict], bold), string(r.Verdict)), tally(r))
	return escapeCommands(b.String())
}

func (t Terminal) finding(f finding) string {
	where := t.paint(cyan, span(f.Finding))
	if f.unverified {
		where = t.paint(yellow, "unverified") + t.paint(dim, fmt.Sprintf(" %s: %s", span(f.Finding), f.reason))
	}
	severity := t.paint(severityStyles[f.Severity], strings.ToUpper(string(f.Severity)))
	title, remarks := t.paint(bold, oneLine(f.Title)), t.paint(dim, f.remarks())
	text := fmt.Sprintf("\n%s %s\n  %s%s\n", severity, title, where, remarks)
	text += t.code(f) + t.prose("  ", f.Explanation)
	if f.Suggestion != "" {
		text += t.prose("  ", "Fix: "+f.Suggestion)
	}
	return text
}

// code renders a finding's quote, as a small diff if it has a replacement. Only located lines have numbers.
func (t Terminal) code(f finding) string {
	var b strings.Builder
	added, replaced := f.replacementLines()
	for i, line := range splitLines(f.Quote) {
		number := ""
		if !f.unverified {
			number = strconv.Itoa(f.Line + i)
		}
		if replaced {
			fmt.Fprintln(&b, t.paint(deleted, fmt.Sprintf("%6s - %s", number, line)))
		} else {
			fmt.Fprintln(&b, t.paint(dim, fmt.Sprintf("%6s |", number)), Safe(line))
		}
	}
	for _, line := range added {
		fmt.Fprintln(&b, t.paint(inserted, "       + "+line))
	}
	return b.String()
}

// prose indents each line of text, and breaks a long one between words.
func (t Terminal) prose(indent, text string) string {
	var b strings.Builder
	for line := range strings.Lines(Safe(text)) {
		b.WriteString(indent)
		column := len(indent)
		for i, word := range strings.Split(strings.TrimSuffix(line, "\n"), " ") {
			width := utf8.RuneCountInString(word)
			if i > 0 && t.Width > 0 && column+1+width > t.Width {
				b.WriteString("\n" + indent)
				column = len(indent)
			} else if i > 0 {
				b.WriteByte(' ')
				column++
			}
			b.WriteString(word)
			column += width
		}
		b.WriteByte('\n')
	}
	return b.String()
}
