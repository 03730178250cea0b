package edits

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

const byteOrderMark = "\ufeff"

// source is a text file both as it is and as the model saw it, and translates
// between the two. Lines count from 0.
type source struct {
	raw    string
	mark   string          // raw's byte order mark, if any
	view   *finder         // raw without the mark, every line ending in LF, even the last
	starts []int           // where each line starts in view, then view's length
	crlf   []int           // the LFs of view that are CRLF in raw
	lines  map[int]*finder // the lines of view that have been searched
}

func newSource(raw string) *source {
	s := &source{raw: raw, lines: map[int]*finder{}}
	if strings.HasPrefix(raw, byteOrderMark) {
		s.mark = byteOrderMark
	}
	var view strings.Builder
	view.Grow(len(raw) + 1)
	s.starts = make([]int, 1, strings.Count(raw, "\n")+2)
	for line := range strings.Lines(raw[len(s.mark):]) {
		text, crlf := strings.CutSuffix(line, "\r\n")
		view.WriteString(strings.TrimSuffix(text, "\n"))
		if crlf {
			s.crlf = append(s.crlf, view.Len())
		}
		view.WriteByte('\n')
		s.starts = append(s.starts, view.Len())
	}
	s.view = &finder{text: view.String()}
	return s
}

func (s *source) empty() bool { return s.view.text == "" }

func (s *source) hasFinalNewline() bool { return strings.HasSuffix(s.raw, "\n") }

// asSeen puts a quotation in the view's terms, since the model may also have
// read the file's own bytes.
func (s *source) asSeen(code string) string { return toLF(strings.TrimPrefix(code, s.mark)) }

func toLF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// rawOffset translates an offset in the view. It never splits a CRLF.
func (s *source) rawOffset(offset int) int {
	returns, _ := slices.BinarySearch(s.crlf, offset)
	return min(len(s.mark)+offset+returns, len(s.raw))
}

// lineAt returns the line that holds an offset in the view.
func (s *source) lineAt(offset int) int {
	next, _ := slices.BinarySearch(s.starts, offset+1)
	return next - 1
}

// ending returns a line's ending, or the file's last one if the line has none.
func (s *source) ending(line int) string {
	ended := len(s.starts) - 1
	if !s.hasFinalNewline() {
		ended--
	}
	if _, crlf := slices.BinarySearch(s.crlf, s.starts[max(0, min(line+1, ended))]-1); crlf {
		return "\r\n"
	}
	return "\n"
}

// withEndings gives the file's line endings to code, LF text that replaces
// view[start:end]. A line that stays keeps its own, and a new one takes that of
// the line in whose place it stands.
func (s *source) withEndings(start, end int, code string) string {
	if len(s.crlf) == 0 {
		return code
	}
	before, after := splitLines(s.view.text[start:end]), splitLines(code)
	first, next := s.lineAt(start), 0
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
	for _, d := range lcs.DiffLines(before, after) {
		write(d.ReplStart, kept, d.Start)
		write(d.ReplEnd, d.Start, d.End)
		kept = d.End
	}
	write(len(after), kept, len(before))
	return out.String()
}

// withFinalNewline makes text end as the file does, with a newline or without.
// A file that was empty has no habit to keep, and one that is emptied no line to end.
func (s *source) withFinalNewline(text string) string {
	switch {
	case s.empty(), text == "", text == s.mark:
	case !s.hasFinalNewline():
		for strings.HasSuffix(text, "\n") {
			text = strings.TrimSuffix(text[:len(text)-1], "\r")
		}
	case !strings.HasSuffix(text, "\n"):
		text += s.ending(len(s.starts))
	}
	return text
}

// splitLines returns the lines of text, each with its ending.
func splitLines(text string) []string {
	return slices.AppendSeq(make([]string, 0, strings.Count(text, "\n")+1), strings.Lines(text))
}
