// Package diff compares two versions of a file, line by line.
//
// The libraries do not fit: go-udiff gives up after a hundred differences and
// calls the rest replaced, and go-diff is bounded only by a clock.
package diff

import (
	"slices"
	"sort"
)

// Span is the lines from Start up to End, counted from 0.
type Span struct{ Start, End int }

// Len returns the number of lines.
func (s Span) Len() int { return s.End - s.Start }

// Edit replaces some lines of the old version with some of the new. One of its spans may be empty.
type Edit struct{ Removed, Added Span }

// run is a number of lines that both versions share, and where they start in each.
type run struct{ a, b, size int }

// Lines returns the edits, in order, that turn a into b. No two of them touch.
// The result is the smallest there is for up to 512 changed lines, and about as
// small as git's beyond that. Time grows linearly with the input.
func Lines(a, b []string) []Edit {
	tail := 0
	for tail < min(len(a), len(b)) && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	// A line that both ends could claim goes to the start, as in git.
	head := shared(a, b)
	tail = min(tail, len(a)-head, len(b)-head)
	a, b = a[:len(a)-tail], b[:len(b)-tail]

	runs, end := search(a, b)
	if end != (run{a: len(a), b: len(b)}) {
		runs = approximate(a, b)
	}
	var edits []Edit
	var i, j int
	for _, r := range append(runs, run{a: len(a), b: len(b)}) {
		if i < r.a || j < r.b {
			edits = append(edits, Edit{Span{i, r.a}, Span{j, r.b}})
		}
		i, j = r.a+r.size, r.b+r.size
	}
	return edits
}

// approximate finds shared lines in versions that differ too much for one
// search. It sets aside the lines that only one version has, matches those that
// each has once, and searches the gaps between them piece by piece.
func approximate(a, b []string) []run {
	ids := map[string]int{}
	var counts [][2]int // how often each distinct line occurs in a and in b
	var lines [2][]int
	for side, version := range [2][]string{a, b} {
		for _, line := range version {
			id, seen := ids[line]
			if !seen {
				id, ids[line], counts = len(counts), len(counts), append(counts, [2]int{})
			}
			counts[id][side]++
			lines[side] = append(lines[side], id)
		}
	}
	var kept, places [2][]int
	for side := range lines {
		for place, id := range lines[side] {
			if counts[id][1-side] > 0 {
				kept[side], places[side] = append(kept[side], id), append(places[side], place)
			}
		}
	}

	var runs []run
	match := func(r run) {
		for n := range r.size {
			runs = append(runs, run{places[0][r.a+n], places[1][r.b+n], 1})
		}
	}
	var i, j int
	for _, next := range append(anchors(kept[0], kept[1], counts), run{a: len(kept[0]), b: len(kept[1])}) {
		for i < next.a && j < next.b {
			found, end := search(kept[0][i:next.a], kept[1][j:next.b])
			for _, r := range found {
				match(run{i + r.a, j + r.b, r.size})
			}
			i, j = i+end.a, j+end.b
		}
		match(next)
		i, j = next.a+1, next.b+1
	}
	return runs
}

// anchors returns the longest sequence of lines that occur once in each version, and in the same order.
func anchors(a, b []int, counts [][2]int) []run {
	placeInB := make([]int, len(counts))
	for j, id := range b {
		placeInB[id] = j
	}
	var best []int                  // best[n] ends the sequence of n+1 lines that ends soonest in b
	previous := make([]int, len(a)) // the line before each one in its sequence
	for i, id := range a {
		if counts[id] != [2]int{1, 1} {
			continue
		}
		n := sort.Search(len(best), func(n int) bool { return placeInB[a[best[n]]] > placeInB[id] })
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
	longest := make([]run, len(best))
	i := best[len(best)-1]
	for n := range slices.Backward(longest) {
		longest[n], i = run{i, placeInB[a[i]], 1}, previous[i]
	}
	return longest
}
