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

// contextLines is how many unchanged lines a patch shows around a change.
const contextLines = 3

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
	write := func(sign string, lines []string) {
		for _, line := range lines {
			text, ended := strings.CutSuffix(line, "\n")
			if !h.line(sign+text) || !ended && !h.line(`\ No newline at end of file`) {
				return
			}
		}
	}
	heading, scanned := "", 0
	for edits := diff.Lines(before, after); len(edits) > 0 && !h.full; {
		n := 1
		for n < len(edits) && edits[n].Removed.Start-edits[n-1].Removed.End <= 2*contextLines {
			n++
		}
		first, last := edits[0], edits[n-1]
		above, below := min(contextLines, first.Removed.Start), min(contextLines, len(before)-last.Removed.End)
		next := first.Removed.Start - above
		// As in git, the heading is the last line above the hunk that starts like a declaration.
		for ; scanned < next; scanned++ {
			if r := rune(before[scanned][0]); r == '_' || r == '$' || r <= unicode.MaxASCII && unicode.IsLetter(r) {
				heading = " " + strings.TrimSpace(start(before[scanned], 80))
			}
		}
		h.line(fmt.Sprintf("@@ -%s +%s @@%s", hunkRange(next, last.Removed.End+below),
			hunkRange(first.Added.Start-above, last.Added.End+below), heading))
		for _, edit := range edits[:n] {
			write(" ", before[next:edit.Removed.Start])
			write("-", before[edit.Removed.Start:edit.Removed.End])
			write("+", after[edit.Added.Start:edit.Added.End])
			next = edit.Removed.End
		}
		write(" ", before[next:next+below])
		edits = edits[n:]
	}
}

// hunkRange writes the lines from one index up to another, for a hunk's header.
func hunkRange(from, to int) string {
	switch to - from {
	case 0:
		return fmt.Sprint(from, ",0")
	case 1:
		return fmt.Sprint(to)
	}
	return fmt.Sprint(from+1, ",", to-from)
}
