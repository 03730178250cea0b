package edits

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/match"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

const (
	// maxContextBytes is how much context, beyond the file's own size, may be
	// added to one file's edits to make them unique. Past that its remaining
	// edits are joined into one, since in repetitive text each of them could
	// need the whole file.
	maxContextBytes = 1 << 20
	// lineReach is how far context stretches to end at a line's boundary.
	lineReach = 200
	// maxMatches is how many matches are examined before text counts as repeated.
	maxMatches = 32
)

// rewrite is one file with its changes made. They are made from the top down,
// so at each step the file is a head of made followed by a tail of before, and
// two fixed texts answer every search.
type rewrite struct {
	src     *source
	changes []*change
	placed  []span // where each change's text is in made
	// made is the file with every change. after is the same, less any final newlines that the last step removes.
	before, made, after string
	inBefore, inMade    *match.Index
}

func newRewrite(src *source, changes []*change) *rewrite {
	r := &rewrite{src: src, changes: changes, before: src.raw}
	var made strings.Builder
	made.Grow(len(src.raw))
	copied := 0
	for _, c := range changes {
		made.WriteString(src.raw[copied:c.old.start])
		r.placed = append(r.placed, span{made.Len(), made.Len() + len(c.text)})
		made.WriteString(c.text)
		copied = c.old.end
	}
	made.WriteString(src.raw[copied:])
	// Removing the last line makes another the last, which must then end as the file did.
	r.made, r.after = made.String(), src.withFinalNewline(made.String())
	r.placed[len(changes)-1].end += len(r.after) - len(r.made)
	if len(r.after) > len(r.made) {
		r.made = r.after
	}
	r.inBefore, r.inMade = match.NewIndex(r.before), match.NewIndex(r.made)
	return r
}

// steps returns the changes as edits for a tool that replaces one exact match.
func (r *rewrite) steps() ([]schema.Edit, error) {
	edits := make([]schema.Edit, 0, len(r.changes))
	before, made := r.before, r.made
	var madeKeys []span
	if len(r.src.keys) > 0 {
		madeKeys = r.src.keyLines(made)
	}
	budget := len(before) + maxContextBytes
	line, counted := 1, 0
	for first, last := 0, 0; first < len(r.changes); first = last + 1 {
		if last = first; budget < 0 {
			last = len(r.changes) - 1
		}
		old := span{r.changes[first].old.start, r.changes[last].old.end}
		placed := span{r.placed[first].start, r.placed[last].end}
		var proposals []*proposal
		for _, c := range r.changes[first : last+1] {
			proposals = append(proposals, c.proposal)
		}
		if placed.start <= placed.end && made[placed.start:placed.end] == before[old.start:old.end] {
			reject(proposals, errNoChange)
			continue
		}

		at := seam{made: placed.start, before: old.start}
		from, to := r.widen(at, min(placed.start, placed.end), old.end)
		if overlaps(madeKeys, from, at.made) || overlaps(r.src.keys, old.start, to) {
			return nil, errNearKey
		}
		budget -= at.made - from + to - old.end
		line += strings.Count(made[counted:at.made], r.src.newline)
		counted = at.made
		edits = append(edits, schema.Edit{
			Action:      schema.Replace,
			File:        r.src.name,
			StartLine:   line - strings.Count(made[from:at.made], r.src.newline),
			OldCode:     r.across(at, from, to),
			NewCode:     made[from:placed.end] + before[old.end:to],
			Description: describe(proposals),
		})
	}
	return edits, nil
}

// describe joins the distinct descriptions of proposals.
func describe(proposals []*proposal) string {
	var lines []string
	seen := map[string]bool{"": true}
	for _, p := range proposals {
		if !seen[p.Description] {
			seen[p.Description] = true
			lines = append(lines, p.Description)
		}
	}
	return strings.Join(lines, "\n")
}

// seam is the file at one step: made up to one offset, then before from another.
type seam struct{ made, before int }

// across returns the text from an offset in made, over the seam, to one in before.
func (r *rewrite) across(at seam, from, to int) string {
	return r.made[from:at.made] + r.before[at.before:to]
}

// widen grows the text across a seam until it is unique, as the whole file is.
func (r *rewrite) widen(at seam, start, end int) (from, to int) {
	from, to = start, end
	for reach := 0; (from > 0 || to < len(r.before)) && !r.unique(at, from, to); reach = max(8, 2*reach) {
		from = backToBoundary(r.made, max(0, start-reach))
		to = onToBoundary(r.before, min(len(r.before), end+reach))
	}
	return from, to
}

// unique reports whether the text across a seam is sure to occur only there.
func (r *rewrite) unique(at seam, from, to int) bool {
	text := r.across(at, from, to)
	if text == "" {
		return false
	}
	near := r.across(at, max(0, from-len(text)), min(len(r.before), to+len(text)))
	if len(match.Scan(near, text, 2)) > 1 {
		return false
	}
	// Any other occurrence lies wholly on one side of the seam.
	below := r.inBefore.Find(text, maxMatches)
	if len(below) == maxMatches || slices.ContainsFunc(below, func(i int) bool { return i > at.before }) {
		return false
	}
	above := r.inMade.Find(text, maxMatches)
	return len(above) < maxMatches &&
		!slices.ContainsFunc(above, func(i int) bool { return i < from && i+len(text) <= at.made })
}

// backToBoundary moves an offset back to the start of its line or, in a long
// line, of its character.
func backToBoundary(text string, offset int) int {
	floor := max(0, offset-lineReach)
	if i := strings.LastIndexByte(text[floor:offset], '\n'); i >= 0 || floor == 0 {
		return floor + i + 1
	}
	for splitsCharacter(text, offset) {
		offset--
	}
	return offset
}

// onToBoundary moves an offset on to the end of its line or, in a long line, of
// its character.
func onToBoundary(text string, offset int) int {
	from := max(0, offset-1)
	ceiling := min(len(text), offset+lineReach)
	if i := strings.IndexByte(text[from:ceiling], '\n'); i >= 0 {
		return from + i + 1
	}
	if ceiling == len(text) {
		return ceiling
	}
	for splitsCharacter(text, offset) {
		offset++
	}
	return offset
}

// splitsCharacter reports whether offset is inside a rune or a CRLF.
func splitsCharacter(text string, offset int) bool {
	return 0 < offset && offset < len(text) &&
		(!utf8.RuneStart(text[offset]) || text[offset-1:offset+1] == "\r\n")
}
