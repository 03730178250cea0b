package reader

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strconv"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/pattern"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/snapshot"
)

const (
	defaultMatches = 250
	// maxMatchBytes limits a line of a search, so that minified files do not crowd out the rest.
	maxMatchBytes = 400
)

func searchTool() tool {
	return tool{
		name: "rg",
		description: "Search files for a regex, as ripgrep -n does. Skips what git ignores unless paths names it. " +
			"globs are like *.go or !test/**. limit is 250 matches by default.",
		properties: `"pattern":{"type":"string"},` + selectionProperties + `,"fixed":{"type":"boolean"},` +
			`"ignore_case":{"type":"boolean"},"context":{"type":"integer"},"limit":{"type":"integer"}`,
		required: "pattern",
		run:      search,
	}
}

func search(ctx context.Context, c *call) error {
	c.report("searching for %s", c.Pattern)
	p, err := c.compile()
	if err != nil {
		return err
	}
	selection, err := c.selection()
	if err != nil {
		return err
	}
	left, stoppedIn := c.Limit.or(defaultMatches), ""
	leftOut, err := c.files.Search(ctx, selection, p, func(found snapshot.Found) bool {
		matches := found.Matches[:min(left, len(found.Matches))]
		c.printMatches(found, matches)
		if left -= len(matches); c.full || len(matches) < len(found.Matches) {
			stoppedIn = c.name(found.Path)
		}
		return stoppedIn == ""
	})
	switch {
	case err != nil:
		return err
	case c.full:
		c.note("Cut at %d KB, in %s. For the rest, narrow pattern, paths or globs.", maxOutputBytes/1000, stoppedIn)
	case stoppedIn != "":
		c.note("Cut at %d matches, in %s. For the rest, raise limit, or narrow pattern, paths or globs.",
			c.Limit.or(defaultMatches), stoppedIn)
	case c.count == 0:
		c.note("No matches.")
	}
	return c.explainOmissions(selection, leftOut)
}

func (c *call) compile() (*pattern.Pattern, error) {
	expression := string(c.Pattern)
	if c.Fixed {
		expression = regexp.QuoteMeta(expression)
	}
	if c.IgnoreCase {
		expression = "(?i)" + expression
	}
	p, err := pattern.Compile(expression)
	if wrong, ok := errors.AsType[*syntax.Error](err); ok {
		return nil, fmt.Errorf("pattern is not a regex: %s in %.100q. Escape ( [ { with a backslash, or set fixed. "+
			"There is no look-around and no backreference", wrong.Code, wrong.Expr)
	} else if err != nil {
		return nil, fmt.Errorf("%w. Search for a part of it, with context", err)
	}
	return p, nil
}

// printMatches writes some of a file's matches, and the lines around them.
func (c *call) printMatches(found snapshot.Found, matches []pattern.Match) {
	defer c.counting(found.Path)()
	name, around := c.name(found.Path), c.Context.or(0)
	write := func(separator string, n int, text string, focus int) bool {
		return c.line(name + separator + strconv.Itoa(n) + separator + window(text, focus))
	}
	if around == 0 {
		for _, m := range matches {
			write(":", m.Line, m.Text, m.End)
		}
		return
	}
	// written is the last line that was written, and until the last that follows a match closely enough.
	n, written, until := 0, -1, 0
	for line := range strings.Lines(found.Text.Body) {
		if n++; c.full || len(matches) == 0 && n > until {
			return
		} else if n > until && n < matches[0].Line-around {
			continue
		}
		if n > written+1 && c.count > 0 {
			c.line("--")
		}
		if written = n; len(matches) > 0 && n == matches[0].Line {
			write(":", n, matches[0].Text, matches[0].End)
			matches, until = matches[1:], n+around
		} else {
			write("-", n, strings.TrimSuffix(line, "\n"), 0)
		}
	}
}

// window returns a line, or if it is long, the part around an offset.
func window(line string, focus int) string {
	if len(line) <= maxMatchBytes {
		return line
	}
	skipped := len(prefix(line, max(0, min(focus-maxMatchBytes/2, len(line)-maxMatchBytes))))
	if skipped == 0 {
		return clip(line, maxMatchBytes)
	}
	return fmt.Sprintf("[line clipped: %d bytes before] %s", skipped, clip(line[skipped:], maxMatchBytes))
}
