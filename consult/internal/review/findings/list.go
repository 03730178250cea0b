package findings

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/edits"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review/changes"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// Arrange sorts items worst first, then by file and line, and drops exact repeats.
func Arrange(items []Item) []Item {
	slices.SortStableFunc(items, func(a, b Item) int {
		return cmp.Or(a.Severity.Rank()-b.Severity.Rank(), strings.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	seen := map[Item]bool{}
	return slices.DeleteFunc(items, func(item Item) bool {
		item.Replacement = nil
		defer func() { seen[item] = true }()
		return seen[item]
	})
}

// Identify gives an id to each item that has none. It is a digest of the file and the
// quote, so it survives lines moving and another wording. Items that share both are
// numbered down the file, passing over the ids in taken.
func Identify(items []Item, taken map[string]bool) {
	order := make([]*Item, len(items))
	for i := range items {
		order[i], taken[items[i].ID] = &items[i], true
	}
	slices.SortStableFunc(order, func(a, b *Item) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), strings.Compare(a.Title, b.Title))
	})
	for _, item := range order {
		if item.ID != "" {
			continue
		}
		fingerprint := changes.Digest(item.File, strings.Join(strings.Fields(item.Quote), " "))[:10]
		item.ID = fingerprint
		for n := 2; taken[item.ID]; n++ {
			item.ID = fmt.Sprintf("%s-%d", fingerprint, n)
		}
		taken[item.ID] = true
	}
}

// Patch returns the items' replacements as one diff of the reviewed version. It
// takes from its item each replacement that does not apply, or is for a file in edited.
// Of two that overlap, the first is kept. Those that are left hold what the diff puts in.
func Patch(ctx context.Context, change *changes.Change, items []Item, edited []string) string {
	var proposed []schema.Edit
	var owners []*Item
	for i := range items {
		item := &items[i]
		if slices.Contains(edited, item.File) {
			item.Replacement = nil
		}
		if item.Replacement == nil {
			continue
		}
		edit := schema.Edit{
			Action: schema.Replace, File: change.Path(item.File), StartLine: item.Line,
			OldCode: item.Quote, NewCode: *item.Replacement,
		}
		if edit.NewCode == "" {
			// The lines go, and with them one line break.
			text, _, _ := change.Text(ctx, item.File)
			if strings.Count(text, "\n") >= item.EndLine {
				edit.OldCode += "\n"
			} else if item.Line > 1 {
				edit.OldCode, edit.StartLine = "\n"+edit.OldCode, item.Line-1
			}
		}
		proposed, owners = append(proposed, edit), append(owners, item)
	}
	result := edits.Verify(ctx, change.Reviewed, proposed, edits.Options{Dir: change.Top})
	for i, item := range owners {
		item.Replacement = nil
		if code, accepted := result.Accepted[i]; accepted {
			item.Replacement = &code
		}
	}
	return result.Patch
}
