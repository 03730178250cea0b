package edits

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/diff"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

const contextLines = 3

// fileHeader starts one file's part of the patch. It is in git's own form,
// since a plain unified diff cannot delete an empty file.
func fileHeader(prefix string, p *plan) string {
	from, to := quotePath("a/"+prefix+p.name), quotePath("b/"+prefix+p.name)
	header := "diff --git " + from + " " + to + "\n"
	switch p.action() {
	case schema.Create:
		header += "new file mode 100644\n"
		from = "/dev/null"
	case schema.Delete:
		mode := "100644"
		if p.info != nil && p.info.Mode()&0o100 != 0 {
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

// hunks returns the body of a unified diff. Its context stops short of the spans of before
// that hold keys. Where git apply could not do without such a line, the error is errNearKey.
func hunks(before, after string, keys []span) (string, error) {
	oldLines, newLines := splitLines(before), splitLines(after)
	secret, offset := make([]bool, len(oldLines)), 0
	for i, line := range oldLines {
		secret[i], offset = overlaps(keys, offset, offset+len(line)), offset+len(line)
	}
	var out strings.Builder
	for diffs := diff.Lines(oldLines, newLines); len(diffs) > 0; {
		n := 1
		for ; n < len(diffs); n++ {
			gap := secret[diffs[n-1].Removed.End:diffs[n].Removed.Start]
			if len(gap) > 2*contextLines || slices.Contains(gap, true) {
				break
			}
		}
		first, last := diffs[0], diffs[n-1]
		start, end := first.Removed.Start, last.Removed.End
		above, below := 0, 0
		for above < min(contextLines, start) && !secret[start-above-1] {
			above++
		}
		for below < min(contextLines, len(oldLines)-end) && !secret[end+below] {
			below++
		}
		// Git takes a hunk with no context below it to be at the end of the file.
		if below == 0 && end < len(oldLines) || above+end-start+below == 0 && start > 0 ||
			slices.Contains(secret[start:end], true) {
			return "", errNearKey
		}
		fmt.Fprintf(&out, "@@ -%s +%s @@\n",
			lineRange(start-above, end+below), lineRange(first.Added.Start-above, last.Added.End+below))
		written := start - above
		for _, d := range diffs[:n] {
			writeLines(&out, ' ', oldLines[written:d.Removed.Start])
			writeLines(&out, '-', oldLines[d.Removed.Start:d.Removed.End])
			writeLines(&out, '+', newLines[d.Added.Start:d.Added.End])
			written = d.Removed.End
		}
		writeLines(&out, ' ', oldLines[end:end+below])
		diffs = diffs[n:]
	}
	return out.String(), nil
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
