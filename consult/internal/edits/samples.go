package edits

import (
	"encoding/binary"
	"math/bits"
	"strings"
)

const (
	// gram is the length of a sample, and the distance between samples.
	gram = 8
	// maxCandidates is how many places are compared before a pattern counts as too common.
	maxCandidates = 512
)

// samples indexes a text by its consecutive pieces of gram bytes. That is many
// times cheaper than a suffix array, and settles most searches of ordinary code.
type samples struct {
	text  string
	shift int
	// By hash, count is how many pieces there are, and last is the last one's
	// number. By number, previous is the one before it. Numbers start at 1.
	count, last, previous []int32
}

func newSamples(text string) *samples {
	pieces := len(text) / gram
	size := bits.Len(uint(pieces))
	s := &samples{text, 64 - size, make([]int32, 1<<size), make([]int32, 1<<size), make([]int32, pieces+1)}
	for n := 1; n <= pieces; n++ {
		h := s.hash(text[(n-1)*gram:])
		s.count[h]++
		s.previous[n], s.last[h] = s.last[h], int32(n)
	}
	return s
}

func (s *samples) hash(text string) uint64 {
	return binary.LittleEndian.Uint64([]byte(text[:gram])) * 0x9E3779B97F4A7C15 >> s.shift
}

// find is [finder.find], unless pattern is too short or its pieces too common.
func (s *samples) find(pattern string, limit int) (found []int, ok bool) {
	if len(pattern) < 2*gram-1 {
		return nil, false
	}
	// However an occurrence is aligned, it covers whole pieces. The rarest of
	// them leads to every occurrence with that alignment.
	candidates := 0
	for alignment := range gram {
		rarest, h := alignment, s.hash(pattern[alignment:])
		for at := alignment + gram; at+gram <= len(pattern) && s.count[h] > 1; at += gram {
			if other := s.hash(pattern[at:]); s.count[other] < s.count[h] {
				rarest, h = at, other
			}
		}
		if candidates += int(s.count[h]); candidates > maxCandidates {
			return nil, false
		}
		for n := s.last[h]; n > 0; n = s.previous[n] {
			if start := int(n-1)*gram - rarest; start >= 0 && strings.HasPrefix(s.text[start:], pattern) {
				found = append(found, start)
			}
		}
	}
	return found[:min(len(found), limit)], true
}
