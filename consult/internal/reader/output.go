package reader

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// maxOutputBytes limits a tool's lines. With the notes after them, they stay under the 40,000 bytes past which
	// Codex cuts the middle out of a result.
	maxOutputBytes = 32_000
	// maxLineBytes limits one line of a file, a diff or a command's output.
	maxLineBytes = 2000
	// maxActivityBytes limits a line of progress.
	maxActivityBytes = 100
)

// output is a tool's result: lines up to a limit, and then notes about them.
type output struct {
	lines, notes strings.Builder
	// skip is how many lines to pass over first, and most, unless it is 0, how many to keep.
	skip, most int
	// count is the number of lines so far, kept or passed over.
	count int
	// full is set by the first line that does not fit.
	full bool
}

// line adds a line, and reports whether there was room. The text is masked already, since a key that is clipped
// can no longer be recognised.
func (o *output) line(text string) bool { return o.wholeLine(clip(text, maxLineBytes)) }

func (o *output) wholeLine(text string) bool {
	if o.count >= o.skip {
		text = strings.ToValidUTF8(text, "\uFFFD")
		o.full = o.full || o.lines.Len()+len(text) >= maxOutputBytes || o.most > 0 && o.count == o.skip+o.most
		if o.full {
			return false
		}
		o.lines.WriteString(text + "\n")
	}
	o.count++
	return true
}

func clip(text string, limit int) string {
	if short := prefix(text, limit); len(short) < len(text) {
		return fmt.Sprintf("%s [line clipped: %d more bytes]", short, len(text)-len(short))
	}
	return text
}

// note adds a remark in brackets after the last line, unless there are plenty already.
func (o *output) note(format string, a ...any) {
	if o.notes.Len() < maxLineBytes {
		o.notes.WriteString("[" + prefix(fmt.Sprintf(format, a...), maxLineBytes) + "]\n")
	}
}

func (o *output) String() string { return o.lines.String() + o.notes.String() }

// prefix returns at most the first limit bytes of text, in whole characters.
func prefix(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit]
}

// printable replaces what a terminal would act on, or not show, with spaces.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return ' '
	}, text)
}
