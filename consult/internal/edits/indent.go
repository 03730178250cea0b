package edits

import (
	"errors"
	"slices"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/match"
)

var errIndent = errors.New("oldCode does not have the file's indentation, and it is not clear what that of newCode " +
	"should be; quote whole lines with their indentation")

// indenter turns an indent as the model wrote it into the file's, if it can.
type indenter func(indent string) (string, bool)

// reindent gives the file's indentation to a quote and to its new code. Every
// rule that turns the quote's indents into the file's must agree on the new code.
func reindent(quote, actual, code string) (fixedQuote, fixedCode string, err error) {
	quoted, file, fresh := filledLines(quote), filledLines(actual), filledLines(code)
	if len(quoted) != len(file) || len(quoted) == 0 || len(fresh) == 0 {
		return "", "", errIndent
	}
	// A quote that starts inside an indent also reads as it stands, and then new code means something else.
	// So does new code that starts at another depth, or has a line with the file's own indent.
	misquoted := map[string]bool{}
	for i := range file {
		misquoted[file[i]] = true
	}
	for i := range quoted {
		delete(misquoted, quoted[i])
	}
	if strings.HasSuffix(actual, quote) || indentOf(fresh[0]) != indentOf(quoted[0]) ||
		slices.ContainsFunc(fresh, func(line string) bool { return misquoted[line] }) {
		return "", "", errIndent
	}
	sameIndent := func(a, b string) bool { return indentOf(a) == indentOf(b) }
	for _, rule := range indenters(indentOf(quoted[0]), indentOf(file[0])) {
		if q, ok := rule.apply(quote); ok && slices.EqualFunc(filledLines(q), file, sameIndent) {
			c, ok := rule.apply(code)
			if !ok || fixedCode != "" && c != fixedCode {
				return "", "", errIndent
			}
			fixedQuote, fixedCode = q, c
		}
	}
	if fixedCode == "" {
		return "", "", errIndent
	}
	return fixedQuote, fixedCode, nil
}

// indenters returns the ways in which models change indentation: they shift
// every line, as the first shows, or they write each level with another unit.
func indenters(quoted, actual string) []indenter {
	var rules []indenter
	if extra, ok := strings.CutSuffix(actual, quoted); ok {
		rules = append(rules, func(indent string) (string, bool) { return extra + indent, true })
	} else if extra, ok := strings.CutSuffix(quoted, actual); ok {
		rules = append(rules, func(indent string) (string, bool) { return strings.CutPrefix(indent, extra) })
	}
	units := []string{"\t", "  ", "    ", "        "}
	for _, from := range units {
		for _, to := range units {
			if from != to {
				rules = append(rules, func(indent string) (string, bool) {
					levels := (len(indent) - len(strings.TrimLeft(indent, from[:1]))) / len(from)
					return strings.Repeat(to, levels) + indent[levels*len(from):], true
				})
			}
		}
	}
	return rules
}

// apply changes the indent of each line that is not blank.
func (rule indenter) apply(text string) (string, bool) {
	var out strings.Builder
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) != "" {
			indent, ok := rule(indentOf(line))
			if !ok {
				return "", false
			}
			out.WriteString(indent)
			line = line[len(indentOf(line)):]
		}
		out.WriteString(line)
	}
	return out.String(), true
}

// checkAfterIndent judges new code for a quote that leaves out its line's indent.
// The first new line then gets that indent and the others do not, so they must show that the model knew.
func checkAfterIndent(indent, quote, code string) error {
	lines := filledLines(code)
	if len(lines) > 0 && indentOf(lines[0]) == indent && strings.TrimSpace(code) != strings.TrimSpace(quote) {
		return errIndent
	}
	for i := 1; i < len(lines); i++ {
		opened := i == 1 && strings.ContainsAny(lines[0][len(lines[0])-1:], ":{([")
		if depth := len(indentOf(lines[i])); depth == 0 || opened && depth <= len(indent) {
			return errIndent
		}
	}
	return nil
}

// filledLines returns the lines that are not blank, without the blanks at their ends.
func filledLines(text string) []string {
	var lines []string
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) != "" {
			lines = append(lines, strings.TrimRightFunc(strings.TrimSuffix(line, "\n"), match.IsBlank))
		}
	}
	return lines
}

func indentOf(line string) string {
	return line[:len(line)-len(strings.TrimLeftFunc(line, match.IsBlank))]
}
