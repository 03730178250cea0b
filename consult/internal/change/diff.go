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
	old := a[within.removed.start:within.removed.end]
	if len(old) == 0 || within.added.start == within.added.end {
		return nil
	}
	const unseen, repeated = -1, -2
	last := make(map[string]int, min(len(old), 1<<16)) // a line's last place in old
	for i, line := range old {
		last[line] = i
	}
	// partner holds, at a line's last place in old, its only place in b.
	partner := slices.Repeat([]int{unseen}, len(old))
	for i := 0; i < len(old) && len(last) < len(old); i++ {
		if at := last[old[i]]; at != i {
			partner[at] = repeated
		}
	}
	for j := within.added.start; j < within.added.end; j++ {
		if at, ok := last[b[j]]; ok && partner[at] == unseen {
			partner[at] = j
		} else if ok {
			partner[at] = repeated
		}
	}

	var best []int                    // best[n] ends the run of n+1 lines that ends soonest in b
	previous := make([]int, len(old)) // the line before each one in its run
	for i, j := range partner {
		if j < 0 {
			continue
		}
		n := sort.Search(len(best), func(n int) bool { return partner[best[n]] > j })
		if n > 0 {
			previous[i] = best[n-1]
		}
		if n == len(best) {
			best = append(best, i)
		}
		best[n] = i
	}
	if len(best) == 0 {
		return nil
	}
	longest := make([]anchor, len(best), len(best)+1)
	i := best[len(best)-1]
	for n := range slices.Backward(longest) {
		longest[n] = anchor{within.removed.start + i, partner[i]}
		i = previous[i]
	}
	return longest
}
