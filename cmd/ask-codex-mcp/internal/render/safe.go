package render

import (
	"fmt"
	"strings"
	"unicode"
)

// Safe spells out the characters with which text could command a terminal or
// reorder what it shows. Line feeds and tabs stay, and CRLF becomes LF.
func Safe(text string) string { return escapeControls(strings.ReplaceAll(text, "\r\n", "\n")) }

func escapeControls(text string) string {
	var b strings.Builder
	b.Grow(len(text))
	for _, r := range text {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.Is(unicode.Bidi_Control, r)) {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}
