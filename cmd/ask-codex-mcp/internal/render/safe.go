package render

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// Safe spells out the characters with which text could command a terminal or
// reorder what it shows. Line feeds and tabs stay, and CRLF becomes LF.
func Safe(text string) string { return escapeControls(strings.ReplaceAll(text, "\r\n", "\n")) }

// Log is [Safe] for text that may reach the log of a CI job, which obeys commands on stdout and stderr alike.
func Log(text string) string { return escapeCommands(Safe(text)) }

func escapeControls(text string) string {
	var b strings.Builder
	b.Grow(len(text))
	for _, r := range text {
		control := unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.Is(unicode.Bidi_Control, r)
		if control && r != '\n' && r != '\t' {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// escapeCommands spells out one character of each workflow command. GitHub Actions takes a line for a command if
// it starts with two colons, after any white space.
func escapeCommands(text string) string {
	var b strings.Builder
	for line := range strings.Lines(escapeMarkers(text)) {
		if strings.HasPrefix(strings.TrimSpace(line), "::") {
			line = strings.Replace(line, ":", `\u003a`, 1)
		}
		b.WriteString(line)
	}
	return b.String()
}

// escapeMarkers breaks the commands that work anywhere in a line: GitHub's older form, and that of Azure Pipelines.
func escapeMarkers(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "##[", `##\u005b`), "##vso[", `##vso\u005b`)
}

const zeroWidthSpace = "\u200b"

// markupStart matches the first two characters of an HTML tag, an entity, an image or the address of a link.
var markupStart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`<[a-zA-Z/!?]|&[a-zA-Z#]|!\[|\][(:]`)
})

// inert returns plain text for a web page that may take it for Markdown or HTML. It looks the same, but an
// invisible space keeps it from mentioning a person, making a link or loading anything.
func inert(text string) string {
	text = strings.ReplaceAll(text, "@", "@"+zeroWidthSpace)
	return markupStart().ReplaceAllStringFunc(text, func(pair string) string {
		return pair[:1] + zeroWidthSpace + pair[1:]
	})
}

// markdownEscapes covers every character that Markdown gives a meaning inside a line. A forge finds mentions after
// it has undone escapes, so those are broken by an invisible space.
var markdownEscapes = sync.OnceValue(func() *strings.Replacer {
	pairs := []string{"&", "&amp;", "<", "&lt;", ">", "&gt;", "{", "&#123;", "}", "&#125;", "@", "@&#8203;"}
	for _, mark := range "\\`*_[]|~$#" {
		pairs = append(pairs, string(mark), `\`+string(mark))
	}
	return strings.NewReplacer(pairs...)
})

// escapeMarkdown returns Markdown that shows text as it is. Only its line breaks and `code spans` take effect.
func escapeMarkdown(text string) string {
	var lines []string
	for line := range strings.SplitSeq(Safe(text), "\n") {
		lines = append(lines, escapeLine(strings.TrimSpace(line)))
	}
	return strings.Join(lines, "\n")
}

func escapeLine(line string) string {
	pieces := strings.Split(line, "`")
	// Markdown can lose its place among the backticks, as when a web address swallows one. So code spans are kept
	// only if they plainly pair up and would do no harm as prose.
	keepSpans := len(pieces)%2 == 1 && !strings.Contains(line, "``")
	for i := 1; i < len(pieces); i += 2 {
		keepSpans = keepSpans && inert(pieces[i]) == pieces[i]
	}
	if !keepSpans {
		pieces = []string{line}
	}
	for i := 0; i < len(pieces); i += 2 {
		pieces[i] = markdownEscapes().Replace(pieces[i])
	}
	line = strings.Join(pieces, "`")
	// These would underline a heading or draw a table or a rule, and a slash starts a quick action on GitLab.
	if strings.IndexAny(line, "-+=:/") == 0 {
		return `\` + line
	}
	return line
}
