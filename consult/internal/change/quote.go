package change

import (
	"regexp"
	"sort"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// haystack is one version of a file, ready to be searched for quotes.
type haystack struct {
	lines   []string
	flat    string // the lines, flattened
	ends    []int  // where each line ends in flat
	changed []span
}

func newHaystack(t text, edits []edit, side func(edit) span) *haystack {
	h := &haystack{lines: t.lines()}
	h.flat, h.ends = flatten(h.lines)
	for _, e := range edits {
		if s := side(e); s.start < s.end {
			h.changed = append(h.changed, s)
		}
	}
	return h
}

// flatten joins the words of lines, as rendered, with single spaces, so that
// indentation and wrapping do not count.
func flatten(lines []string) (flat string, ends []int) {
	var b strings.Builder
	ends = make([]int, len(lines))
	for i, line := range lines {
		for word := range strings.FieldsSeq(visible(line)) {
			if b.Len() > 0 {
				b.WriteByte(' ')
			}
			b.WriteString(word)
		}
		ends[i] = b.Len()
	}
	return b.String(), ends
}

// match is a place where a quote occurs.
type match struct {
	span
	inDiff   bool
	distance int // in lines, from the claimed one
}

// nearest finds the occurrence of quote that starts closest to line, counted
// from 1. A quote may not begin or end inside a word: "n = 1" is not in "n = 10".
func (h *haystack) nearest(quote []string, line int, onlyInDiff bool) (best match, found bool) {
	needle, _ := flatten(quote)
	if h == nil || needle == "" {
		return match{}, false
	}
	line = min(max(line, 1), MaxFileBytes) // no distance may overflow
	for from := 0; ; {
		offset := strings.Index(h.flat[from:], needle)
		if offset < 0 {
			return best, found
		}
		start, end := from+offset, from+offset+len(needle)
		from = start + 1
		if h.splitsWord(start) || h.splitsWord(end) {
			continue
		}
		m := match{span: span{sort.SearchInts(h.ends, start+1), sort.SearchInts(h.ends, end) + 1}}
		m.distance = max(m.start+1-line, line-m.start-1)
		next := sort.Search(len(h.changed), func(i int) bool { return h.changed[i].end > m.start })
		m.inDiff = next < len(h.changed) && h.changed[next].start < m.end
		if found && m.distance > best.distance {
			return best, true // later ones are further still
		}
		if (m.inDiff || !onlyInDiff) && (!found || m.distance < best.distance || m.inDiff && !best.inDiff) {
			best, found = m, true
		}
	}
}

func (h *haystack) splitsWord(at int) bool {
	word := func(b byte) bool { return b == '_' || '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z' }
	return 0 < at && at < len(h.flat) && word(h.flat[at-1]) && word(h.flat[at])
}

// gutters match what may precede code in a quote, and capture its diff mark.
// They are tried in order; the first takes the quote as it stands.
var gutters = []*regexp.Regexp{
	regexp.MustCompile(`^()`),
	regexp.MustCompile(`^\s*([+-]?)\s*\d+\s*\|`),
	regexp.MustCompile(`^\s*([+-])`),
	regexp.MustCompile(`^([+-])`),
	regexp.MustCompile(`^\s*([+-]?)\s*\d+(?::|\s|$)`),
	regexp.MustCompile(`^\s*\d+\s*[|:]?\s*([+-]?)`),
}

// unmark strips gutter from the lines of quote, and sorts them into the old
// version and the new. A quote that only removes is of the old version alone.
func unmark(quote string, gutter *regexp.Regexp) (before, after []string) {
	marks := map[string]bool{}
	for line := range strings.Lines(strings.TrimPrefix(quote, bom)) {
		line = strings.TrimRight(line, "\r\n")
		var mark string
		if m := gutter.FindStringSubmatch(line); m != nil {
			line, mark = line[len(m[0]):], m[1]
		}
		marks[mark] = true
		if mark != "+" {
			before = append(before, line)
		}
		if mark != "-" {
			after = append(after, line)
		}
	}
	if marks["-"] && !marks["+"] {
		return before, nil
	}
	return before, after
}

// find locates claim in the new version or in removed lines. Where both fit,
// the new wins unless it is unchanged code and the removed is nearer.
func (s source) find(claim schema.Claim) (schema.Finding, bool) {
	for _, gutter := range gutters {
		before, after := unmark(claim.Quote, gutter)
		m, present := s.after.nearest(after, claim.Line, false)
		old, removed := s.before.nearest(before, claim.Line, true)
		removed = removed && (!present || !m.inDiff && old.distance < m.distance)
		version := s.after
		if removed {
			m, version = old, s.before
		} else if !present {
			continue
		}
		claim.File, claim.Line, claim.Quote = s.path, m.start+1, strings.Join(version.lines[m.start:m.end], "\n")
		return schema.Finding{Claim: claim, EndLine: m.end, InDiff: m.inDiff, Removed: removed}, true
	}
	return schema.Finding{}, false
}
