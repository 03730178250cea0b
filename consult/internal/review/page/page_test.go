package page

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/alecthomas/assert/v2"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/diff"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review/changes"
)

// FuzzDiff checks that a page tells the truth: each line is what its number
// says, and the unmarked lines of both versions are the same.
func FuzzDiff(f *testing.F) {
	f.Add("a\nb\nc\n", "a\nc\nb\n")
	f.Add("x\n\nx\n\ny", "\nx\ny\nx\r\n\x1b")
	method := "class A:\n def f():\n" + strings.Repeat("  x\n", 40)
	f.Add(method+"  y\n", method+"=== a\n")
	codeLine := regexp.MustCompile(`^([ +-])(\d+)\|(.*)$`)
	f.Fuzz(func(t *testing.T, before, after string) {
		before, after = strings.ToValidUTF8(before, ""), strings.ToValidUTF8(after, "")
		a, b := changes.Lines(before), changes.Lines(after)
		shown := Diff(&changes.File{Before: before, After: after, Edits: diff.Lines(a, b)}).String()
		const marked = "\n"
		for _, line := range changes.Lines(shown)[1:] {
			m := codeLine.FindStringSubmatch(line)
			if m == nil {
				assert.Equal(t, "...", line)
				continue
			}
			n, _ := strconv.Atoi(m[2])
			version := b
			if m[1] == "-" {
				version = a
			}
			if m[1] == " " {
				assert.Equal(t, Visible(Clip(version[n-1], maxContextBytes)), m[3])
			} else {
				assert.Equal(t, Visible(version[n-1]), m[3])
				version[n-1] = marked
			}
			assert.False(t, strings.ContainsFunc(line, hidden))
		}
		isMarked := func(line string) bool { return line == marked }
		assert.True(t, slices.Equal(slices.DeleteFunc(a, isMarked), slices.DeleteFunc(b, isMarked)))
	})
}
