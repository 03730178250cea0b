package findings

import (
	"cmp"
	"context"
	"slices"
	"sort"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/access"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/diff"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/match"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review/changes"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review/page"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review/skip"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// source is a file to search, or the reason why it cannot be searched.
type source struct {
	name          string
	before, after version
	edits         []diff.Edit
	problem       error
}

// version is one side of a file.
type version struct {
	lines []string
	// shown is the text as the model saw it.
	shown *match.Text
}

func newVersion(text string) version {
	return version{changes.Lines(text), match.New(page.Visible(text))}
}

func (l *Locator) source(ctx context.Context, name string) *source {
	if l.sources[name] != nil {
		return l.sources[name]
	}
	s := &source{name: name}
	if f := l.change.File(name); f != nil && f.Skip == skip.None {
		s = &source{name: f.Path, before: newVersion(f.Before), after: newVersion(f.After), edits: f.Edits}
	} else {
		text, _, err := l.change.Text(ctx, name)
		s.before, s.after, s.problem = newVersion(""), newVersion(text), err
	}
	l.sources[name] = s
	return s
}

// place is where a quote fits, in the new version or among the removed lines.
type place struct {
	match.Place
	removed bool
	// edit is the one that the place touches, or nil.
	edit *diff.Edit
}

// past is what is known of where a finding was in an earlier review.
type past struct {
	removed, inDiff bool
	neighbors       [2]string
}

// find locates a claim. was is nil unless the claim is a finding of an earlier review.
func (s *source) find(claim schema.Claim, was *past) (Item, error) {
	if s.problem != nil {
		return Item{}, s.problem
	}
	for reading := range match.Readings(page.Visible(strings.ReplaceAll(claim.Quote, "\r\n", "\n"))) {
		present, removed := s.places(reading.Text, false), s.places(reading.Old, true)
		switch {
		case was == nil:
		case was.removed:
			present, removed = nil, s.likeBefore(removed, *was)
		default:
			present, removed = s.likeBefore(present, *was), nil
		}
		if len(present)+len(removed) == 0 {
			continue
		}
		best := likeliest(present, removed, claim.Line)
		certain := len(present)+len(removed) == 1 || best.Line == claim.Line
		if best.Tier == match.Elided && !certain {
			return Item{}, errSeveral
		}
		if was != nil {
			certain = certain && s.sharedNeighbors(best, *was) > 0
		}
		return s.item(claim, best, certain), nil
	}
	return Item{}, errNoMatch
}

func (s *source) side(removed bool) version {
	if removed {
		return s.before
	}
	return s.after
}

// places returns where a quote fits in the new version, or else where it touches removed lines.
func (s *source) places(quote string, removed bool) (places []place) {
	span := func(e diff.Edit) diff.Span {
		if removed {
			return e.Removed
		}
		return e.Added
	}
	edits := slices.DeleteFunc(slices.Clone(s.edits), func(e diff.Edit) bool { return span(e).Len() == 0 })
	for _, found := range s.side(removed).shown.All(quote) {
		p := place{Place: found, removed: removed}
		next := sort.Search(len(edits), func(i int) bool { return span(edits[i]).End >= found.Line })
		if next < len(edits) && span(edits[next]).Start < found.EndLine {
			p.edit = &edits[next]
		}
		if p.edit != nil || !removed {
			places = append(places, p)
		}
	}
	return places
}

// likeliest chooses among places, of which there is at least one. Where both
// versions fit, the new wins unless it is unchanged code and the removed is likelier.
func likeliest(present, removed []place, line int) place {
	compare := func(a, b place) int {
		unchanged := func(p place) int { return count(p.edit == nil) }
		return cmp.Or(match.Compare(a.Place, b.Place, line), unchanged(a)-unchanged(b))
	}
	if len(present) == 0 {
		return slices.MinFunc(removed, compare)
	}
	best := slices.MinFunc(present, compare)
	if len(removed) > 0 && best.edit == nil {
		if old := slices.MinFunc(removed, compare); match.Compare(old.Place, best.Place, line) < 0 {
			return old
		}
	}
	return best
}

func count(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// likeBefore keeps the places that look most like the one that a finding had.
// Its old line number says little once lines have moved.
func (s *source) likeBefore(places []place, was past) []place {
	likeness := func(p place) int { return 2*s.sharedNeighbors(p, was) + count(p.edit != nil == was.inDiff) }
	most := 0
	for _, p := range places {
		most = max(most, likeness(p))
	}
	return slices.DeleteFunc(places, func(p place) bool { return likeness(p) < most })
}

func (s *source) sharedNeighbors(p place, was past) int {
	now := s.neighbors(p)
	return count(now[0] == was.neighbors[0]) + count(now[1] == was.neighbors[1])
}

// neighbors returns digests of the two lines above a place, and of the two below.
func (s *source) neighbors(p place) [2]string {
	lines := s.side(p.removed).lines
	return [2]string{
		changes.Digest(lines[max(0, p.Line-3) : p.Line-1]...),
		changes.Digest(lines[p.EndLine:min(len(lines), p.EndLine+2)]...),
	}
}

// item moves a claim to a place. certain means that no other place can be meant.
func (s *source) item(claim schema.Claim, p place, certain bool) Item {
	version := s.side(p.removed)
	lines := version.lines[p.Line-1 : p.EndLine]
	quote := strings.Join(lines, "\n")
	// A replacement erases whole lines, so the model must have quoted all of them, and as they really are.
	if !certain || p.removed || asLines(claim.Quote) != quote || strings.Contains(quote, access.Redacted) ||
		len(quote) > maxQuoteBytes {
		claim.Replacement = nil
	} else if claim.Replacement != nil {
		claim.Replacement = new(asLines(*claim.Replacement))
	}
	long := func(line string) bool { return len(line) > maxLineBytes }
	if claim.Replacement == nil && slices.ContainsFunc(lines, long) {
		quote = version.shown.String()[p.Start:p.End]
	}
	claim.File, claim.Line, claim.Quote = s.name, p.Line, cut(quote)
	finding := schema.Finding{Claim: claim, EndLine: p.EndLine, InDiff: p.edit != nil, Removed: p.removed}
	if p.removed {
		finding.NearLine = min(p.edit.Added.Start+1, len(s.after.lines))
	}
	return Item{Finding: finding, Neighbors: s.neighbors(p)}
}

// cut shortens a quote so that it can still be found: it ends with the mark of an elision.
func cut(quote string) string {
	if len(quote) <= maxQuoteBytes {
		return quote
	}
	end := maxQuoteBytes
	for end > maxQuoteBytes/2 && match.Splits(quote, end) {
		end--
	}
	return strings.ToValidUTF8(quote[:end], "") + "…"
}

// asLines returns a text with LF between its lines, and none after the last.
func asLines(text string) string {
	return strings.TrimSuffix(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
}
