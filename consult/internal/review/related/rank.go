package related

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/diff"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review/changes"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review/outline"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review/page"
)

// The scores of each kind of related code. They fall with the number of places that a name has.
const (
	functionScore   = 100
	callerScore     = 80
	definitionScore = 40
	useScore        = 40
	// testWeight scales what lies in a test or comes from one, and keptWeight a name that an edit leaves as it was.
	testWeight = 0.1
	keptWeight = 0.5
	// plainWeight scales a name that is one plain word, in a file other than those that changed.
	plainWeight = 0.5
)

const (
	// A function is offered in blocks, up to functionReach lines from the edit. All of a short one ranks high.
	blockLines    = 10
	functionReach = 120
	shortFunction = 70
	// definitionLines is how much of a definition is shown.
	definitionLines = 16
	// rareUses is how many uses a name may have for them to be worth showing, unless the change declares it.
	rareUses = 16
	// maxEdits and maxRows bound how much of a part is studied. Past that, there is no room for more.
	maxEdits = 200
	maxRows  = 2000
)

// interest is what a change has to do with a name. Each weight is between 0 and 1.
type interest struct {
	declared, used float64
	// read means that a changed line uses the name other than by assigning to it.
	read bool
}

// study finds the functions that a part's edits lie in, and the names that they involve, at most limit of them.
func study(all *index, pages []page.Page, limit int) *choice {
	c := &choice{names: map[string]*interest{}, shown: map[line]bool{}, scores: map[snippet]float64{}}
	pages = slices.DeleteFunc(slices.Clone(pages), func(p page.Page) bool { return outline.IsDocument(p.Name) })
	for _, p := range pages[:min(len(pages), maxEdits)] {
		f := all.change.File(p.Name)
		file := all.add(f.Path, f.After)
		for _, row := range p.Rows {
			if row.Mark == page.Added || row.Mark == page.Unchanged {
				c.shown[line{file, row.Number - 1}] = true
			}
		}
		share := min(len(pages), maxEdits)
		c.studyRows(p.Rows, all.change.Target.Whole, maxRows/share, file.weight())
		// A second review may show only some of the edits, and one of comments alone needs nothing.
		before := changes.Lines(f.Before)
		edits := slices.DeleteFunc(slices.Clone(f.Edits), func(e diff.Edit) bool {
			lines := slices.Concat(before[e.Removed.Start:e.Removed.End], file.lines[e.Added.Start:e.Added.End])
			return !c.shown[line{file, page.Anchor(e, file.lines)}] || !slices.ContainsFunc(lines, isCode)
		})
		for _, e := range edits[:min(len(edits), maxEdits/share)] {
			c.studyEdit(file, page.Anchor(e, file.lines))
		}
	}
	// Of too many names, the long ones are the likeliest to be rare.
	names := slices.SortedFunc(maps.Keys(c.names), func(a, b string) int {
		x, y := c.names[a], c.names[b]
		return cmp.Or(cmp.Compare(y.declared+y.used, x.declared+x.used), len(b)-len(a), strings.Compare(a, b))
	})
	for _, name := range names[:min(len(names), limit)] {
		all.names[name] = &occurrences{}
	}
	return c
}

// studyRows notes the names on up to limit changed lines.
func (c *choice) studyRows(rows []page.Row, whole bool, limit int, weight float64) {
	sides, read := map[string]map[page.Mark]bool{}, map[string]bool{}
	for _, row := range rows {
		if row.Mark == page.Unchanged && !whole || !isCode(row.Text) {
			continue
		} else if limit--; limit < 0 {
			break
		}
		c.note(defines(row.Text), interest{declared: weight})
		for name, assigned := range namesIn(row.Text) {
			if sides[name] == nil {
				sides[name] = map[page.Mark]bool{}
			}
			sides[name][row.Mark], read[name] = true, read[name] || !assigned
		}
	}
	for name, marks := range sides {
		if len(marks) > 1 {
			c.note(name, interest{used: weight * keptWeight, read: read[name]})
		} else {
			c.note(name, interest{used: weight, read: read[name]})
		}
	}
}

// studyEdit offers the function around a line, and notes the names of all that the line lies in.
func (c *choice) studyEdit(file *source, at int) {
	weight, offered := file.weight(), false
	for _, start := range append([]int{at}, outline.Enclosing(file.lines, at, max(0, at-reach))...) {
		kind, name := outline.Declares(file.lines[start])
		if kind == outline.Nothing || kind == outline.Value && start == at {
			continue
		}
		if kind == outline.Function && !offered {
			c.offerFunction(file, start, at)
			offered = name != ""
		}
		if name != "" {
			c.note(name, interest{declared: weight})
			weight *= keptWeight
		}
	}
}

func (c *choice) offerFunction(file *source, start, edit int) {
	end := outline.End(file.lines, start, edit-start+functionReach)
	for from := start; from < end; from += blockLines {
		distance := max(from-edit, edit-from-blockLines, 0)
		if end-start <= shortFunction {
			distance = min(distance, 2*blockLines)
		}
		block := snippet{file, diff.Span{Start: from, End: min(from+blockLines, end)}}
		if distance < functionReach {
			score := file.weight() * functionScore * blockLines / float64(blockLines+distance)
			c.scores[block] = max(c.scores[block], score)
		}
	}
}

func (c *choice) note(name string, more interest) {
	if !isDistinctive(name) {
		return
	}
	if c.names[name] == nil {
		c.names[name] = &interest{}
	}
	known := c.names[name]
	known.declared, known.used = max(known.declared, more.declared), max(known.used, more.used)
	known.read = known.read || more.read
}

// offerOccurrences offers the definitions and the uses of the part's names.
func (c *choice) offerOccurrences(all *index) {
	for _, name := range slices.Sorted(maps.Keys(c.names)) {
		found, interest := all.names[name], c.names[name]
		if found == nil {
			continue
		}
		weight := func(file *source) float64 {
			if all.change.File(file.name) == nil && interest.declared == 0 && isPlain(name) {
				return file.weight() * plainWeight
			}
			return file.weight()
		}
		for _, d := range found.definitions.first {
			score := definitionScore * max(interest.used, interest.declared*keptWeight)
			// Of several definitions, one in a changed file is the likeliest to be meant.
			if rivals := float64(found.definitions.count); all.change.File(d.file.name) == nil {
				score /= rivals
			} else {
				score /= math.Sqrt(rivals)
			}
			c.offer(d.file, d.at, outline.End(d.file.lines, d.at, definitionLines), score*weight(d.file))
		}
		offerUses := func(uses places, scale float64) {
			unseen := slices.DeleteFunc(slices.Clone(uses.first), func(use line) bool { return c.shown[use] })
			count := float64(uses.count - len(uses.first) + len(unseen))
			score := max(callerScore*interest.declared, useScore*interest.used)
			if count > rareUses && interest.declared < 1 {
				return
			}
			// The first use in each file says the most.
			inFile := map[*source]float64{}
			for _, use := range unseen {
				inFile[use.file]++
				c.offer(use.file, use.at-2, use.at+5, scale*score*weight(use.file)/math.Sqrt(count*inFile[use.file]))
			}
		}
		offerUses(found.reads, 1)
		offerUses(found.inTests, 1)
		// What one line assigns matters to the lines that read it, and not to others that assign it.
		if interest.read {
			offerUses(found.assignments, 1)
		} else {
			offerUses(found.assignments, keptWeight)
		}
	}
}
