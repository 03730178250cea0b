package edits

import (
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

const contextLines = 3

// fileHeader starts one file's part of the patch. It is in git's own form,
// since a plain unified diff cannot delete an empty file.
func fileHeader(prefix string, p *plan) string {
	from, to := quotePath("a/"+prefix+p.name), quotePath("b/"+prefix+p.name)
	header := "diff --git " + from + " " + to + "\n"
	switch p.accepted[0].Action {
	case schema.Create:
		header += "new file mode 100644\n"
		from = "/dev/null"
	case schema.Delete:
		mode := "100644"
		if p.info.Mode()&0o100 != 0 {
			mode = "100755"
		}
		header += "deleted file mode " + mode + "\n"
		to = "/dev/null"
	}
	if p.hunks == "" {
		return header
	}
	return header + "--- " + from + "\n+++ " + to + "\n"
}

// quotePath writes path as a C string if git could otherwise misread it.
func quotePath(path string) string {
	var quoted strings.Builder
	for _, r := range path {
		switch {
		case r == '"' || r == '\\':
			quoted.WriteString(`\` + string(r))
		case r < ' ' || r == 0x7f:
			fmt.Fprintf(&quoted, `\%03o`, r)
		default:
			quoted.WriteRune(r)
		}
	}
	if quoted.Len() == len(path) && !strings.Contains(path, " ") {
		return path
	}
	return `"` + quoted.String() + `"`
}

// common is a run of bytes that two texts share, with its offset in each.
type common struct{ before, after, size int }

// hunks returns the body of a unified diff. go-udiff's own formatter is not
// used, because its time grows with the edits times the size of the file.
func hunks(before, after string, unchanged []common) string {
	oldLines, newLines := splitLines(before), splitLines(after)
	var out strings.Builder
	for diffs := diffLines(before, after, oldLines, newLines, unchanged); len(diffs) > 0; {
		n := 1
		for n < len(diffs) && diffs[n].Start-diffs[n-1].End <= 2*contextLines {
			n++
		}
		first, last := diffs[0], diffs[n-1]
		above, below := min(contextLines, first.Start), min(contextLines, len(oldLines)-last.End)
		fmt.Fprintf(&out, "@@ -%s +%s @@\n",
			lineRange(first.Start-above, last.End+below), lineRange(first.ReplStart-above, last.ReplEnd+below))
		written := first.Start - above
		for _, d := range diffs[:n] {
			writeLines(&out, ' ', oldLines[written:d.Start])
			writeLines(&out, '-', oldLines[d.Start:d.End])
			writeLines(&out, '+', newLines[d.ReplStart:d.ReplEnd])
			written = d.End
		}
		writeLines(&out, ' ', oldLines[written:written+below])
		diffs = diffs[n:]
	}
	return out.String()
}

// diffLines compares only the lines that are not known to be unchanged. That
// keeps the diff small: lcs gives up on detail after about a hundred differences.
func diffLines(before, after string, oldLines, newLines []string, unchanged []common) []lcs.Diff {
	var diffs []lcs.Diff
	var oldLine, newLine, oldOffset, newOffset int // how far the comparison has come
	compare := func(oldEnd, newEnd int) {
		for _, d := range diffStretch(oldLines[oldLine:oldEnd], newLines[newLine:newEnd]) {
			diffs = append(diffs, lcs.Diff{
				Start: oldLine + d.Start, End: oldLine + d.End,
				ReplStart: newLine + d.ReplStart, ReplEnd: newLine + d.ReplEnd,
			})
		}
	}
	for _, run := range unchanged {
		text := before[run.before : run.before+run.size]
		start, end := strings.IndexByte(text, '\n')+1, strings.LastIndexByte(text, '\n')+1
		if start == 0 {
			continue
		}
		oldEnd := oldLine + strings.Count(before[oldOffset:run.before+start], "\n")
		newEnd := newLine + strings.Count(after[newOffset:run.after+start], "\n")
		compare(oldEnd, newEnd)
		whole := strings.Count(text[start:end], "\n")
		oldLine, newLine = oldEnd+whole, newEnd+whole
		oldOffset, newOffset = run.before+end, run.after+end
	}
	compare(len(oldLines), len(newLines))
	return diffs
}

// lineRange writes the lines from start up to end, counted from 0, for a hunk's header.
func lineRange(start, end int) string {
	if start == end {
		return fmt.Sprintf("%d,0", start)
	}
	return fmt.Sprintf("%d,%d", start+1, end-start)
}

func writeLines(out *strings.Builder, sign byte, lines []string) {
	for _, line := range lines {
		out.WriteByte(sign)
		out.WriteString(line)
		if !strings.HasSuffix(line, "\n") {
			out.WriteString("\n\\ No newline at end of file\n")
		}
	}
}

// diffStretch compares the lines around one edit. Most are a line or two that
// share nothing but their end, which is not worth setting up a search for.
func diffStretch(before, after []string) []lcs.Diff {
	for len(before) > 0 && len(after) > 0 && before[len(before)-1] == after[len(after)-1] {
		before, after = before[:len(before)-1], after[:len(after)-1]
	}
	if len(before) == 1 && len(after) == 1 {
		return []lcs.Diff{{End: 1, ReplEnd: 1}}
	}
	return lcs.DiffLines(before, after)
}
