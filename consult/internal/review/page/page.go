// Package page lays out one file's code for the model, as numbered lines.
package page

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/diff"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/git"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review/changes"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review/outline"
)

// Legend tells the model how to read a [Page].
const Legend = "Each file starts with a line `=== PATH (what happened to it)`. " +
	"Each line of code is a mark, a line number, `|`, and then the exact text: " +
	"`+` is added and a space is unchanged, both numbered in the new version; `-` is removed, numbered in the old. " +
	"A line `...` stands for lines left out, `" + clipMark + "` for the rest of a long unchanged line, " +
	"and `<U+0000>` and the like for an invisible character."

const (
	// An edit has codeContext unchanged lines on each side, or shortContext in a test or a document.
	codeContext  = 10
	shortContext = 3
	// maxContextBytes is where an unchanged line is clipped. A changed line never is.
	maxContextBytes = 300
	clipMark        = "<clipped>"
)

// Mark says what a [Row] is.
type Mark byte

// The marks. A Gap stands for lines that are left out.
const (
	Unchanged Mark = ' '
	Added     Mark = '+'
	Removed   Mark = '-'
	Gap       Mark = '.'
)

// Row is one line of a page.
type Row struct {
	Mark Mark
	// Number counts from 1: in the old version if the line is removed, else in the new.
	Number int
	Text   string
}

// Page is what the model sees of one file.
type Page struct {
	Name  string
	Notes []string
	Rows  []Row
}

// String returns the page in the form that [Legend] describes.
func (p Page) String() string {
	out := fmt.Appendf(nil, "=== %s (%s)\n", QuoteName(p.Name), strings.Join(p.Notes, "; "))
	for _, row := range p.Rows {
		if row.Mark == Gap {
			out = append(out, "...\n"...)
			continue
		}
		out = append(strconv.AppendInt(append(out, byte(row.Mark)), int64(row.Number), 10), '|')
		out = append(append(out, Visible(row.Text)...), '\n')
	}
	return string(out)
}

// Diff returns the page of a changed file.
func Diff(f *changes.File) Page {
	p := Page{Name: f.Path, Notes: append(describe(f.Entry), f.Notes...)}
	a, b := changes.Lines(f.Before), changes.Lines(f.After)
	context := codeContext
	if outline.IsTest(f.Path) || outline.IsDocument(f.Path) {
		context = shortContext
	}
	shown := 0 // how many lines of b are dealt with
	for i, e := range f.Edits {
		start := max(shown, e.Added.Start-context)
		p.gap(b, diff.Span{Start: shown, End: start}, Anchor(e, b))
		p.add(Unchanged, b, diff.Span{Start: start, End: e.Added.Start})
		p.add(Removed, a, e.Removed)
		p.add(Added, b, e.Added)
		if shown = min(len(b), e.Added.End+context); i+1 < len(f.Edits) {
			shown = min(shown, f.Edits[i+1].Added.Start)
		}
		p.add(Unchanged, b, diff.Span{Start: e.Added.End, End: shown})
	}
	if len(f.Edits) > 0 && shown < len(b) {
		p.Rows = append(p.Rows, Row{Mark: Gap})
	}
	return p
}

// Anchor returns the line of the new version, counted from 0, that says which block an edit is in.
func Anchor(e diff.Edit, lines []string) int {
	if e.Added.Len() == 0 {
		return max(0, min(e.Added.Start-1, len(lines)-1))
	}
	return e.Added.Start
}

// Whole returns the page of a file that is reviewed as it is. Nothing of it is clipped.
func Whole(f *changes.File) Page {
	p := Page{Name: f.Path, Notes: append([]string{"whole " + modeNames[f.New.Mode]}, f.Notes...)}
	for i, line := range changes.Lines(f.After) {
		p.Rows = append(p.Rows, Row{Unchanged, i + 1, line})
	}
	return p
}

// Excerpt returns a page with some of a file's lines, which are counted from 0 and in order.
func Excerpt(name, note string, lines []string, chosen []int) Page {
	p := Page{Name: name, Notes: []string{note}}
	for i, n := range chosen {
		if i > 0 && chosen[i-1] < n-1 {
			p.Rows = append(p.Rows, Row{Mark: Gap})
		}
		p.add(Unchanged, lines, diff.Span{Start: n, End: n + 1})
	}
	return p
}

// gap stands for the lines in left. It keeps those that declare what lines[at] lies in.
func (p *Page) gap(lines []string, left diff.Span, at int) {
	if left.Len() == 0 {
		return
	}
	for _, i := range slices.Backward(outline.Enclosing(lines, at, left.Start)) {
		first, _ := utf8.DecodeRuneInString(lines[i])
		if kind, _ := outline.Declares(lines[i]); i >= left.End || kind == outline.Nothing && !unicode.IsLetter(first) {
			continue
		}
		if i > left.Start {
			p.Rows = append(p.Rows, Row{Mark: Gap})
		}
		p.add(Unchanged, lines, diff.Span{Start: i, End: i + 1})
		left.Start = i + 1
	}
	if left.Len() > 0 {
		p.Rows = append(p.Rows, Row{Mark: Gap})
	}
}

func (p *Page) add(mark Mark, lines []string, s diff.Span) {
	for i, line := range lines[s.Start:s.End] {
		if mark == Unchanged {
			line = Clip(line, maxContextBytes)
		}
		p.Rows = append(p.Rows, Row{mark, s.Start + i + 1, line})
	}
}

var modeNames = map[git.Mode]string{
	git.Regular: "file", git.Executable: "executable file", git.Symlink: "symbolic link", git.Submodule: "submodule",
}

// describe says what happened to a file.
func describe(e git.Entry) []string {
	var notes []string
	switch {
	case !e.Old.Exists() && !e.New.Exists():
	case !e.Old.Exists():
		notes = append(notes, "new "+modeNames[e.New.Mode])
	case !e.New.Exists():
		notes = append(notes, "deleted "+modeNames[e.Old.Mode])
	case e.Old.Path != e.Path:
		notes = append(notes, "renamed from "+QuoteName(e.Old.Path))
	case e.Untracked:
		notes = append(notes, "removed from git, but still on disk")
	default:
		notes = append(notes, "modified "+modeNames[e.New.Mode])
	}
	// Git does not say whether an untracked file is executable.
	unknown := e.Untracked && e.Old.Mode == git.Executable && e.New.Mode == git.Regular
	if e.Old.Exists() && e.New.Exists() && e.Old.Mode != e.New.Mode && !unknown {
		notes = append(notes, "mode changed from "+modeNames[e.Old.Mode]+" to "+modeNames[e.New.Mode])
	}
	if e.Unmerged {
		notes = append(notes, "unresolved merge conflict")
	}
	return notes
}
