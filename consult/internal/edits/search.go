package edits

import "index/suffixarray"

// scansPerIndex is about how many scans of a text cost as much as indexing it.
const scansPerIndex = 8

// finder searches one text many times. What samples cannot settle it scans for,
// until an index would have paid for itself, so that neither one search nor
// thousands are slow.
type finder struct {
	text    string
	samples *samples
	scans   int
	index   *suffixarray.Index
}

// find returns the offsets of up to limit occurrences of a non-empty pattern,
// overlapping ones included, in no particular order.
func (f *finder) find(pattern string, limit int) []int {
	if f.samples == nil {
		f.samples = newSamples(f.text)
	}
	if found, ok := f.samples.find(pattern, limit); ok {
		return found
	}
	if f.scans < scansPerIndex {
		f.scans++
		return scan(f.text, pattern, limit)
	}
	if f.index == nil {
		f.index = suffixarray.New([]byte(f.text))
	}
	return f.index.Lookup([]byte(pattern), limit)
}

// scan is find in one pass, by Knuth, Morris and Pratt's method. strings.Index
// takes quadratic time over a long pattern in repetitive text.
func scan(text, pattern string, limit int) []int {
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
		if matched = advance(matched, text[i]); int(matched) == len(pattern) {
			found = append(found, i+1-len(pattern))
			matched = border[matched]
		}
	}
	return found
}
