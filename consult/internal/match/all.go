package match

import (
	"cmp"
	"regexp"
	"slices"
	"sort"
	"strings"
	"sync"
	"unicode"
)

const (
	// maxPieces is how many pieces an elided quote may have, and maxElided how many lines it may span.
	maxPieces = 16
	maxElided = 400
	// farLines is the distance past which a line number cannot be a slip for another.
	farLines = 10
)

// All returns every run of lines in which a quote fits, in order, each at its
// strictest tier. Blank lines around the quote do not count. An ellipsis stands
// for omitted text only if the quote fits nowhere as it is.
func (t *Text) All(quote string) []Place {
	bare := strings.TrimSpace(quote)
	if bare == "" {
		return nil
	}
	indent := quote[:len(quote)-len(strings.TrimLeftFunc(quote, unicode.IsSpace))]
	indented := indent[strings.LastIndexByte(indent, '\n')+1:] + bare
	places := t.every(bare, Reflowed)
	if len(places) == 0 {
		return t.elided(bare)
	}
	places = slices.Concat(t.every(indented, Exact), t.every(indented, Lookalike), t.every(bare, Indentation), places)
	byLines := func(a, b Place) int { return cmp.Or(a.Line-b.Line, a.EndLine-b.EndLine) }
	slices.SortStableFunc(places, byLines)
	return slices.CompactFunc(places, func(a, b Place) bool { return byLines(a, b) == 0 })
}

// ellipsis matches a line that only says that something is left out, or the dots within a line.
var ellipsis = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^[ \t]*(?://|#|--|/\*|<!--)[ \t]*(?:\.{3}|…).*$|\[(?:\.{3}|…)\]|\.{3,}|…`)
})

// elided returns the shortest runs of text that hold the quote's pieces in order.
func (t *Text) elided(quote string) []Place {
	var pieces []string
	for _, piece := range ellipsis().Split(quote, -1) {
		if piece = strings.TrimSpace(piece); piece != "" {
			pieces = append(pieces, piece)
		}
	}
	// Punctuation alone would fit anywhere.
	if len(pieces) > maxPieces || !strings.ContainsFunc(strings.Join(pieces, ""), IsWord) {
		return nil
	}
	places := t.every(pieces[0], Reflowed)
	for _, piece := range pieces[1:] {
		next := t.every(piece, Reflowed)
		var longer []Place
		for _, p := range places {
			i := sort.Search(len(next), func(i int) bool { return next[i].Start >= p.End })
			if i == len(next) || next[i].EndLine-p.Line > maxElided {
				continue
			}
			p.End, p.EndLine = next[i].End, next[i].EndLine
			if n := len(longer); n > 0 && longer[n-1].End == p.End {
				longer = longer[:n-1]
			}
			longer = append(longer, p)
		}
		places = longer
	}
	for i := range places {
		places[i].Tier, places[i].Whole = Elided, false
	}
	return slices.CompactFunc(places, func(a, b Place) bool { return a.Line == b.Line && a.EndLine == b.EndLine })
}

// Compare orders two places by how likely a model meant them when it gave a line
// number, the likelier first. Whole lines come before a part of a line, even a
// nearer one, unless that part is on the very line and the whole lines are far
// away. Then the nearer comes first, and then the stricter.
func Compare(a, b Place, line int) int {
	line = min(max(line, 1), 1<<30)
	distance := func(p Place) int { return max(p.Line-line, line-p.Line) }
	rank := func(p Place) int {
		switch {
		case p.Whole && distance(p) <= farLines:
			return 0
		case distance(p) == 0:
			return 1
		case p.Whole:
			return 2
		}
		return 3
	}
	return cmp.Or(rank(a)-rank(b), distance(a)-distance(b), int(a.Tier-b.Tier))
}
