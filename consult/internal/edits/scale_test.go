package edits_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/alecthomas/assert/v2"
)

// shape is a kind of large file, and the edit to make to its i-th piece.
type shape struct {
	name    string
	piece   func(i int) string
	newCode string
}

var shapes = []shape{
	{"distinct", func(i int) string { return fmt.Sprintf("\tvalue%07d := compute(input)\n", i) }, "changed\n"},
	{"CRLF", func(i int) string { return fmt.Sprintf("\tvalue%07d := compute(input)\r\n", i) }, "changed\n"},
	{"one line", func(i int) string { return fmt.Sprintf("value%07d=compute(input);", i) }, "changed;"},
	{"repetitive", func(int) string { return "\tvalue := compute(input, output)\n" }, "changed\n"},
	{"repetitive removals", func(int) string { return "\tvalue := compute(input, output)\n" }, ""},
}

// build makes a file of about size bytes, evenly spread edits, and their outcome.
func (s shape) build(size, blocks int) (before string, proposed list, after string) {
	var old, changed strings.Builder
	every := size / len(s.piece(0)) / blocks
	for i := range every * blocks {
		piece := s.piece(i)
		old.WriteString(piece)
		if i%every == 0 {
			proposed = append(proposed, replace("f", i+1, piece, s.newCode))
			piece = s.newCode
		}
		changed.WriteString(piece)
	}
	return old.String(), proposed, changed.String()
}

func TestManyEdits(t *testing.T) {
	t.Parallel()
	for _, s := range shapes {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			before, proposed, want := s.build(64<<10, 200)
			result, after := newWorkspace(t, top, files{"f": before}).check(t, proposed...)
			noneRejected(t, result)
			assert.Equal(t, want, strings.ReplaceAll(after["f"], "changed\r\n", "changed\n"), "the file")
			quoted := 0
			for _, e := range result.Edits {
				quoted += len(e.OldCode)
			}
			if limit := 1<<20 + 3*len(before); quoted > limit {
				t.Errorf("the edits quote %d bytes, want at most %d", quoted, limit)
			}
			assert.Equal(t, s.newCode == "", len(result.Edits) < len(proposed), "edits were joined")
		})
	}
}

func TestJoinedEditsKeepTheirDescriptions(t *testing.T) {
	t.Parallel()
	const line = "the same line, over and over again\n"
	var proposed list
	for i := range 100 {
		proposed = append(proposed, replace("f", 10*i+1, line, ""))
		proposed[i].Description = "Remove a line."
	}
	proposed[99].Description = "Remove the last."
	result := newWorkspace(t, top, files{"f": strings.Repeat(line, 1000)}).verify(t, proposed...)
	assert.Equal(t, "Remove a line.\nRemove the last.", result.Edits[len(result.Edits)-1].Description)
}

func BenchmarkVerify(b *testing.B) {
	for _, s := range shapes {
		for _, blocks := range []int{1, 500, 5000} {
			b.Run(fmt.Sprintf("%s/%d blocks in 8 MiB", s.name, blocks), func(b *testing.B) {
				before, proposed, _ := s.build(8<<20, blocks)
				w := newWorkspace(b, noRepository, files{"f": before})
				b.ReportAllocs()
				for b.Loop() {
					noneRejected(b, w.verify(b, proposed...))
				}
			})
		}
	}
}
