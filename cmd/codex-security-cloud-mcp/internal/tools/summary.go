package tools

import (
	"regexp"
	"strings"
	"sync"
)

const maxSummaryRunes = 500

// label matches a line that opens a section: a Markdown heading, a bold phrase
// that stands alone or ends in a colon, or a capitalised word or two and a colon.
var label = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(#{1,6}\s|\*\*[^*]+(\*\*$|:\*\*|\*\*:)|[A-Z][a-z]+( [A-Za-z]+){0,2}:(\s|$))`)
})

// summaryLabel matches the label of a Summary or Overview section, up to its text.
var summaryLabel = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(#{1,6}\s*)?(\*\*)?(summary|overview)(\*\*)?\s*(:(\*\*)?|$)`)
})

// summarize returns a description's Summary or Overview section, else its first
// paragraph, on one line and shortened.
func summarize(description string) string {
	var lines []string
	for line := range strings.Lines(description) {
		lines = append(lines, strings.TrimSpace(line))
	}
	text := summarySection(lines)
	if text == "" {
		text = firstParagraph(lines)
	}
	return shorten(text)
}

func summarySection(lines []string) string {
	for i, line := range lines {
		opening := summaryLabel().FindString(line)
		if opening == "" {
			continue
		}
		section := []string{line[len(opening):]}
		for _, next := range lines[i+1:] {
			// Under a heading, only a heading ends the section: "Note: ..." is its text.
			if label().MatchString(next) && (next[0] == '#' || line[0] != '#') {
				break
			}
			section = append(section, next)
		}
		return oneLine(section...)
	}
	return ""
}

func firstParagraph(lines []string) string {
	var paragraph []string
	for _, line := range lines {
		isHeading := strings.HasPrefix(line, "#") && label().MatchString(line)
		if line != "" && !isHeading {
			paragraph = append(paragraph, line)
		} else if len(paragraph) > 0 {
			break
		}
	}
	return oneLine(paragraph...)
}

func oneLine(parts ...string) string {
	return strings.Join(strings.Fields(strings.Join(parts, " ")), " ")
}

// shorten cuts at the end of a sentence, else of a word, as long as that keeps
// at least half of the allowance.
func shorten(text string) string {
	runes := []rune(text)
	if len(runes) <= maxSummaryRunes {
		return text
	}
	for end := maxSummaryRunes; end > maxSummaryRunes/2; end-- {
		last := runes[end-1]
		if strings.ContainsRune("。！？", last) || strings.ContainsRune(".!?", last) && runes[end] == ' ' {
			return string(runes[:end])
		}
	}
	for end := maxSummaryRunes - 1; end > maxSummaryRunes/2; end-- {
		if runes[end] == ' ' {
			return string(runes[:end]) + "…"
		}
	}
	return string(runes[:maxSummaryRunes-1]) + "…"
}
