package match

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// operators holds the pairs of characters that common languages read as one operator, or as a part of one.
const operators = " == != <= >= += -= *= /= %= &= |= ^= ~= := ?= && || ++ -- ** // /* */ << >> -> <- => :: ?? ?. .. " +
	"=~ !~ |> <> ## "

// clauseBytes is how far [inClause] looks for the end of a clause.
const clauseBytes = 300

// Splits reports whether an offset is inside a token: a word in any script, a
// name with hyphens, a number, an operator, or a run of blanks such as an indent.
func Splits(text string, at int) bool {
	if at <= 0 || at >= len(text) {
		return false
	}
	left, leftSize := utf8.DecodeLastRuneInString(text[:at])
	right, rightSize := utf8.DecodeRuneInString(text[at:])
	farLeft, _ := utf8.DecodeLastRuneInString(text[:at-leftSize])
	farRight, _ := utf8.DecodeRuneInString(text[at+rightSize:])
	switch {
	case left == '\n':
		return false
	case !utf8.RuneStart(text[at]), unicode.IsMark(right), left == '\u200d', right == '\u200d':
		return true
	case IsWord(left) && IsWord(right):
		// The letter of an escape such as \n is not a part of the word after it.
		escape := farLeft == '\\' && strings.ContainsRune("nrt", left)
		prose := (unspaced(left) || unspaced(right)) && inClause(text[at:])
		return !escape && !prose
	case left == '-' && IsWord(right):
		return IsWord(farLeft) || farLeft == '-'
	case right == '-' && IsWord(left):
		return IsWord(farRight)
	case left == '.' && unicode.IsDigit(right):
		return farLeft != '.'
	case right == '.' && unicode.IsDigit(left):
		return unicode.IsDigit(farRight)
	case left == '>' && right == '>':
		return IsBlank(farLeft) // List<List<T>> holds no shift
	case IsBlank(left) || IsBlank(right):
		return IsBlank(left) && IsBlank(right)
	}
	return strings.Contains(operators, text[at-1:at+1])
}

// IsWord reports whether r can be a part of a name or a number.
func IsWord(r rune) bool {
	return r == '_' || r == '$' || unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r)
}

// unspaced reports whether r is of a script that puts no spaces between its words.
func unspaced(r rune) bool {
	return r >= utf8.RuneSelf && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana)
}

// inClause reports whether the letters that start text run up to Chinese or
// Japanese punctuation, which makes them prose and not one name.
func inClause(text string) bool {
	next, _ := utf8.DecodeRuneInString(strings.TrimLeftFunc(text[:min(len(text), clauseBytes)], IsWord))
	return strings.ContainsRune("。、，！？：；」）", next)
}
