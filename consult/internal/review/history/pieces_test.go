package history

import (
	"fmt"
	"slices"
	"testing"

	"github.com/alecthomas/assert/v2"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review/page"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// Removing lines from a new file adds no row to its page, so only the chain of digests can show it.
func TestEveryRemovedPieceIsNoticed(t *testing.T) {
	whole := page.Page{Name: "a"}
	for n := range 600 {
		whole.Rows = append(whole.Rows, page.Row{Mark: page.Added, Number: n + 1, Text: fmt.Sprint("statement ", n)})
	}
	e := &Earlier{record: schema.ReviewRecord{Diffs: map[string]string{"a": Fingerprint(whole, "")}}}
	pieces := split(whole, "")
	for _, gone := range pieces[1 : len(pieces)-1] {
		start := gone.rows[0].Number - 1
		shorter := page.Page{Name: "a", Rows: slices.Concat(whole.Rows[:start], whole.Rows[start+len(gone.rows):])}
		sent, needed := e.Unseen(shorter, "")
		assert.True(t, needed && len(sent.Rows) < len(shorter.Rows)/2)
		assert.SliceContains(t, sent.Rows, shorter.Rows[start-1])
		assert.SliceContains(t, sent.Rows, shorter.Rows[start])
	}
}
