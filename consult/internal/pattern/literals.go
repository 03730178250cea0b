package pattern

import (
	"math/bits"
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

const (
	// maxVariants limits the texts that the parts of a sequence are multiplied out to.
	maxVariants = 32
	// Literals shorter than minLiteral occur on too many lines to help, and more than maxLiteral bytes add nothing.
	minLiteral, maxLiteral = 3, 16
)

// facts is what is known of the texts that an expression matches, with ASCII letters in either case.
type facts struct {
	// exact holds every text that matches, or is nil if there are too many.
	exact []string
	// Every match holds one of required. It is nil if nothing is known.
	required []string
}

func exactly(texts ...string) facts { return facts{exact: texts, required: texts} }

func analyze(tree *syntax.Regexp) facts {
	switch tree.Op {
	case syntax.OpEmptyMatch, syntax.OpBeginLine, syntax.OpEndLine, syntax.OpBeginText, syntax.OpEndText,
		syntax.OpWordBoundary, syntax.OpNoWordBoundary:
		return exactly("")
	case syntax.OpLiteral:
		var parts []facts
		for _, r := range tree.Rune {
			runes := []rune{r}
			for other := unicode.SimpleFold(r); tree.Flags&syntax.FoldCase != 0 && other != r; {
				runes, other = append(runes, other), unicode.SimpleFold(other)
			}
			parts = append(parts, oneOf(runes))
		}
		return sequence(parts)
	case syntax.OpCharClass:
		var runes []rune
		for bounds := range slices.Chunk(tree.Rune, 2) {
			for r := bounds[0]; r <= bounds[1]; r++ {
				if runes = append(runes, r); len(runes) > 2*maxVariants {
					return facts{}
				}
			}
		}
		return oneOf(runes)
	case syntax.OpCapture:
		return analyze(tree.Sub[0])
	case syntax.OpPlus:
		return facts{required: analyze(tree.Sub[0]).required}
	case syntax.OpQuest:
		return either([]facts{analyze(tree.Sub[0]), exactly("")})
	case syntax.OpConcat, syntax.OpAlternate:
		var parts []facts
		for _, sub := range tree.Sub {
			parts = append(parts, analyze(sub))
		}
		if tree.Op == syntax.OpConcat {
			return sequence(parts)
		}
		return either(parts)
	}
	return facts{}
}

// oneOf describes one character out of several. Where k or s will do, it leaves out the Kelvin sign and the long s,
// which are their other cases: nobody who searches means those, and they would double the texts at each such letter.
func oneOf(runes []rune) facts {
	var texts []string
	for _, r := range runes {
		if r < utf8.RuneSelf {
			r = unicode.ToLower(r)
		}
		rare := r == '\u212a' && slices.Contains(runes, 'k') || r == '\u017f' && slices.Contains(runes, 's')
		if !rare && !slices.Contains(texts, string(r)) {
			texts = append(texts, string(r))
		}
	}
	return exactly(texts...)
}

func either(parts []facts) facts {
	all := parts[0]
	join := func(a, b []string) []string {
		if a == nil || b == nil {
			return nil
		}
		return append(a, b...)
	}
	all.exact, all.required = slices.Clip(all.exact), slices.Clip(all.required)
	for _, part := range parts[1:] {
		all = facts{exact: join(all.exact, part.exact), required: join(all.required, part.required)}
	}
	return all
}

// sequence multiplies out each run of exact parts, and requires the run or part whose shortest text is longest.
func sequence(parts []facts) facts {
	var best []string
	consider := func(texts []string) {
		if shortest(texts) > shortest(best) {
			best = texts
		}
	}
	run, whole := []string{""}, true
	for _, part := range parts {
		consider(part.required)
		switch {
		case part.exact == nil:
			run, whole = []string{""}, false
		case len(run)*len(part.exact) > max(maxVariants, len(run), len(part.exact)), len(run[0]) > 4*maxLiteral:
			run, whole = part.exact, false
		default:
			var longer []string
			for _, before := range run {
				for _, after := range part.exact {
					longer = append(longer, before+after)
				}
			}
			run = longer
			consider(run)
		}
	}
	if whole {
		return facts{exact: run, required: best}
	}
	return facts{required: best}
}

func shortest(texts []string) int {
	length := min(maxLiteral, len(texts)*maxLiteral)
	for _, text := range texts {
		length = min(length, len(text))
	}
	return length
}

// literals finds where one of many texts may be, in either case. It does not look at every byte. Any occurrence
// covers one of the offsets that are a stride apart, so it looks up the few bytes at each in a table of all the
// pieces of the texts.
type literals struct {
	texts []string
	// sorted holds the texts in the order of [compareFolded], without any that starts with another.
	sorted         []string
	stride, length int
	// mask keeps as many of four bytes as a piece has.
	mask uint32
	// table has, for a piece's hash, a bit for each offset at which a text has such a piece.
	table [1 << hashBits]uint16
}

const hashBits = 14

func newLiterals(texts []string) *literals {
	length := shortest(texts)
	if length < minLiteral {
		return nil
	}
	width := min(4, length)
	l := &literals{texts: texts, stride: length - width + 1, length: length, mask: 1<<(8*width) - 1}
	for _, text := range slices.SortedFunc(slices.Values(texts), compareFolded) {
		if len(l.sorted) == 0 || !hasPrefix(text, l.sorted[len(l.sorted)-1]) {
			l.sorted = append(l.sorted, text)
		}
		for offset := range l.stride {
			l.table[l.hash(text[offset:]+"    ")] |= 1 << offset
		}
	}
	return l
}

// hash is of the first four bytes. Setting the bit 0x20 in each makes the two cases of a letter one.
func (l *literals) hash(text string) uint32 {
	_ = text[3]
	four := uint32(text[0]) | uint32(text[1])<<8 | uint32(text[2])<<16 | uint32(text[3])<<24
	return (four | 0x20202020) & l.mask * 0x9e3779b1 >> (32 - hashBits)
}

// index returns an offset in the first line that may hold one of the texts, or -1.
func (l *literals) index(text string) int {
	for i := l.next(text, 0); i >= 0; i = l.next(text, i+l.stride) {
		for offsets := l.table[l.hash(text[i:])]; offsets != 0; offsets &= offsets - 1 {
			if start := i - bits.TrailingZeros16(offsets); start >= 0 && l.starts(text[start:]) {
				return i
			}
		}
	}
	// The loop cannot see a piece of three bytes at the very end.
	if end := len(text) - minLiteral; l.length == minLiteral && end >= 0 && l.table[l.hash(text[end:]+" ")] != 0 {
		return end
	}
	return -1
}

// next returns the first offset, in strides from i, whose bytes are in the table, or -1. Nearly all the time is
// spent here, and the loop is fastest alone in its function.
func (l *literals) next(text string, i int) int {
	for stride := l.stride; i >= 0 && i < len(text)-3; i += stride {
		if l.table[l.hash(text[i:i+4])] != 0 {
			return i
		}
	}
	return -1
}

// starts reports whether text starts with one of the texts. Only the last that does not sort after it can be that.
func (l *literals) starts(text string) bool {
	i, same := slices.BinarySearchFunc(l.sorted, text, compareFolded)
	return same || i > 0 && hasPrefix(text, l.sorted[i-1])
}

func hasPrefix(text, prefix string) bool {
	return compareFolded(text[:min(len(text), len(prefix))], prefix) == 0
}

// compareFolded orders texts as if the bit 0x20 were set in every byte.
func compareFolded(a, b string) int {
	for i := range min(len(a), len(b)) {
		if difference := int(a[i]|0x20) - int(b[i]|0x20); difference != 0 {
			return difference
		}
	}
	return len(a) - len(b)
}
