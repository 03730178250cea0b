package match

import (
	"index/suffixarray"
	"strings"
)

const (
	// scansPerIndex is about how many scans of a text cost as much as indexing it.
	scansPerIndex = 48
	// startBytes is how much of a pattern [Scan] skips ahead to.
	startBytes = 32
)

// Index finds exact bytes in one text, many times. It scans until a suffix array
// would have paid for itself, so that neither one search nor thousands are slow.
type Index struct {
	text     string
	scans    int
	suffixes *suffixarray.Index
}

// NewIndex returns an index of text. It does no work until it is searched.
func NewIndex(text string) *Index { return &Index{text: text} }

// Find returns the offsets of up to limit occurrences of a pattern that is not
// empty, overlapping ones included, in no particular order.
func (x *Index) Find(pattern string, limit int) []int {
	if x.scans < scansPerIndex {
		x.scans++
		return Scan(x.text, pattern, limit)
	}
	if x.suffixes == nil {
		x.suffixes = suffixarray.New([]byte(x.text))
	}
	return x.suffixes.Lookup([]byte(pattern), limit)
}

// Scan is [Index.Find] in one pass, by Knuth, Morris and Pratt's method.
// strings.Index takes quadratic time over a long pattern in repetitive text.
func Scan(text, pattern string, limit int) []int {
	if len(pattern) > len(text) {
		return nil
	}
	// border[n] is the length of the longest proper prefix of pattern[:n] that also ends it.
	border := make([]int32, len(pattern)+1)
	advance := func(matched int32, next byte) int32 {
		for matched > 0 && pattern[matched] != next {
			matched = border[matched]
		}
		if pattern[matched] == next {
			matched++
		}
		return matched
	}
	for n := 1; n < len(pattern); n++ {
		border[n+1] = advance(border[n], pattern[n])
	}
	var found []int
	var matched int32
	for i := 0; i < len(text) && len(found) < limit; i++ {
		if matched == 0 {
			// A search for a short start is linear too, and many times faster.
			skip := strings.Index(text[i:], pattern[:min(len(pattern), startBytes)])
			if skip < 0 {
				break
			}
			i += skip
		}
		if matched = advance(matched, text[i]); int(matched) == len(pattern) {
			found = append(found, i+1-len(pattern))
			matched = border[matched]
		}
	}
	return found
}
