package snapshot

import (
	"bytes"
	"strings"
	"unicode/utf8"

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
	decoded := bytes.TrimPrefix(f.Data, []byte("\uFEFF"))
	valid := utf8.Valid(f.Data)
	if !valid || f.Encoding != "" {
		decoded, _, _ = transform.Bytes(unicode.BOMOverride(decoder(f.Encoding)), f.Data) // no decoder fails
		decoded = bytes.ToValidUTF8(decoded, []byte("\uFFFD"))
	}
	body := strings.ReplaceAll(string(decoded), "\r\n", "\n")
	if !strings.Contains(body, "\n") {
		body = strings.ReplaceAll(body, "\r", "\n")
	}
	garbled := strings.ContainsRune(body, utf8.RuneError) && (!valid || !bytes.ContainsRune(f.Data, utf8.RuneError))
	return Text{Body: body, Garbled: garbled}
}

// decoder decodes the encoding that git calls name. If there is none, it changes nothing.
func decoder(name string) transform.Transformer {
	// Git's names differ from the web's in small ways, as in UTF-16LE-BOM and SHIFT-JIS.
	name = strings.NewReplacer("-bom", "", "shift-jis", "shift_jis", "cp932", "shift_jis", "cp936", "gbk",
		"cp949", "euc-kr", "cp950", "big5", "latin-1", "latin1").Replace(strings.ToLower(name))
	declared, err := htmlindex.Get(name)
	if err != nil {
		return transform.Nop
	}
	return declared.NewDecoder()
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
