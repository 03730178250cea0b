package render

import (
	"cmp"
	"fmt"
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
	for _, f := range r.Findings {
		b.WriteString(t.claim(f.Claim, t.paint(cyan, span(f))+t.paint(dim, aside(f)), f.Line))
	}
	for _, f := range r.Unverified {
		where := t.paint(yellow, "unverified") + t.paint(dim, fmt.Sprintf(" %s: %s", place(f.File, f.Line), oneLine(f.Reason)))
		b.WriteString(t.claim(f.Claim, where, 0))
	}
	b.WriteString("\n")
	for _, s := range r.Coverage.Skipped {
		b.WriteString(t.paint(dim, fmt.Sprintf("skipped %s: %s", place(s.File, 0), s.Reason)) + "\n")
	}
	style := map[schema.Verdict]string{schema.Approve: green, schema.NeedsAttention: red, schema.Incomplete: yellow}[r.Verdict]
	fmt.Fprintf(&b, "%s: %s, %d unverified, %s reviewed, %d skipped\n", t.paint(cmp.Or(style, bold), string(r.Verdict)),
		count(len(r.Findings), "finding"), len(r.Unverified), count(len(r.Coverage.Files), "file"), len(r.Coverage.Skipped))
	return b.String()
}

// claim numbers the quote's lines from line, unless that is 0.
func (t Terminal) claim(c schema.Claim, where string, line int) string {
	var b strings.Builder
	style := map[schema.Severity]string{schema.Critical: red, schema.High: red, schema.Medium: yellow, schema.Low: cyan}[c.Severity]
	fmt.Fprintf(&b, "\n%s %s\n  %s\n", t.paint(style, strings.ToUpper(string(c.Severity))), t.paint(bold, oneLine(c.Title)), where)
	for text := range strings.Lines(Safe(c.Quote)) {
		gutter := "       |"
		if line > 0 {
			gutter = fmt.Sprintf("%6d |", line)
			line++
		}
		fmt.Fprintf(&b, "%s %s\n", t.paint(dim, gutter), strings.TrimSuffix(text, "\n"))
	}
	b.WriteString(t.prose("  ", c.Explanation))
	if c.Suggestion != "" {
		b.WriteString(t.prose("  ", "Fix: "+c.Suggestion))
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

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
