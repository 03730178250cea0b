package reader

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/diff"
)

func (h *history) printChange(ctx context.Context, change comparison) {
	if h.Stat {
		h.printStat(ctx, change)
	} else {
		h.eachChange(ctx, change, h.printPatch)
	}
}

// names returns a file's old and new names, which are the same unless it was moved.
func (h *history) names(file changedFile) (from, to string) {
	return h.name(h.abs(cmp.Or(file.Old.Path, file.Path))), h.name(h.abs(file.Path))
}

func (h *history) printStat(ctx context.Context, change comparison) {
	var files, insertions, deletions int
	h.eachChange(ctx, change, func(file changedFile) {
		from, name := h.names(file)
		if from != name {
			name = from + " => " + name
		}
		added, removed := 0, 0
		for _, edit := range diff.Lines(splitLines(file.before), splitLines(file.after)) {
			added, removed = added+edit.Added.Len(), removed+edit.Removed.Len()
		}
		switch {
		case file.err != nil:
			h.line(fmt.Sprintf(" %s | %v", name, file.err))
		case file.binary:
			h.line(fmt.Sprintf(" %s | Bin", name))
		default:
			h.line(fmt.Sprintf(" %s | %d +%d -%d", name, added+removed, added, removed))
		}
		files, insertions, deletions = files+1, insertions+added, deletions+removed
	})
	if files > 0 {
		h.line(fmt.Sprintf(" %s changed, %s(+), %s(-)",
			plural(files, "file"), plural(insertions, "insertion"), plural(deletions, "deletion")))
	}
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

func (h *history) printPatch(file changedFile) {
	from, to := h.names(file)
	old, current := "a/"+from, "b/"+to
	h.line("diff --git " + old + " " + current)
	switch {
	case !file.Old.Exists():
		h.line("new file mode " + string(file.New.Mode))
		old = "/dev/null"
	case !file.New.Exists():
		h.line("deleted file mode " + string(file.Old.Mode))
		current = "/dev/null"
	case file.Old.Mode != file.New.Mode:
		h.line("old mode " + string(file.Old.Mode))
		h.line("new mode " + string(file.New.Mode))
	}
	if from != to {
		h.line("rename from " + from)
		h.line("rename to " + to)
	}
	switch {
	case file.sameBytes:
	case file.err != nil:
		h.line(fmt.Sprintf("[%s %v]", to, file.err))
	case file.binary:
		h.line("Binary files " + old + " and " + current + " differ")
	case file.before == file.after:
		h.line("[Only line endings, the encoding or masked text differ.]")
	default:
		h.line("--- " + old)
		h.line("+++ " + current)
		defer h.counting(h.abs(file.Path))()
		h.printHunks(splitLines(file.before), splitLines(file.after))
	}
}

// splitLines keeps each line's ending, so that a missing last one is a difference.
func splitLines(text string) []string { return slices.Collect(strings.Lines(text)) }

func (h *history) printHunks(before, after []string) {
	heading, scanned := "", 0
	for hunk := range diff.Unified(before, after, nil) {
		// As in git, the heading is the last line above the hunk that starts like a declaration.
		for ; scanned < hunk.Shown.Start; scanned++ {
			if r := rune(before[scanned][0]); r == '_' || r == '$' || r <= unicode.MaxASCII && unicode.IsLetter(r) {
				heading = " " + strings.TrimSpace(prefix(before[scanned], 80))
			}
		}
		h.line(hunk.Header + heading)
		for _, line := range hunk.Lines {
			if !h.line(line) {
				return
			}
		}
	}
}
