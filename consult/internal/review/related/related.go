// Package related chooses the code outside a diff that a reviewer is most
// likely to need: the rest of each changed function, the callers of changed
// declarations, the definitions of what changed lines use, and other uses of their rare names.
package related

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/diff"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review/changes"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review/outline"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review/page"
)

// Find returns the related code of each part of a review, at most limit bytes for each.
// A review can do without it, so whatever cannot be read in time is left out.
func Find(ctx context.Context, change *changes.Change, parts [][]page.Page, limit int) []string {
	all := &index{change: change, names: map[string]*occurrences{}, files: map[string]*source{}}
	choices := make([]*choice, len(parts))
	for i, pages := range parts {
		choices[i] = study(all, pages, maxNames/len(parts))
	}
	all.search(ctx)
	texts := make([]string, len(parts))
	for i, c := range choices {
		c.offerOccurrences(all)
		texts[i] = c.best(limit)
	}
	return texts
}

// source is a file from which code may be shown.
type source struct {
	name  string
	lines []string
	test  bool
}

func (s *source) weight() float64 {
	if s.test {
		return testWeight
	}
	return 1
}

// line is a line of a source, counted from 0.
type line struct {
	file *source
	at   int
}

// snippet is some lines that are shown together or not at all.
type snippet struct {
	file *source
	diff.Span
}

// choice gathers the candidates for one part.
type choice struct {
	// names are those worth looking for, each with what the change has to do with it.
	names map[string]*interest
	// shown holds the lines that the model sees anyway.
	shown  map[line]bool
	scores map[snippet]float64
}

// A snippet is worth its tokens if it scores minScore, and one more for each bytesPerScore that are taken already.
const (
	minScore      = 7
	bytesPerScore = 1200
)

// best takes the snippets in order of their scores, as long as they fit.
func (c *choice) best(limit int) string {
	ranked := slices.SortedFunc(maps.Keys(c.scores), func(a, b snippet) int {
		return cmp.Or(cmp.Compare(c.scores[b], c.scores[a]),
			strings.Compare(a.file.name, b.file.name), a.Start-b.Start, a.End-b.End)
	})
	chosen := map[*source][]int{}
	var files []*source
	taken := 0
	for _, s := range ranked[:min(len(ranked), maxSnippets)] {
		if c.scores[s] < minScore+float64(taken)/bytesPerScore {
			break
		}
		var fresh []int
		for _, at := range s.withHeading() {
			if !c.shown[line{s.file, at}] {
				fresh = append(fresh, at)
			}
		}
		// The header of a file that is shown already pays for the gaps around the snippet.
		size := len(excerpt(s.file, fresh))
		if chosen[s.file] != nil {
			size += len("...\n") - len(excerpt(s.file, nil))
		}
		if len(fresh) == 0 || taken+size > limit {
			continue
		}
		if taken += size; chosen[s.file] == nil {
			files = append(files, s.file)
		}
		chosen[s.file] = append(chosen[s.file], fresh...)
		for _, at := range fresh {
			c.shown[line{s.file, at}] = true
		}
	}
	var out strings.Builder
	for _, file := range files {
		out.WriteString(excerpt(file, slices.Sorted(slices.Values(chosen[file]))))
	}
	return out.String()
}

// maxSnippets is how many of the best are tried, and reach how far above one its function may start.
const (
	maxSnippets = 200
	reach       = 1000
)

func excerpt(file *source, lines []int) string {
	return page.Excerpt(file.name, "excerpt", file.lines, lines).String()
}

// withHeading returns the snippet's lines, after the one that declares what they lie in.
func (s snippet) withHeading() (lines []int) {
	for _, at := range outline.Enclosing(s.file.lines, (s.Start+s.End)/2, max(0, s.Start-reach)) {
		if _, name := outline.Declares(s.file.lines[at]); name != "" && at < s.Start {
			lines = append(lines, at)
			break
		}
	}
	for at := s.Start; at < s.End; at++ {
		lines = append(lines, at)
	}
	return lines
}

// offer adds to the score of some lines, which may reach past either end of the file.
func (c *choice) offer(file *source, start, end int, score float64) {
	start, end = max(start, 0), min(end, len(file.lines))
	for start < end && strings.TrimSpace(file.lines[start]) == "" {
		start++
	}
	for start < end && strings.TrimSpace(file.lines[end-1]) == "" {
		end--
	}
	if start < end {
		c.scores[snippet{file, diff.Span{Start: start, End: end}}] += score
	}
}
