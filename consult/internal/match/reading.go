package match

import (
	"cmp"
	"iter"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// Reading is one way to take a quote.
type Reading struct {
	// Text is the quote without its wrapping. Of a quoted diff it is the new
	// version, which is empty if the diff only removes.
	Text string
	// Old is the old version of a quoted diff, and otherwise the same as Text.
	Old string
	// Fenced means that a Markdown fence or backticks were taken off.
	Fenced bool
	// Line is the first of the line numbers that [Unnumber] took off, or 0.
	Line int
	// Loose means that diff marks were taken off, or numbers that may well be
	// code. That is good enough to point at a place, but not to change it.
	Loose bool
}

// gutters match what else may precede the code on a line of a quote, and capture its diff mark.
var gutters = sync.OnceValue(func() []*regexp.Regexp {
	return []*regexp.Regexp{
		regexp.MustCompile(`^\s*([+-]?)\s*\d+\s*\|`),
		regexp.MustCompile(`^\s*([+-])`),
		regexp.MustCompile(`^([+-])`),
		regexp.MustCompile(`^\s*([+-]?)\s*\d+(?:[:→]|\s|$)`),
		regexp.MustCompile(`^\s*\d+\s*[|:]?\s*([+-]?)`),
	}
})

// Readings yields the different ways to take a quote, the most literal first.
// Their lines end in LF. Use the first that fits.
func Readings(quote string) iter.Seq[Reading] {
	return func(yield func(Reading) bool) {
		quote := strings.ReplaceAll(quote, "\r\n", "\n")
		seen := map[[2]string]bool{}
		offer := func(r Reading) bool {
			again := seen[[2]string{r.Text, r.Old}]
			seen[[2]string{r.Text, r.Old}] = true
			return again || yield(r)
		}
		unwrapped := []Reading{{Text: quote, Old: quote}}
		if inner, ok := Unfence(quote); ok {
			unwrapped = append(unwrapped, Reading{Text: inner, Old: inner, Fenced: true})
		}
		for _, r := range unwrapped {
			if !offer(r) {
				return
			}
			if r.Text, r.Line = Unnumber(r.Text); r.Line > 0 {
				if r.Old = r.Text; !offer(r) {
					return
				}
			}
		}
		for _, r := range unwrapped {
			for _, gutter := range gutters() {
				if !offer(r.without(gutter)) {
					return
				}
			}
		}
	}
}

// without takes a gutter off each line that has it, and sorts the lines by their diff marks.
func (r Reading) without(gutter *regexp.Regexp) Reading {
	var before, after strings.Builder
	marks := map[string]bool{}
	for line := range strings.Lines(r.Text) {
		var mark string
		if m := gutter.FindStringSubmatch(strings.TrimSuffix(line, "\n")); m != nil {
			line, mark = line[len(m[0]):], m[1]
		}
		marks[mark] = true
		if mark != "+" {
			before.WriteString(line)
		}
		if mark != "-" {
			after.WriteString(line)
		}
	}
	if r.Old, r.Text, r.Loose = before.String(), after.String(), true; marks["-"] && !marks["+"] {
		r.Text = ""
	}
	return r
}

// CutNumber splits a line that starts as those shown to the model do: with a
// number, and then a tab or "|". For any other line, number is 0.
func CutNumber(line string) (number int, code string) {
	digits := strings.TrimLeft(line, " ")
	rest := strings.TrimLeft(digits, "0123456789")
	number, err := strconv.Atoi(digits[:len(digits)-len(rest)])
	if err != nil || number == 0 || rest == "" || rest[0] != '\t' && rest[0] != '|' {
		return 0, line
	}
	return number, rest[1:]
}

// Unnumber takes the numbers off a text in which every line that is not empty has
// one, and returns the first of them. For any other text, first is 0.
func Unnumber(text string) (code string, first int) {
	var out strings.Builder
	previous := 0
	for line := range strings.Lines(text) {
		number, rest := CutNumber(line)
		switch {
		case number > 0:
			first, previous = cmp.Or(first, number), number
		case previous > 0 && strings.TrimSpace(line) == strconv.Itoa(previous+1):
			// The tab after the number of an empty line is easily lost.
			previous, rest = previous+1, strings.TrimLeft(line, " 0123456789")
		case line != "\n":
			return text, 0
		}
		out.WriteString(rest)
	}
	return out.String(), first
}

// Unfence returns what is inside a text that is one Markdown code block, less its
// last line break, or one span in backticks.
func Unfence(text string) (inner string, ok bool) {
	text = strings.TrimSpace(text)
	rest := strings.TrimLeft(text, "`")
	fence := text[:len(text)-len(rest)]
	if inner, ok = strings.CutSuffix(rest, fence); !ok || fence == "" {
		return "", false
	}
	if _, block, found := strings.Cut(inner, "\n"); found && len(fence) >= 3 {
		if end := trimRight(block); end == "" || strings.HasSuffix(end, "\n") {
			block = strings.TrimSuffix(end, "\n")
		}
		return block, !strings.Contains(block, "\n"+fence)
	}
	return inner, !strings.Contains(inner, fence)
}
