// Package match finds a model's quote in a text, for reviews and edits alike.
//
// Models damage what they quote. [Readings] takes off what they wrap around a
// quote, and each [Tier] forgives more of what they change inside it. At every
// tier, a match neither starts nor ends inside a token or an indent.
package match

import (
	"slices"
	"strings"
)

// Tier says how much had to be forgiven for a quote to fit. Each tier also forgives what those before it do.
type Tier int

// The tiers, strictest first. Up to Indentation, the quote and its place have the same line breaks.
const (
	// Exact forgives nothing.
	Exact Tier = iota
	// Lookalike forgives blanks at the end of a line, odd spaces, typographic quotes and dashes, and Unicode forms.
	Lookalike
	// Indentation forgives the blanks at the start of each line.
	Indentation
	// Reflowed takes any run of blanks and line breaks for any other.
	Reflowed
	// Elided lets "..." stand for text that was left out.
	Elided
)

const (
	// manyPlaces is how many occurrences [Text.Find] examines.
	manyPlaces = 200
	// nearLines and nearBytes bound where [Text.Find] looks for a quote that has more occurrences.
	nearLines = 2
	nearBytes = 16 << 10
)

// Place is where a quote fits.
type Place struct {
	// Start and End are byte offsets in the text.
	Start, End int
	// Line and EndLine are the first and the last line, counted from 1.
	Line, EndLine int
	Tier          Tier
	// Whole means that the lines hold nothing but the quote and blanks, and that nothing was elided.
	Whole bool
}

// Text is a text that is ready for many searches. It is not safe for concurrent use.
type Text struct {
	body  string
	forms [Elided]*form // each is made when it is first needed
}

// New prepares a text whose lines end in LF.
func New(body string) *Text { return &Text{body: body} }

// String returns the text.
func (t *Text) String() string { return t.body }

// LineAt returns the line, counted from 1, that holds the byte at an offset.
func (t *Text) LineAt(offset int) int {
	line, _ := slices.BinarySearch(t.form(Exact).starts, offset+1)
	return line
}

// LineStart returns the offset at which a line starts. Past the last line, that is the text's length.
func (t *Text) LineStart(line int) int { return t.form(Exact).lineStart(line) }

// Find returns the places, in order, where a quote fits at a tier no looser than
// [Indentation]. They include those that fit at a stricter one.
//
// Its time does not grow with the number of places. If there are hundreds, it
// returns only those within two lines of the line near, and all is false.
func (t *Text) Find(quote string, tier Tier, near int) (places []Place, all bool) {
	f, needle := t.form(tier), fold(quote, tier).text
	if needle == "" {
		return nil, true
	}
	found := f.index.Find(needle, manyPlaces)
	if all = len(found) < manyPlaces; !all {
		near = min(near, len(t.body))
		from, to := f.lineStart(near-nearLines), f.lineStart(near+nearLines+1)
		if near < 1 || to-from > nearBytes {
			return nil, false
		}
		if found = Scan(f.text[from:min(len(f.text), to+len(needle)-1)], needle, manyPlaces); len(found) == manyPlaces {
			return nil, false
		}
		for i := range found {
			found[i] += from
		}
	}
	return t.places(quote, tier, found, len(needle)), all
}

// every is Find for any tier but Elided, with no limit.
func (t *Text) every(quote string, tier Tier) []Place {
	needle := fold(quote, tier).text
	if needle == "" {
		return nil
	}
	return t.places(quote, tier, t.form(tier).index.Find(needle, len(t.body)), len(needle))
}

// places turns the occurrences of a folded quote, which has size bytes, into places in the text.
func (t *Text) places(quote string, tier Tier, found []int, size int) []Place {
	slices.Sort(found)
	f := t.form(tier)
	// Blanks that folding took off the quote's ends still say that a line starts or ends there.
	startsLine := tier == Indentation && trimLeft(quote) != quote && !strings.HasPrefix(trimLeft(quote), "\n")
	endsLine := (tier == Lookalike || tier == Indentation) && trimRight(quote) != quote
	var places []Place
	for _, at := range found {
		start, end := f.original(at, at+size)
		if Splits(f.text, at) || Splits(f.text, at+size) || Splits(t.body, start) || Splits(t.body, end) {
			continue
		}
		head, tail := trimRight(t.body[:start]), trimLeft(t.body[end:])
		first := head == "" || head[len(head)-1] == '\n'
		last := tail == "" || tail[0] == '\n'
		if startsLine && !first || endsLine && !last {
			continue
		}
		if tier == Indentation && first {
			start = len(head)
		}
		if endsLine {
			end = len(t.body) - len(tail)
		}
		places = append(places, Place{
			Start: start, End: end, Line: t.LineAt(start), EndLine: t.LineAt(end - 1), Tier: tier,
			Whole: first && (last || t.body[end-1] == '\n'),
		})
	}
	return places
}

func (t *Text) form(tier Tier) *form {
	if t.forms[tier] == nil {
		f := fold(t.body, tier)
		f.index, f.starts = NewIndex(f.text), make([]int, 0, strings.Count(f.text, "\n")+1)
		offset := 0
		for line := range strings.Lines(f.text) {
			f.starts = append(f.starts, offset)
			offset += len(line)
		}
		t.forms[tier] = f
	}
	return t.forms[tier]
}
