package edits

import (
	"slices"
	"sort"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/access"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/diff"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/match"
)

const byteOrderMark = "\ufeff"

// span is a range of bytes.
type span struct{ start, end int }

// overlaps reports whether any of the spans, which are in order, shares a byte with a range.
func overlaps(spans []span, start, end int) bool {
	i := sort.Search(len(spans), func(i int) bool { return spans[i].end > start })
	return start < end && i < len(spans) && spans[i].start < end
}

// source is a text file both as it is and as the model saw it, and translates between the two.
type source struct {
	name    string
	raw     string
	mark    string      // raw's byte order mark, if any
	newline string      // the last byte of each line of raw: LF, or CR in a file that has only those
	view    *match.Text // raw without the mark, every line ending in LF, even the last
	crlf    []int       // the LFs of view that are CRLF in raw

	policy        *access.Policy
	keys          []span // the lines of raw in which the policy masks a key
	nothingMasked bool   // the model saw no mask, here or elsewhere

	changed bool        // the file may differ from what the model saw
	sent    *match.Text // what the model saw of a changed file, if that is known
}

func newSource(raw string) *source {
	s := &source{raw: raw, newline: "\n"}
	if strings.HasPrefix(raw, byteOrderMark) {
		s.mark = byteOrderMark
	}
	if !strings.Contains(raw, "\n") && strings.Contains(raw, "\r") {
		s.newline = "\r"
	}
	var view strings.Builder
	view.Grow(len(raw) + 1)
	for line := range strings.Lines(strings.ReplaceAll(raw[len(s.mark):], s.newline, "\n")) {
		text, crlf := strings.CutSuffix(line, "\r\n")
		view.WriteString(strings.TrimSuffix(text, "\n"))
		if crlf {
			s.crlf = append(s.crlf, view.Len())
		}
		view.WriteByte('\n')
	}
	s.view = match.New(view.String())
	return s
}

// keyLines returns the lines of a version of the file in which the policy masks a key.
func (s *source) keyLines(text string) (lines []span) {
	text = strings.ReplaceAll(text, s.newline, "\n")
	masked := s.policy.Mask(text)
	if masked == text {
		return nil
	}
	shown, offset := splitLines(masked), 0
	for i, line := range splitLines(text) {
		if i >= len(shown) || line != shown[i] {
			lines = append(lines, span{offset, offset + len(line)})
		}
		offset += len(line)
	}
	return lines
}

func (s *source) empty() bool { return s.view.String() == "" }

func (s *source) hasFinalNewline() bool { return strings.HasSuffix(s.raw, s.newline) }

// line returns a line of the view, counted from 1.
func (s *source) line(n int) string {
	return s.view.String()[s.view.LineStart(n):s.view.LineStart(n+1)]
}

// asSeen puts code in the view's terms, since the model may also have read the file's own bytes.
func (s *source) asSeen(code string) string { return s.toLF(strings.TrimPrefix(code, s.mark)) }

func (s *source) toLF(code string) string {
	return strings.ReplaceAll(strings.ReplaceAll(code, "\r\n", "\n"), s.newline, "\n")
}

// rawOffset translates an offset in the view. It never splits a CRLF.
func (s *source) rawOffset(offset int) int {
	returns, _ := slices.BinarySearch(s.crlf, offset)
	return min(len(s.mark)+offset+returns, len(s.raw))
}

// ending returns the ending of a line, counted from 1, or the file's last ending if the line has none.
func (s *source) ending(line int) string {
	ended := s.view.LineAt(len(s.view.String()))
	if !s.hasFinalNewline() {
		ended--
	}
	if _, crlf := slices.BinarySearch(s.crlf, s.view.LineStart(min(line, ended)+1)-1); crlf {
		return "\r\n"
	}
	return s.newline
}

// withEndings gives the file's line endings to code, LF text that replaces a
// span of the view. A line that stays keeps its own, and a new one takes that of
// the line in whose place it stands.
func (s *source) withEndings(old span, code string) string {
	if len(s.crlf) == 0 {
		return strings.ReplaceAll(code, "\n", s.newline)
	}
	before, after := splitLines(s.view.String()[old.start:old.end]), splitLines(code)
	first, next := s.view.LineAt(old.start), 0
	var out strings.Builder
	// write copies after[next:until], which stands in the place of before[from:to].
	write := func(until, from, to int) {
		for i, line := range after[next:until] {
			text, ended := strings.CutSuffix(line, "\n")
			out.WriteString(text)
			if ended {
				out.WriteString(s.ending(first + max(0, min(from+i, to-1))))
			}
		}
		next = until
	}
	kept := 0
	for _, d := range diff.Lines(before, after) {
		write(d.Added.Start, kept, d.Removed.Start)
		write(d.Added.End, d.Removed.Start, d.Removed.End)
		kept = d.Removed.End
	}
	write(len(after), kept, len(before))
	return out.String()
}

// withFinalNewline makes text end as the file does, with a newline or without.
// Text is left as it is if the file was empty, or has become so.
func (s *source) withFinalNewline(text string) string {
	switch {
	case s.empty(), text == "", text == s.mark:
	case !s.hasFinalNewline():
		for strings.HasSuffix(text, s.newline) {
			text = strings.TrimSuffix(text[:len(text)-1], "\r")
		}
	case !strings.HasSuffix(text, s.newline):
		text += s.ending(len(s.raw))
	}
	return text
}

// splitLines returns the lines of text, each with its ending.
func splitLines(text string) []string {
	return slices.AppendSeq(make([]string, 0, strings.Count(text, "\n")+1), strings.Lines(text))
}
