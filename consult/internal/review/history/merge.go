package history

import (
	"slices"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/match"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review/findings"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// Merge joins the earlier findings with fresh ones. rulings maps an id to what Codex said of it.
// A finding is resolved only if Codex ruled so and did not report it again.
func (e *Earlier) Merge(
	fresh []findings.Item, rulings map[string]schema.FindingStatus,
) (standing []findings.Item, resolved []schema.Finding) {
	earlier, repeated := slices.Clone(e.Items), map[string]bool{}
	for _, item := range fresh {
		i := slices.IndexFunc(earlier, func(old findings.Item) bool { return repeats(item, old) })
		if i < 0 {
			item.Status = schema.New
			standing = append(standing, item)
			continue
		}
		old := &earlier[i]
		// A repeat cannot make a finding pass a gate that it failed.
		worst := schema.Severities[min(item.Severity.Rank(), old.Severity.Rank())]
		if item.ID, item.Status = old.ID, schema.Open; item.Problem == "" || old.Problem != "" {
			*old = item
		}
		old.Severity, repeated[old.ID] = worst, true
	}
	resolved = []schema.Finding{}
	for _, item := range earlier {
		if ruling := rulings[item.ID]; !repeated[item.ID] && (ruling == schema.Fixed || ruling == schema.Withdrawn) {
			item.Status, item.Replacement, item.EndLine = ruling, nil, max(item.Line, item.EndLine)
			resolved = append(resolved, item.Finding)
		} else {
			standing = append(standing, item)
		}
	}
	return standing, resolved
}

// repeats reports whether a fresh finding is an earlier one again. One line can
// have two faults, so the same place is not enough.
func repeats(fresh, old findings.Item) bool {
	if fresh.File != old.File {
		return false
	}
	if fresh.Problem == "" && old.Problem == "" {
		return fresh.Removed == old.Removed && fresh.Line <= old.EndLine && old.Line <= fresh.EndLine &&
			alike(fresh.Title, old.Title)
	}
	return strings.EqualFold(fresh.Title, old.Title) || fresh.Quote == old.Quote && alike(fresh.Title, old.Title)
}

// alike reports whether more than half the words of the shorter title are in the other. It passes
// over short words, and compares only the start of each, so that "divides" is like "division".
func alike(a, b string) bool {
	stems := func(title string) map[string]bool {
		found := map[string]bool{}
		for word := range strings.FieldsFuncSeq(strings.ToLower(title), func(r rune) bool { return !match.IsWord(r) }) {
			if letters := []rune(word); len(letters) >= 4 {
				found[string(letters[:4])] = true
			}
		}
		return found
	}
	x, y, shared := stems(a), stems(b), 0
	for stem := range x {
		if y[stem] {
			shared++
		}
	}
	return strings.EqualFold(a, b) || 2*shared > min(len(x), len(y))
}
