package match

import (
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// form is a text without the differences that a tier forgives.
type form struct {
	text     string
	rewrites []rewrite
	index    *Index
	starts   []int // where each line starts
}

// rewrite is a piece that folding changed. It says where the piece ends in the form and in the original.
type rewrite struct {
	end, originalEnd int
	removed          bool
}

// fold makes the form of a text for a tier.
func fold(text string, tier Tier) *form {
	if tier == Exact {
		return &form{text: text}
	}
	var f form
	var out strings.Builder
	out.Grow(len(text))
	for at := 0; at < len(text); {
		size, folded := foldPiece(text, at, tier)
		out.WriteString(folded)
		if at += size; len(folded) != size {
			f.rewrites = append(f.rewrites, rewrite{out.Len(), at, folded == ""})
		}
	}
	f.text = out.String()
	return &f
}

// foldPiece folds the run of blanks, or else the characters, that start at an offset.
func foldPiece(text string, at int, tier Tier) (size int, folded string) {
	rest := text[at:]
	for size < len(rest) && '!' <= rest[size] && rest[size] <= '~' {
		size++
	}
	if size > 1 {
		return size - 1, rest[:size-1] // the last one may carry an accent
	}
	if tier == Reflowed {
		if size = len(rest) - len(strings.TrimLeftFunc(rest, unicode.IsSpace)); size > 0 {
			return size, " "
		}
	}
	after := trimLeft(rest)
	switch size = len(rest) - len(after); {
	case size > 0 && (after == "" || after[0] == '\n' || tier == Indentation && (at == 0 || text[at-1] == '\n')):
		return size, ""
	case size > 0:
		return size, strings.Map(plain, rest[:size])
	case len(rest) == 1 || rest[0] < utf8.RuneSelf && rest[1] < utf8.RuneSelf:
		return 1, rest[:1]
	}
	if size = norm.NFC.NextBoundaryInString(rest, true); !utf8.ValidString(rest[:size]) {
		return 1, rest[:1]
	}
	return size, strings.Map(plain, norm.NFC.String(rest[:size]))
}

// plain returns the ASCII character that models write in place of r, or r.
func plain(r rune) rune {
	switch {
	case r < utf8.RuneSelf:
	case IsBlank(r):
		return ' '
	case '‘' <= r && r <= '‛':
		return '\''
	case '“' <= r && r <= '‟':
		return '"'
	case '‐' <= r && r <= '—', r == '−':
		return '-'
	}
	return r
}

// original returns the shortest range of the original text that folds to a range of the form.
func (f *form) original(start, end int) (from, to int) {
	shift := func(offset int, passed func(rewrite) bool) int {
		n := sort.Search(len(f.rewrites), func(i int) bool { return !passed(f.rewrites[i]) })
		if n == 0 {
			return offset
		}
		return offset + f.rewrites[n-1].originalEnd - f.rewrites[n-1].end
	}
	return shift(start, func(r rewrite) bool { return r.end <= start }),
		shift(end, func(r rewrite) bool { return r.end < end || r.end == end && !r.removed })
}

func (f *form) lineStart(line int) int {
	if line = max(line, 1); line > len(f.starts) {
		return len(f.text)
	}
	return f.starts[line-1]
}

// IsBlank reports whether r is a tab, or a space of any kind.
func IsBlank(r rune) bool {
	return r == ' ' || r == '\t' || r >= utf8.RuneSelf && unicode.Is(unicode.Zs, r)
}

func trimLeft(s string) string  { return strings.TrimLeftFunc(s, IsBlank) }
func trimRight(s string) string { return strings.TrimRightFunc(s, IsBlank) }
