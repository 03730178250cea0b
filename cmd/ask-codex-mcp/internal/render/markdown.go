// Package render writes results for their readers: Markdown for an assistant,
// text for a terminal, and a review in the formats that CI systems read.
package render

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// document is Markdown, a block at a time.
type document []string

func (d *document) add(format string, args ...any) { *d = append(*d, fmt.Sprintf(format, args...)) }

func (d document) String() string { return strings.Join(d, "\n\n") }

// Answer renders a response as Markdown that is complete by itself.
func Answer(r schema.AskResponse) string { return frame(r, document{r.Response}) }

// frame puts the warnings before a body and the call's facts after it, so the
// model's text is never what the result ends with.
func frame(r schema.AskResponse, body document) string {
	var d document
	for _, warning := range r.Warnings {
		d.add("**Warning:** %s", warning)
	}
	d = append(d, body...)
	if len(r.FilesRead) > 0 {
		d.add("Codex read %s.", firstFiles(r.FilesRead))
	}
	if r.Usage != nil {
		d.add("---\n%s, in %s", Spent(*r.Usage), code(r.Cwd))
	}
	if r.SessionID != "" {
		d.add("[Thread ID: %s]", r.SessionID)
	}
	return d.String()
}

// firstFiles names the first few files. The structured result has them all.
func firstFiles(files []string) string {
	const most = 10
	var names []string
	for _, file := range files[:min(len(files), most)] {
		names = append(names, code(file))
	}
	if len(files) > most {
		names = append(names, "and more")
	}
	return strings.Join(names, ", ")
}

// Spent says on one line who answered and what that took.
func Spent(u schema.Usage) string {
	tokens := "tokens unknown"
	if u.InputTokens != nil {
		tokens = fmt.Sprintf("%d tokens in (%d cached), %d out (%d thinking)",
			*u.InputTokens, *u.CachedTokens, *u.OutputTokens, *u.ThinkingTokens)
	}
	return fmt.Sprintf("%s: %s, %.1f s", u.Model, tokens, float64(u.DurationMs)/1000)
}

// Edits renders checked edits as Markdown.
func Edits(r schema.EditResponse) string {
	d := document{r.Response}
	if len(r.Edits) == 0 {
		d.add("Codex proposes no edits.")
	} else {
		list := make([]string, len(r.Edits))
		for i, e := range r.Edits {
			where := code(place(e.File, e.StartLine))
			list[i] = fmt.Sprintf("%d. %s %s: %s", i+1, e.Action, where, oneLine(e.Description))
		}
		d = append(d, "## Edits, checked and not applied", strings.Join(list, "\n"), fence("diff", r.Patch))
	}
	for _, e := range r.Rejected {
		d.add("## Rejected: %s %s\n\n%s\n\nIts purpose: %s",
			oneLine(string(e.Action)), code(place(e.File, e.StartLine)), e.Reason, oneLine(e.Description))
		if e.OldCode != "" {
			d.add("Old code:\n%s", fence("", e.OldCode))
		}
		if e.NewCode != "" {
			d.add("New code:\n%s", fence("", e.NewCode))
		}
	}
	return frame(r.AskResponse, d)
}

// place names a file on one line, with its line number if there is one.
func place(file string, line int) string {
	if strings.ContainsFunc(file, unicode.IsControl) {
		file = strconv.Quote(file)
	}
	if line < 1 {
		return file
	}
	return fmt.Sprintf("%s:%d", file, line)
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// ticks returns at least n backticks, and more than any run of them in text.
func ticks(text string, n int) string {
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '`' }) {
		n = max(n, len(run)+1)
	}
	return strings.Repeat("`", n)
}

// code returns text as a code span that it cannot break out of.
func code(text string) string {
	text = place(text, 0)
	if strings.Contains(text, "`") {
		text = " " + text + " "
	}
	return ticks(text, 1) + text + ticks(text, 1)
}

// fence returns text as a code block that it cannot break out of.
func fence(language, text string) string {
	marks := ticks(text, 3)
	return marks + language + "\n" + strings.TrimSuffix(text, "\n") + "\n" + marks
}
