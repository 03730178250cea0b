// Package pattern finds the lines that match a regular expression, at about the speed of ripgrep. The regexp package
// reads some tens of megabytes a second, which is too slow for a whole project. So a pattern first looks for the
// literal text that every match must hold, and then checks only those lines, with an automaton.
package pattern

import (
	"context"
	"errors"
	"iter"
	"regexp/syntax"
	"strings"
	"unicode"
)

// maxInstructions limits a compiled pattern. A thousand identifiers fit.
const maxInstructions = 50_000

// Errors of [Compile], besides [*syntax.Error].
var (
	ErrLineBreak = errors.New("a match cannot span lines")
	ErrTooLarge  = errors.New("the pattern is too large")
)

// Pattern is a compiled regular expression. It is safe for concurrent use.
type Pattern struct {
	program *syntax.Prog
	// required is nil if a match need hold no literal text that is worth looking for.
	required *literals
}

// Compile takes the syntax of the regexp package, which is nearly ripgrep's. As in ripgrep, \w and \b know the
// letters of every script, \< and \> are word boundaries, and a match lies within one line.
func Compile(expression string) (*Pattern, error) {
	tree, err := syntax.Parse(fromRipgrep(expression), syntax.Perl)
	if err != nil {
		return nil, err
	}
	tree = tree.Simplify()
	if needsLineBreak(tree) {
		return nil, ErrLineBreak
	}
	program, err := syntax.Compile(tree)
	if err != nil || len(program.Inst) > maxInstructions {
		return nil, ErrTooLarge
	}
	return &Pattern{program: program, required: newLiterals(analyze(tree).required)}, nil
}

// Literals returns texts of which every match holds one, if the case of ASCII letters is ignored. It returns nil if
// there are none that are long enough to narrow a search.
func (p *Pattern) Literals() []string {
	if p.required == nil {
		return nil
	}
	return p.required.texts
}

// wordClass is what \w stands for, and isWord is the same set.
const wordClass = `\pL\pM\p{Nd}_`

func isWord(r rune) bool { return r == '_' || unicode.In(r, unicode.L, unicode.M, unicode.Nd) }

// fromRipgrep rewrites the escapes that mean something else to the regexp package.
func fromRipgrep(expression string) string {
	var rewritten strings.Builder
	inClass := false
	for rest := expression; rest != ""; {
		token := rest[:1]
		switch {
		case token == `\`:
			token = rest[:min(2, len(rest))]
		case inClass && strings.HasPrefix(rest, "[:") && strings.Contains(rest, ":]"):
			token = rest[:strings.Index(rest, ":]")+2]
		case !inClass && token == "[":
			// A bracket that comes first in a class does not close it.
			body := strings.TrimPrefix(strings.TrimPrefix(rest[1:], "^"), "]")
			token, inClass = rest[:len(rest)-len(body)], true
		case token == "]":
			inClass = false
		}
		rest = rest[len(token):]
		switch {
		case inClass && token == `\w`:
			token = wordClass
		case inClass:
		case token == `\w`:
			token = "[" + wordClass + "]"
		case token == `\W`:
			token = "[^" + wordClass + "]"
		case token == `\<`, token == `\>`:
			token = `\b`
		}
		rewritten.WriteString(token)
	}
	return rewritten.String()
}

// needsLineBreak reports whether every match would hold a line break, so that there can be none.
func needsLineBreak(tree *syntax.Regexp) bool {
	switch tree.Op {
	case syntax.OpLiteral:
		return strings.Contains(string(tree.Rune), "\n")
	case syntax.OpStar, syntax.OpQuest:
		return false
	}
	needing := 0
	for _, sub := range tree.Sub {
		if needsLineBreak(sub) {
			needing++
		}
	}
	return needing > 0 && (tree.Op != syntax.OpAlternate || needing == len(tree.Sub))
}

// Match is a line that matches.
type Match struct {
	// Line is the line's number, from 1, and Text the line without its ending.
	Line int
	Text string
	// End is the offset in Text where the first match ends.
	End int
}

// Matcher applies a pattern, and gets faster as it is used. It is not safe for concurrent use.
type Matcher struct {
	required *literals
	*automaton
}

// Matcher returns a new matcher. Once ctx ends, it may miss matches.
func (p *Pattern) Matcher(ctx context.Context) *Matcher {
	return &Matcher{required: p.required, automaton: newAutomaton(ctx, p.program)}
}

// Lines yields the lines that match in a text whose lines end with LF.
func (m *Matcher) Lines(text string) iter.Seq[Match] {
	return func(yield func(Match) bool) {
		line, counted := 1, 0
		for from := 0; from < len(text); {
			to := len(text)
			if m.required != nil {
				found := m.required.index(text[from:])
				if found < 0 {
					return
				}
				from, to = lineAround(text, from+found)
			}
			end := m.find(text[from:to])
			if end < 0 {
				from = to + 1
				continue
			}
			end += from
			from, to = lineAround(text, end)
			line, counted = line+strings.Count(text[counted:from], "\n"), from
			if !yield(Match{Line: line, Text: text[from:to], End: end - from}) {
				return
			}
			from = to + 1
		}
	}
}

// Matches reports whether any line of a text matches.
func (m *Matcher) Matches(text string) bool {
	for range m.Lines(text) {
		return true
	}
	return false
}

// lineAround returns the bounds of the line that holds an offset, without its ending.
func lineAround(text string, offset int) (from, to int) {
	from, to = strings.LastIndexByte(text[:offset], '\n')+1, len(text)
	if length := strings.IndexByte(text[offset:], '\n'); length >= 0 {
		to = offset + length
	}
	return from, to
}
