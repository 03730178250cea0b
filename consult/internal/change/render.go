package change

import (
	"bytes"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/git"
)

// contextLines is how many unchanged lines are shown on each side of an edit.
const contextLines = 10

// Legend tells the model how to read the Text of a [Part].
const Legend = "Each file starts with a line `=== PATH (what happened to it)`. " +
	"Each line of code is a mark, a line number, `|`, and then the exact text: " +
	"`+` is added and a space is unchanged, both numbered in the new version; `-` is removed, numbered in the old. " +
	"A line `...` stands for unchanged lines left out, and `<U+0000>` and the like for an invisible character."

var modeNames = map[git.Mode]string{
	git.Regular: "file", git.Executable: "executable file", git.Symlink: "symbolic link", git.Submodule: "submodule",
}

// render gives f its diff, or skips it for its size.
func (f *file) render(before, after content) {
	var notes []string
	switch {
	case f.Old.ID == f.New.ID && before.cut:
		before, after = content{}, content{} // only the name or mode differs
	case isBinary(f.Old.Path, before):
		before, notes = content{}, []string{"was binary"}
	}
	if before.cut || after.cut {
		f.skip = tooLarge
		return
	}
	old, now := decode(before.data), decode(after.data)
	if growth := len(now.body) - len(old.body); max(growth, -growth) > MaxPartBytes {
		f.skip = tooLarge
		return
	}
	a, b := old.lines(), now.lines()
	edits := diffLines(a, b)
	switch {
	case f.New.Mode == git.Symlink || now.body == "":
	case old.body == "" && now.form != plainForm:
		notes = append(notes, now.form)
	case old.body != "" && old.form != now.form:
		notes = append(notes, "was "+old.form, "now "+now.form)
	case len(edits) == 0 && !bytes.Equal(before.data, after.data):
		notes = append(notes, "only line endings or encoding differ")
	}

	var p page
	p.WriteString("=== " + quoteName(f.Path) + " (" + strings.Join(append(describe(f.Entry), notes...), "; ") + ")\n")
	p.hunks(a, b, edits)
	if p.Len() > MaxPartBytes {
		f.skip = tooLarge
		return
	}
	f.diff, f.before, f.after, f.edits = p.String(), old, now, edits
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
		notes = append(notes, "renamed from "+quoteName(e.Old.Path))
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

// quoteName quotes a name that could be misread in a header.
func quoteName(name string) string {
	if quoted := strconv.Quote(name); len(quoted) != len(name)+2 || strings.Contains(name, " ") {
		return quoted
	}
	return name
}

// page is the diff of one file. It stops growing once it is over MaxPartBytes.
type page struct{ strings.Builder }

func (p *page) hunks(a, b []string, edits []edit) {
	shown := 0 // the lines of b that are dealt with
	for i, e := range edits {
		start := max(shown, e.added.start-contextLines)
		p.gap(b, span{shown, start})
		p.lines(' ', b, span{start, e.added.start})
		p.lines('-', a, e.removed)
		p.lines('+', b, e.added)
		shown = min(len(b), e.added.end+contextLines)
		if i+1 < len(edits) {
			shown = min(shown, edits[i+1].added.start)
		}
		p.lines(' ', b, span{e.added.end, shown})
	}
	if len(edits) > 0 && shown < len(b) {
		p.WriteString(ellipsis)
	}
}

const ellipsis = "...\n"

// gap stands for lines left out. It keeps the last that starts with a letter,
// which is usually the declaration that the next edit lies in.
func (p *page) gap(lines []string, s span) {
	const longestHeading = 200
	for i := s.end - 1; i >= s.start; i-- {
		if r, _ := utf8.DecodeRuneInString(lines[i]); unicode.IsLetter(r) && len(lines[i]) <= longestHeading {
			if i > s.start {
				p.WriteString(ellipsis)
			}
			p.lines(' ', lines, span{i, i + 1})
			s.start = i + 1
			break
		}
	}
	if s.start < s.end {
		p.WriteString(ellipsis)
	}
}

func (p *page) lines(mark byte, lines []string, s span) {
	var gutter [24]byte
	for i := s.start; i < s.end && p.Len() <= MaxPartBytes; i++ {
		p.Write(append(strconv.AppendInt(append(gutter[:0], mark), int64(i+1), 10), '|'))
		p.WriteString(visible(lines[i]))
		p.WriteByte('\n')
	}
}
