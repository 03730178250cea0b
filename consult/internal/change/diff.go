package change

import (
	"slices"
	"sort"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// span is the lines from start up to end, counted from 0.
type span struct{ start, end int }

// edit replaces some lines of the old version with some of the new.
type edit struct{ removed, added span }

// diffLines returns the edits, in order, that turn a into b.
//
// The library's search gives up after about a hundred differences and calls
// the rest replaced. So the lines that occur once on each side are matched
// first, as in patience diff, and it sees only the gaps between them.
func diffLines(a, b []string) []edit {
	var edits []edit
	whole := trim(a, b, edit{span{0, len(a)}, span{0, len(b)}})
	i, j := whole.removed.start, whole.added.start
	for _, next := range append(anchors(a, b, whole), anchor{whole.removed.end, whole.added.end}) {
		gap := trim(a, b, edit{span{i, next.a}, span{j, next.b}})
		i, j = gap.removed.start, gap.added.start
		switch removed, added := a[i:gap.removed.end], b[j:gap.added.end]; {
		case len(removed)+len(added) == 0:
		case len(removed) == 0, len(added) == 0, len(removed)+len(added) == 2:
			edits = append(edits, gap)
		default:
			for _, d := range lcs.DiffLines(removed, added) {
				edits = append(edits, edit{span{i + d.Start, i + d.End}, span{j + d.ReplStart, j + d.ReplEnd}})
			}
		}
		i, j = next.a+1, next.b+1
	}
	return edits
}

// trim leaves out of e the lines that both its sides start or end with.
func trim(a, b []string, e edit) edit {
	r, s := &e.removed, &e.added
	for r.start < r.end && s.start < s.end && a[r.start] == b[s.start] {
		r.start++
		s.start++
	}
	for r.start < r.end && s.start < s.end && a[r.end-1] == b[s.end-1] {
		r.end--
		s.end--
	}
	return e
}

// anchor is a line's place in each version.
type anchor struct{ a, b int }

// anchors returns the longest sequence of lines that occur once in each side
// of within, and in the same order.
func anchors(a, b []string, within edit) []anchor {
	if within.removed.start == within.removed.end {
		return nil
	}
	type tally struct{ inA, inB, placeInB int32 }
	tallies := map[string]tally{}
	for _, line := range a[within.removed.start:within.removed.end] {
		tallies[line] = tally{inA: tallies[line].inA + 1}
	}
	for j := within.added.start; j < within.added.end; j++ {
		if t, ok := tallies[b[j]]; ok {
			tallies[b[j]] = tally{t.inA, t.inB + 1, int32(j)}
		}
	}
	type chain struct {
		anchor
		previous *chain
	}
	best := []*chain{nil} // best[n] is the chain of n anchors that ends soonest in b
	for i := within.removed.start; i < within.removed.end; i++ {
		if t := tallies[a[i]]; t.inA == 1 && t.inB == 1 {
			j := int(t.placeInB)
			n := sort.Search(len(best)-1, func(n int) bool { return best[n+1].b > j })
			if n+1 == len(best) {
				best = append(best, nil)
			}
			best[n+1] = &chain{anchor{i, j}, best[n]}
		}
	}
	var longest []anchor
	for c := best[len(best)-1]; c != nil; c = c.previous {
		longest = append(longest, c.anchor)
	}
	slices.Reverse(longest)
	return longest
}
