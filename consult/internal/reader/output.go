package reader

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// maxOutputBytes limits a tool's lines. With the notes after them, they stay under the size at which Codex would
	// cut the middle out of a result.
	maxOutputBytes = 32_000
	// maxLineBytes limits one line of a file, a diff or a command's output.
	maxLineBytes = 2000
	// maxActivityBytes limits a line of progress.
	maxActivityBytes = 100
)

// output is a tool's result: lines up to a limit, and then notes about them.
type output struct {
	lines, notes strings.Builder
	// full is set by the first line that does not fit.
	full bool
}

// line adds a line, and reports whether there was room. The text is masked already, since a key that is clipped
// can no longer be recognised.
func (o *output) line(text string) bool {
	if short := start(text, maxLineBytes); len(short) < len(text) {
		text = fmt.Sprintf("%s [line clipped: %d more bytes]", short, len(text)-len(short))
	}
	if o.full = o.full || o.lines.Len()+len(text) >= maxOutputBytes; !o.full {
		o.lines.WriteString(text + "\n")
	}
	return !o.full
}

// note adds a remark in brackets after the last line.
func (o *output) note(format string, a ...any) {
	o.notes.WriteString("[" + fmt.Sprintf(format, a...) + "]\n")
}

func (o *output) String() string { return o.lines.String() + o.notes.String() }

// start returns at most the first limit bytes of text, in whole characters.
func start(text string, limit int) string {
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
