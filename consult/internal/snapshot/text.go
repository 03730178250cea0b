package snapshot

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Text is a file's content as characters.
type Text struct {
	// Body is valid UTF-8 with no byte order mark, and with LF for each line ending.
	Body string
	// Garbled means that some bytes are not valid in the file's encoding, and show as U+FFFD.
	Garbled bool
}

// Text decodes the file as its byte order mark or its declared encoding says,
// else as UTF-8. No encoding is guessed. CRLF ends a line, and so does CR in a
// file that has no LF.
func (f File) Text() Text {
	// Git's names differ from the web's in small ways, as in UTF-16LE-BOM and SHIFT-JIS.
	name := strings.NewReplacer("-bom", "", "shift-jis", "shift_jis", "cp932", "shift_jis", "cp936", "gbk",
		"cp949", "euc-kr", "cp950", "big5", "latin-1", "latin1").Replace(strings.ToLower(f.Encoding))
	declared, err := htmlindex.Get(name)
	if err != nil {
		declared = encoding.Nop
	}
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(declared.NewDecoder()), f.Data) // no decoder fails
	body := strings.ReplaceAll(strings.ToValidUTF8(string(decoded), "\uFFFD"), "\r\n", "\n")
	if !strings.Contains(body, "\n") {
		body = strings.ReplaceAll(body, "\r", "\n")
	}
	garbled := strings.ContainsRune(body, utf8.RuneError) && !(utf8.Valid(f.Data) && bytes.Contains(f.Data, []byte("\uFFFD")))
	return Text{Body: body, Garbled: garbled}
}

// Binary reports whether the text holds a NUL, as no text does.
func (t Text) Binary() bool { return strings.IndexByte(t.Body, 0) >= 0 }

// Lines returns the lines, without their endings.
func (t Text) Lines() []string {
	if t.Body == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(t.Body, "\n"), "\n")
}
