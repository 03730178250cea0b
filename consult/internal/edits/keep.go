package edits

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/diff"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/match"
)

var errLookalike = errors.New("oldCode has quotes, dashes or spaces that only look like the file's, " +
	"and newCode would bring them in; quote the text exactly")

// keepBytes makes in the file's actual text the change that turns a quote of it
// into code. The two differ only in what [match.Lookalike] forgives, and whatever
// the change leaves alone stays as the file has it.
func keepBytes(quote, actual, code string) (string, error) {
	if quote == actual {
		return code, nil
	}
	// The added line break gives the blanks at the very end a line to belong to.
	quoted, file, fresh := splitLines(quote+"\n"), splitLines(actual+"\n"), splitLines(code+"\n")
	alike := func(a, b string) bool { return len(pieces(a)) == len(pieces(b)) }
	if !slices.EqualFunc(quoted, file, alike) {
		return "", errAbsent
	}
	moved := map[string]string{}
	for _, d := range diff.Lines(quoted, fresh) {
		for i := d.Removed.Start; i < d.Removed.End; i++ {
			if strings.TrimSpace(quoted[i]) != "" {
				moved[quoted[i]] = file[i]
			}
		}
	}
	text := merge(quoted, file, fresh, func(d diff.Edit) string {
		// Within the lines that differ, the same is done word by word.
		changed := slices.Clone(fresh[d.Added.Start:d.Added.End])
		for i, line := range changed {
			if kept, ok := moved[line]; ok {
				changed[i] = kept
			}
		}
		var was, is []string
		for i := d.Removed.Start; i < d.Removed.End; i++ {
			if strings.TrimSpace(quoted[i]) != "" {
				was, is = append(was, pieces(quoted[i])...), append(is, pieces(file[i])...)
			}
		}
		words := pieces(changed...)
		return merge(was, is, words, func(d diff.Edit) string {
			return strings.Join(words[d.Added.Start:d.Added.End], "")
		})
	})

	invented := map[rune]bool{}
	for _, r := range quote {
		if r > unicode.MaxASCII && !match.IsWord(r) {
			invented[r] = true
		}
	}
	for _, r := range actual {
		delete(invented, r)
	}
	if strings.ContainsFunc(text, func(r rune) bool { return invented[r] }) {
		return "", errLookalike
	}
	return strings.TrimSuffix(text, "\n"), nil
}

// merge joins the parts of the file that fresh shares with quoted, and what changed returns for the rest.
func merge(quoted, file, fresh []string, changed func(diff.Edit) string) string {
	var out strings.Builder
	kept := 0
	for _, d := range diff.Lines(quoted, fresh) {
		out.WriteString(strings.Join(file[kept:d.Removed.Start], ""))
		out.WriteString(changed(d))
		kept = d.Removed.End
	}
	return out.String() + strings.Join(file[kept:], "")
}

// pieces cuts lines into words and single characters, so that lines which look alike have as
// many. The blanks at a line's end go with its line break.
func pieces(lines ...string) []string {
	var all []string
	for _, line := range lines {
		body := strings.TrimRightFunc(strings.TrimSuffix(line, "\n"), match.IsBlank)
		start, inWord := 0, false
		for at, r := range body {
			if at > 0 && !unicode.IsMark(r) && (!inWord || !match.IsWord(r)) {
				all, start = append(all, body[start:at]), at
			}
			if !unicode.IsMark(r) {
				inWord = match.IsWord(r)
			}
		}
		all = append(all, body[start:], line[len(body):])
	}
	return all
}
