package edits

import (
	"fmt"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/diff"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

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
	oldLines := splitLines(before)
	secret, offset := map[int]bool{}, 0
	for i, line := range oldLines {
		if offset += len(line); overlaps(keys, offset-len(line), offset) {
			secret[i] = true
		}
	}
	var out strings.Builder
	for h := range diff.Unified(oldLines, splitLines(after), secret) {
		// Git takes a hunk with no context below it to be at the end of the file.
		if h.Shown.End == h.Changed.End && h.Shown.End < len(oldLines) || h.Shown.Len() == 0 && h.Shown.Start > 0 {
			return "", errNearKey
		}
		for i := h.Changed.Start; i < h.Changed.End; i++ {
			if secret[i] {
				return "", errNearKey
			}
		}
		out.WriteString(h.Header + "\n" + strings.Join(h.Lines, "\n") + "\n")
	}
	return out.String(), nil
}
