package change

import (
	"bytes"
	byteorder "encoding/binary"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

const bom = "\uFEFF"

var crlf = []byte("\r\n")

// text is one version of a file, decoded.
type text struct {
	// body is valid UTF-8 with no byte order mark, and LF for CRLF.
	body string
	// form describes what decoding took away, such as "UTF-8, CRLF".
	form string
}

const plainForm = "UTF-8, LF"

// decode reads data as UTF-16 if it is marked so, else as UTF-8 in which a
// stray byte is Latin-1.
func decode(data []byte) text {
	body, encoding := string(data), "UTF-8"
	if order := utf16Order(data); order != nil {
		units := make([]uint16, len(data)/2)
		for i := range units {
			units[i] = order.Uint16(data[2*i:])
		}
		body, encoding = string(utf16.Decode(units)), "UTF-16"
	} else if !utf8.Valid(data) {
		var b strings.Builder
		for len(data) > 0 {
			r, size := utf8.DecodeRune(data)
			if size == 1 {
				r = rune(data[0])
			}
			b.WriteRune(r)
			data = data[size:]
		}
		body, encoding = b.String(), "not UTF-8 (shown as Latin-1)"
	}
	body, marked := strings.CutPrefix(body, bom)
	if marked {
		encoding += " with BOM"
	}
	endings := "LF"
	if n := strings.Count(body, "\r\n"); n > 0 {
		endings = "CRLF"
		if n < strings.Count(body, "\n") {
			endings = "mixed LF and CRLF"
		}
		body = strings.ReplaceAll(body, "\r\n", "\n")
	}
	if body != "" && !strings.HasSuffix(body, "\n") {
		endings += ", no final newline"
	}
	return text{body: body, form: encoding + ", " + endings}
}

// utf16Order returns the byte order of data if it is UTF-16, else nil. The mark
// alone is not enough, or two bytes before a script would make it unreadable:
// its line breaks must be UTF-16 too.
func utf16Order(data []byte) byteorder.ByteOrder {
	marked := func(mark, newline string) bool {
		return len(data)%2 == 0 && bytes.HasPrefix(data, []byte(mark)) && bytes.Count(data, []byte{0})*8 > len(data) &&
			bytes.Count(data, []byte(newline))*10 >= bytes.Count(data, []byte("\n"))*9
	}
	switch {
	case marked("\xFF\xFE", "\n\x00"):
		return byteorder.LittleEndian
	case marked("\xFE\xFF", "\x00\n"):
		return byteorder.BigEndian
	}
	return nil
}

func (t text) lines() []string {
	if t.body == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(t.body, "\n"), "\n")
}

// hidden reports whether r could break a line, or change how one reads, unseen.
func hidden(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' && r != '\t' || r == 0x7F
	}
	return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control)
}

// visible spells out the hidden characters of a line.
func visible(line string) string {
	if !strings.ContainsFunc(line, hidden) {
		return line
	}
	var b strings.Builder
	for _, r := range line {
		if hidden(r) {
			fmt.Fprintf(&b, "<%U>", r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}
