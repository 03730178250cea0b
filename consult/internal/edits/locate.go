package edits

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

var (
	errEmptyOld  = errors.New("oldCode is empty, but the file is not; to insert, quote a neighbouring line and repeat it in newCode")
	errAbsent    = errors.New("oldCode was not found in the file; quote the text exactly as it is on disk, with its indentation and without line numbers")
	errAmbiguous = errors.New("oldCode is ambiguous: it occurs more than once, and startLine does not single one out; give the line where it starts, or quote more")
	errNoChange  = errors.New("the edit changes nothing, alone or with the file's other edits (line endings, byte order mark and final newline are always kept); leave it out")
)

// span is a range of bytes.
type span struct{ start, end int }

// change is a replacement that has found its place.
type change struct {
	*proposal
	seen span   // in the source's view
	old  span   // in the file
	text string // the bytes that replace old
}

// changes places the replacements, from the top of the file down, and rejects
// those that have no place. Of two that overlap, the earlier proposal stands.
func (s *source) changes(replaces []*proposal) []*change {
	var placed []*change
	for _, p := range replaces {
		c, err := s.place(p)
		if err != nil {
			p.rejected = err
			continue
		}
		// The first change that ends after c starts is the only one to check.
		i, _ := slices.BinarySearchFunc(placed, c.seen.start+1, func(c *change, offset int) int { return cmp.Compare(c.seen.end, offset) })
		switch {
		case s.empty() && len(placed) > 0:
			p.rejected = errRepeated
		case i < len(placed) && placed[i].seen.start < c.seen.end:
			p.rejected = fmt.Errorf("the edit overlaps an earlier one that starts on line %d; make the two into one", s.lineAt(placed[i].seen.start)+1)
		default:
			placed = slices.Insert(placed, i, c)
		}
	}
	return placed
}

// place works out what one replacement does to the file's bytes.
func (s *source) place(p *proposal) (*change, error) {
	seen, err := s.locate(s.asSeen(p.OldCode), p.StartLine)
	if err != nil {
		return nil, err
	}
	c := &change{proposal: p, seen: seen, old: span{s.rawOffset(seen.start), s.rawOffset(seen.end)}, text: p.NewCode}
	if seen.start == 0 {
		c.text = strings.TrimPrefix(c.text, byteOrderMark)
	}
	if !s.empty() {
		c.text = s.withEndings(seen.start, seen.end, toLF(c.text))
	}
	if c.old.end == len(s.raw) {
		// What comes just before decides whether a removal leaves the last line open.
		lead := s.raw[max(len(s.mark), c.old.start-1):c.old.start]
		fitted := s.withFinalNewline(lead + c.text)
		c.text = fitted[min(len(lead), len(fitted)):]
	}
	if c.text == s.raw[c.old.start:c.old.end] {
		return nil, errNoChange
	}
	return c, nil
}

// locate finds code in the view. startLine matters only if code is repeated.
func (s *source) locate(code string, startLine int) (span, error) {
	if code == "" {
		if s.empty() {
			return span{}, nil
		}
		return span{}, errEmptyOld
	}
	found := s.view.find(code, 3)
	if len(found) == 0 {
		return span{}, errAbsent
	}
	if len(found) > 1 {
		if onLine := s.findOnLine(code, startLine); len(onLine) > 0 {
			found = onLine
		} else if !s.hasFinalNewline() {
			// A match that needs the newline that the file lacks yields to an exact one.
			found = slices.DeleteFunc(found, func(at int) bool { return at+len(code) == len(s.view.text) })
		}
	}
	if len(found) > 1 {
		return span{}, errAmbiguous
	}
	return span{found[0], found[0] + len(code)}, nil
}

// findOnLine returns up to two occurrences of code that start on a line, counted from 1.
func (s *source) findOnLine(code string, line int) []int {
	if line < 1 || line >= len(s.starts) {
		return nil
	}
	start, end := s.starts[line-1], s.starts[line]
	if newline := strings.IndexByte(code, '\n'); newline >= 0 {
		if at := end - 1 - newline; at >= start && strings.HasPrefix(s.view.text[at:], code) {
			return []int{at}
		}
		return nil
	}
	if s.lines[line-1] == nil {
		s.lines[line-1] = &finder{text: s.view.text[start:end]}
	}
	found := s.lines[line-1].find(code, 2)
	for i := range found {
		found[i] += start
	}
	return found
}
