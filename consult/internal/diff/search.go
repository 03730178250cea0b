package diff

import "slices"

// maxCost is how many removed and added lines one search tries.
const maxCost = 512

// search is Myers's algorithm, cut off at maxCost. It returns the shared runs
// on the path that got furthest, and the place in a and b where that path ends.
func search[T comparable](a, b []T) (runs []run, end run) {
	// reach[cost][added] is how far into a a path gets with that many changed
	// lines, of which that many are added ones. It is -1 if there is no such path.
	reach := [][]int{{shared(a, b)}}
	inB := func(inA, cost, added int) int { return inA + 2*added - cost }
	// step returns where a path's last shared run starts in a, and how many lines it had added before.
	step := func(cost, added int) (inA, addedBefore int) {
		inA = -1
		if from := reach[cost-1]; added < cost && from[added] >= 0 && from[added] < len(a) {
			inA, addedBefore = from[added]+1, added
		}
		if from := reach[cost-1]; added > 0 && from[added-1] > inA && inB(from[added-1], cost, added) <= len(b) {
			inA, addedBefore = from[added-1], added-1
		}
		return inA, addedBefore
	}

	cost, best := 0, 0
	end = run{a: reach[0][0], b: reach[0][0]}
	for cost < maxCost && end != (run{a: len(a), b: len(b)}) {
		cost++
		row := make([]int, cost+1)
		end = run{}
		for added := range row {
			if row[added], _ = step(cost, added); row[added] < 0 {
				continue
			}
			row[added] += shared(a[row[added]:], b[inB(row[added], cost, added):])
			here := run{a: row[added], b: inB(row[added], cost, added)}
			// Of paths that are equally far, the one that works off the longer version is better.
			if lead := here.a + here.b - end.a - end.b; lead > 0 || lead == 0 && len(b)-here.b >= len(a)-here.a {
				end, best = here, added
			}
		}
		reach = append(reach, row)
	}

	for added := best; cost >= 0; cost-- {
		var start, addedBefore int
		if cost > 0 {
			start, addedBefore = step(cost, added)
		}
		if size := reach[cost][added] - start; size > 0 {
			runs = append(runs, run{start, inB(start, cost, added), size})
		}
		added = addedBefore
	}
	slices.Reverse(runs)
	return runs, end
}

// shared returns how many lines a and b both start with.
func shared[T comparable](a, b []T) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}
