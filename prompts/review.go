package prompts

import (
	_ "embed"
	"strings"
)

// ReviewWhole is added to a review of files as they are.
//
//go:embed instructions/review-whole.md
var ReviewWhole string

// ReviewAgain is added to a review that lists the findings of an earlier one.
//
//go:embed instructions/review-again.md
var ReviewAgain string

// Section wraps the texts that are not blank in a tag, to follow a prompt.
func Section(tag string, texts ...string) string {
	lines := []string{"\n\n<" + tag + ">"}
	for _, text := range texts {
		if text = strings.Trim(text, "\n"); strings.TrimSpace(text) != "" {
			lines = append(lines, text)
		}
	}
	if len(lines) == 1 {
		return ""
	}
	return strings.Join(append(lines, "</"+tag+">"), "\n")
}
