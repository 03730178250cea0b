package diff

import (
	"fmt"
	"iter"
	"strings"
)

// contextLines is how many unchanged lines a hunk shows around its edits.
const contextLines = 3

// Hunk is a part of a unified diff.
type Hunk struct {
	// Header is a line such as "@@ -1,3 +1,4 @@", and Lines follow it. None has a final LF.
	Header string
	Lines  []string
	// Shown is the lines of the old version that it covers, and Changed the same without the context around them.
	Shown, Changed Span
}

// Unified yields the hunks that turn a into b, whose lines keep their endings.
// No context includes a line of a whose index is in hidden.
func Unified(a, b []string, hidden map[int]bool) iter.Seq[Hunk] {
	// context counts the lines that may be shown, up to most, going from an index of a in one direction.
	context := func(at, direction, most int) (n int) {
		for ; n < most && 0 <= at && at < len(a) && !hidden[at]; at += direction {
			n++
		}
		return n
	}
	return func(yield func(Hunk) bool) {
		for edits := Lines(a, b); len(edits) > 0; {
			n := 1
			for ; n < len(edits); n++ {
				if end := edits[n-1].Removed.End; end+context(end, 1, 2*contextLines) < edits[n].Removed.Start {
					break
				}
			}
			first, last := edits[0], edits[n-1]
			h := Hunk{Changed: Span{first.Removed.Start, last.Removed.End}}
			above, below := context(h.Changed.Start-1, -1, contextLines), context(h.Changed.End, 1, contextLines)
			h.Shown = Span{h.Changed.Start - above, h.Changed.End + below}
			h.Header = fmt.Sprintf("@@ -%s +%s @@",
				h.Shown.inHeader(), Span{first.Added.Start - above, last.Added.End + below}.inHeader())
			next := h.Shown.Start
			for _, e := range edits[:n] {
				h.add(" ", a[next:e.Removed.Start])
				h.add("-", a[e.Removed.Start:e.Removed.End])
				h.add("+", b[e.Added.Start:e.Added.End])
				next = e.Removed.End
			}
			h.add(" ", a[next:h.Shown.End])
			if edits = edits[n:]; !yield(h) {
				return
			}
		}
	}
}

func (h *Hunk) add(sign string, lines []string) {
	for _, line := range lines {
		text, ended := strings.CutSuffix(line, "\n")
		if h.Lines = append(h.Lines, sign+text); !ended {
			h.Lines = append(h.Lines, `\ No newline at end of file`)
		}
	}
}

// inHeader writes a span as git does.
func (s Span) inHeader() string {
	switch s.Len() {
	case 0:
		return fmt.Sprint(s.Start, ",0")
	case 1:
		return fmt.Sprint(s.End)
	}
	return fmt.Sprint(s.Start+1, ",", s.Len())
}
