package edits

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestEveryWayToSearchFindsTheSame(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "b", "\n", "aaaaaaaaaaaa", "x = compute(1)\n"}
	for range 200 {
		var text strings.Builder
		for range 1 + random.IntN(2000) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		f := finder{text: text.String()}
		for range 30 {
			start := random.IntN(len(f.text))
			pattern := f.text[start:min(len(f.text), start+1+random.IntN(60))]
			var want []int
			for i := range len(f.text) {
				if strings.HasPrefix(f.text[i:], pattern) {
					want = append(want, i)
				}
			}
			if got := slices.Sorted(slices.Values(f.find(pattern, len(f.text)))); !slices.Equal(got, want) {
				t.Fatalf("%q is at %v, want %v", pattern, got, want)
			}
		}
	}
}
