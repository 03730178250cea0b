package edits

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/match"
)

const (
	// slipLines is how far a line number that was left in new code may be from the true one.
	slipLines = 10
	// echoBytes is how much of the line on each side of a place is compared with the new code.
	echoBytes = 200
)

var (
	errNumbers = errors.New("newCode seems to hold line numbers; give the code alone")
	errMade    = errors.New("the edit seems already made: the file has what newCode adds, next to oldCode; " +
		"if more is to change, quote the whole lines")
	errWrapped = errors.New("oldCode is in backticks that the file does not have, and newCode is not; quote it bare")
)

// interpret returns the span of the view that an edit replaces, and the text
// that replaces it. It undoes in the new code what the model did to the quote.
func (s *source) interpret(found located, code string) (old span, text string, err error) {
	view, quote := s.view.String(), found.reading.Text
	// An empty fence has two lines, and a fence around one empty line has three.
	terse := strings.Count(strings.TrimSpace(code), "\n") < 2
	if code, err = s.unwrap(found, code); err != nil {
		return span{}, "", err
	}
	old = span{found.Start, found.End}
	// Removed lines take their indent with them, and a blank line its spaces.
	if code == "" && terse && found.reading.Fenced && found.Whole && view[old.end-1] != '\n' && view[old.end] == '\n' {
		quote, old.end = quote+"\n", old.end+1
	}
	lead := s.before(found.Place)
	if isBlank(lead) && (quote[0] == '\n' || (code == "" || code[0] == '\n') && strings.HasSuffix(quote, "\n")) {
		if quote[0] != '\n' {
			quote = lead + quote
		}
		old.start, lead = old.start-len(lead), ""
	}
	actual := view[old.start:old.end]
	switch {
	case code == "", found.Tier == match.Indentation && strings.TrimSpace(code) == "":
		return old, code, nil
	case found.Tier == match.Indentation:
		quote, code, err = reindent(quote, actual, code)
	case lead != "" && isBlank(lead) && len(filledLines(quote)) == 1:
		err = checkAfterIndent(lead, quote, code)
	}
	if err != nil {
		return span{}, "", err
	}
	if text, err = keepBytes(quote, actual, code); err == nil && alreadyMade(view, old, text) {
		err = errMade
	}
	return old, text, err
}

// unwrap takes a Markdown fence and line numbers off new code.
func (s *source) unwrap(found located, code string) (string, error) {
	inner, fenced := match.Unfence(code)
	switch {
	case found.reading.Fenced && fenced:
		code = inner
	case found.reading.Fenced && code != "":
		return "", errWrapped
	case fenced && !strings.Contains(s.view.String()[found.Start:found.End], "`"):
		if bare := unfenced(s.name, code); bare != code && strings.HasSuffix(found.reading.Text, "\n") {
			code = bare + "\n"
		} else {
			code = bare
		}
	}
	return s.unnumber(found, code)
}

// unfenced takes the fence off a code block, unless the file is of a kind that can hold one.
func unfenced(name, code string) string {
	prose := []string{".md", ".mdx", ".mdc", ".markdown", ".rmd", ".qmd", ".txt"}
	inner, fenced := match.Unfence(code)
	if fenced && strings.HasPrefix(code, "```") && strings.Contains(code, "\n") && !hasExtension(name, prose) {
		return inner
	}
	return code
}

// unnumber takes line numbers off new code where they can be nothing else, and refuses them where they might be.
func (s *source) unnumber(found located, code string) (string, error) {
	lines := splitLines(code)
	numbered, near := false, false
	for _, line := range lines {
		if n, _ := match.CutNumber(line); n > 0 {
			numbered = true
			near = near || found.Line-slipLines <= n && n <= found.Line+len(lines)+slipLines
		}
	}
	if !numbered {
		return code, nil
	}
	table := isTable(s.name)
	for line := found.Line - 1; line <= found.EndLine+1; line++ {
		n, _ := match.CutNumber(s.line(line))
		table = table || n > 0
	}
	bare, first := match.Unnumber(code)
	startsLine := s.before(found.Place) == ""
	switch quoted := found.reading.Line > 0; {
	case table && !quoted:
		return code, nil
	case !table && first > 0 && (quoted || startsLine && first == found.Line):
		return bare, nil
	case quoted, near, first > 0 && startsLine && code[0] != ' ':
		return "", errNumbers
	}
	return code, nil
}

// isTable reports whether a file is of a kind whose lines may start with a number and a separator.
func isTable(name string) bool {
	return hasExtension(name, []string{".tsv", ".csv", ".psv", ".tab", ".dat"})
}

func hasExtension(name string, extensions []string) bool {
	return slices.Contains(extensions, strings.ToLower(path.Ext(name)))
}

// alreadyMade reports whether text would repeat what stands next to the span that
// it replaces, as "pub struct" would in the place of the second word of "pub struct".
func alreadyMade(view string, old span, text string) bool {
	actual := view[old.start:old.end]
	if more := len(text) - len(actual); more > 0 && strings.TrimSpace(text) != strings.TrimSpace(actual) {
		from := max(0, old.start-more)
		for _, at := range match.Scan(view[from:min(len(view), old.end+more)], text, more+1) {
			if !match.Splits(view, from+at) && !match.Splits(view, from+at+len(text)) {
				return true
			}
		}
	}
	// The edit may also change something else, so each end is compared with the rest of its line.
	telling := func(echo string) bool { return echo == ";" || echo == "," || strings.ContainsFunc(echo, match.IsWord) }
	for n := 1; n <= min(echoBytes, len(text), old.start) && view[old.start-n] != '\n'; n++ {
		if echo := text[:n]; strings.HasSuffix(view[:old.start], echo) && !strings.HasPrefix(actual, echo) &&
			telling(echo) && !match.Splits(view, old.start-n) && !match.Splits(text, n) {
			return true
		}
	}
	for n := 1; n <= min(echoBytes, len(text), len(view)-old.end) && view[old.end+n-1] != '\n'; n++ {
		if echo := text[len(text)-n:]; strings.HasPrefix(view[old.end:], echo) && !strings.HasSuffix(actual, echo) &&
			telling(echo) && !match.Splits(view, old.end+n) && !match.Splits(text, len(text)-n) {
			return true
		}
	}
	return false
}
