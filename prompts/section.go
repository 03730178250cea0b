package prompts

import "strings"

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
