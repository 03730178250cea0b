package related

import (
	"context"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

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
	// maxNearDirs is how many directories of the change are searched ahead of the rest.
	maxNearDirs = 4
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

// search looks in the changed files, then in their directories, then everywhere, until ctx ends.
func (x *index) search(ctx context.Context) {
	languages := map[string]bool{}
	var near []string
	for _, name := range slices.Sorted(maps.Keys(x.files)) {
		languages[language(name)] = true
		dir := x.change.Path(path.Dir(name))
		if len(near) < maxNearDirs && dir != x.change.Top && !slices.Contains(near, dir) {
			near = append(near, dir)
		}
		for at := 0; at < len(x.files[name].lines) && (at%1000 != 0 || ctx.Err() == nil); at++ {
			x.scan(line{x.files[name], at})
		}
	}
	top := len(strings.TrimSuffix(x.change.Top, string(filepath.Separator))) + 1
	searched := maps.Clone(x.files)
	for _, dirs := range [][]string{near, {x.change.Top}} {
		names := x.pattern()
		if names == nil || len(dirs) == 0 {
			continue
		}
		keep := func(path string) bool { return languages[language(path)] }
		_, _ = x.change.Reviewed.Search(ctx, snapshot.Selection{Paths: dirs, Keep: keep}, names, func(found snapshot.Found) bool {
			if name := filepath.ToSlash(found.Path[top:]); searched[name] == nil && x.wanted(name, found.Text.Body) {
				searched[name] = x.add(name, found.Text.Body)
				for _, match := range found.Matches {
					x.scan(line{searched[name], match.Line - 1})
				}
			}
			return ctx.Err() == nil
		})
	}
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
	if !isCode(text) || isImport(text) {
		return
	}
	defined := sync.OnceValue(func() string { return defines(text) })
	for name, assigned := range namesIn(text) {
		switch found := x.names[name]; {
		case found == nil, found.common():
		case l.file.test:
			found.inTests.add(l)
		case defined() == name:
			found.definitions.add(l)
		case assigned:
			found.assignments.add(l)
		default:
			found.reads.add(l)
		}
	}
}
