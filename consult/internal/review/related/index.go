package related

import (
	"context"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/paths"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/pattern"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review/changes"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review/outline"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review/skip"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/snapshot"
)

const (
	// maxNames is how many names one review looks for.
	maxNames = 400
	// maxPlaces is how many places of each kind are kept for a name, and commonUses where counting them stops.
	maxPlaces  = 24
	commonUses = 200
	// A longer line, or a larger file, is data or minified.
	maxLineBytes = 300
	maxFileBytes = 1 << 20
	// maxLines is how much of a changed file is searched.
	maxLines = 20_000
	// maxNearDirs is how many directories of the change are searched ahead of the rest.
	maxNearDirs = 4
	// The search stops after searchTime. In a project of up to smallProject files it may take
	// longestSearch, so that a busy machine gives the same request as an idle one.
	searchTime    = 400 * time.Millisecond
	longestSearch = 5 * time.Second
	smallProject  = 5000
)

// index is where the names of a change occur.
type index struct {
	change *changes.Change
	names  map[string]*occurrences
	files  map[string]*source
}

// occurrences are the places of one name.
type occurrences struct{ definitions, assignments, reads, inTests places }

// places counts some lines, and keeps the first of them.
type places struct {
	first []line
	last  line
	count int
}

func (p *places) add(l line) {
	if p.last == l {
		return
	}
	if p.last, p.count = l, p.count+1; len(p.first) < maxPlaces {
		p.first = append(p.first, l)
	}
}

func (o *occurrences) common() bool {
	return o.definitions.count+o.assignments.count+o.reads.count >= commonUses
}

func (x *index) add(name, text string) *source {
	x.files[name] = &source{name: name, lines: changes.Lines(text), test: outline.IsTest(name)}
	return x.files[name]
}

// search looks in the changed files, then in ever wider directories, until time is up.
func (x *index) search(ctx context.Context) {
	ctx, stop := context.WithTimeout(ctx, longestSearch)
	defer stop()
	// The search stops early once two things hold, in either order: searchTime has passed, and the project is large.
	var listed, conditionsMet atomic.Int64
	meetCondition := func() {
		if conditionsMet.Add(1) == 2 {
			stop()
		}
	}
	defer time.AfterFunc(searchTime, meetCondition).Stop()

	languages, searched := map[string]bool{}, maps.Clone(x.files)
	names := slices.Sorted(maps.Keys(x.files))
	for _, name := range names {
		languages[language(name)] = true
		for at := range min(len(x.files[name].lines), maxLines) {
			x.scan(line{x.files[name], at})
		}
	}
	var done []string
	keep := func(path string) bool {
		if slices.ContainsFunc(done, func(dir string) bool { return paths.Within(dir, path) }) {
			return false
		} else if listed.Add(1) == smallProject {
			meetCondition()
		}
		return languages[language(path)]
	}
	visit := func(found snapshot.Found) bool {
		if name := paths.Rel(x.change.Top, found.Path); searched[name] == nil && x.wanted(name, found.Text.Body) {
			searched[name] = x.add(name, found.Text.Body)
			for _, match := range found.Matches {
				x.scan(line{searched[name], match.Line - 1})
			}
		}
		return ctx.Err() == nil
	}
	for _, dirs := range x.rings(names) {
		if wanted := x.pattern(); wanted != nil && len(dirs) > 0 {
			_, _ = x.change.Reviewed.Search(ctx, snapshot.Selection{Paths: dirs, Keep: keep}, wanted, visit)
		}
		done = append(done, dirs...)
	}
}

// rings returns ever wider directories around some files: their own, those
// halfway up, which in a large project are their packages, and the top.
func (x *index) rings(names []string) (rings [3][]string) {
	seen := map[string]bool{x.change.Top: true}
	for _, name := range names {
		parts := strings.Split(path.Dir(name), "/")
		for i, depth := range []int{len(parts), (len(parts) + 1) / 2} {
			if dir := x.change.Path(path.Join(parts[:depth]...)); !seen[dir] && len(rings[i]) < maxNearDirs {
				rings[i], seen[dir] = append(rings[i], dir), true
			}
		}
	}
	rings[2] = []string{x.change.Top}
	return rings
}

// wanted reports whether a file is the project's own code, and not one that the review leaves out.
func (x *index) wanted(name, text string) bool {
	changed := x.change.File(name)
	return len(text) <= maxFileBytes && (changed == nil || changed.Skip == skip.None) && !x.change.Excludes(name) &&
		!x.change.Withholds(name) && !skip.IsThirdParty(name) && !skip.IsGenerated([]byte(text[:min(len(text), 2<<10)]))
}

// pattern matches the names that are not yet known to be common. It is nil if there are none.
func (x *index) pattern() *pattern.Pattern {
	var names []string
	for name, found := range x.names {
		if !found.common() {
			names = append(names, regexp.QuoteMeta(name))
		}
	}
	if len(names) == 0 {
		return nil
	}
	slices.Sort(names)
	compiled, _ := pattern.Compile(`\b(` + strings.Join(names, "|") + `)\b`)
	return compiled
}

// scan notes the names on one line.
func (x *index) scan(l line) {
	text := l.file.lines[l.at]
	if len(text) > maxLineBytes {
		return
	}
	for name, assigned := range namesIn(text) {
		switch found := x.names[name]; {
		case found == nil, found.common():
		case !isCode(text) || isImport(text):
			return
		case l.file.test:
			found.inTests.add(l)
		case defines(text) == name:
			found.definitions.add(l)
		case assigned:
			found.assignments.add(l)
		default:
			found.reads.add(l)
		}
	}
}
