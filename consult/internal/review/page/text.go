package page

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// QuoteName quotes a file's name if it could be misread in a line of other text.
func QuoteName(name string) string {
	if quoted := strconv.Quote(name); len(quoted) != len(name)+2 || strings.Contains(name, " ") {
		return quoted
	}
	return name
}

// Clip shortens a valid UTF-8 text to about limit bytes, and marks where it did.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + clipMark
}

// hidden reports whether r could break a line, or change how one reads, unseen.
func hidden(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' && r != '\t' && r != '\n' || r == 0x7F
	}
	return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control)
}

// Visible spells out the hidden characters of a text. It leaves LF as it is.
func Visible(text string) string {
	if !strings.ContainsFunc(text, hidden) {
		return text
	}
	var b strings.Builder
	for _, r := range text {
		if hidden(r) {
			fmt.Fprintf(&b, "<%U>", r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// Quoted returns a text with "> " before each line, so that none can pass for a part of the request around it.
func Quoted(text string) string { return "> " + strings.ReplaceAll(Visible(text), "\n", "\n> ") + "\n" }
