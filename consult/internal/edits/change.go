package edits

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/access"
)

var (
	errEmptyOld = errors.New("oldCode is empty, but the file is not; " +
		"to insert, quote a neighbouring line and repeat it in newCode")
	errNoChange = errors.New("the edit changes nothing, alone or with the file's other edits " +
		"(line endings, byte order mark and final newline are always kept); leave it out")
)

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
		c, err := s.change(p)
		if err != nil {
			p.rejected = err
			continue
		}
		// The first change that ends after c starts is the only one to check.
		byEnd := func(c *change, offset int) int { return cmp.Compare(c.seen.end, offset) }
		switch i, _ := slices.BinarySearchFunc(placed, c.seen.start+1, byEnd); {
		case s.empty() && len(placed) > 0:
			p.rejected = errRepeated
		case i < len(placed) && placed[i].seen.start < c.seen.end:
			p.rejected = fmt.Errorf("the edit overlaps an earlier one that starts on line %d; make the two into one",
				s.view.LineAt(placed[i].seen.start))
		default:
			placed = slices.Insert(placed, i, c)
		}
	}
	return placed
}

// change works out what one replacement does to the file's bytes.
func (s *source) change(p *proposal) (*change, error) {
	c := &change{proposal: p, text: p.NewCode}
	p.understood = p.NewCode
	if old := s.asSeen(p.OldCode); old == "" && !s.empty() {
		return nil, errEmptyOld
	} else if old != "" {
		found, err := s.locate(old, p.StartLine)
		if err != nil {
			return nil, err
		}
		if c.seen, p.understood, err = s.interpret(found, s.toLF(p.NewCode)); err != nil {
			return nil, err
		}
		c.text = s.withEndings(c.seen, p.understood)
	}
	c.old = span{s.rawOffset(c.seen.start), s.rawOffset(c.seen.end)}
	if c.seen.start == 0 {
		c.text = strings.TrimPrefix(c.text, byteOrderMark)
	}
	if c.old.end == len(s.raw) {
		// What comes just before decides whether a removal leaves the last line open.
		lead := s.raw[max(len(s.mark), c.old.start-1):c.old.start]
		fitted := s.withFinalNewline(lead + c.text)
		c.text = fitted[min(len(lead), len(fitted)):]
	}
	switch old := s.raw[c.old.start:c.old.end]; {
	case c.text == old:
		return nil, errNoChange
	case !s.nothingMasked && strings.Count(c.text, access.Redacted) > strings.Count(old, access.Redacted):
		return nil, errMask
	}
	return c, nil
}
