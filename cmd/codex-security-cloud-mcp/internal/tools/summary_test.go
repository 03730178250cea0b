package tools

import (
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestSummarize(t *testing.T) {
	sentence := strings.Repeat("word ", 19) + "end. "
	for description, want := range map[string]string{
		"":                     "",
		"One\nline.\n\nTwo.":   "One line.",
		"# Title\nFirst.\n# B": "First.",
		"Intro.\r\n\r\n## Overview\r\nA.\r\n\r\nNote: B.\r\n## Impact\r\nC.": "A. Note: B.",
		"Intro.\nSummary: A\nand B.\nImpact: C.":                             "A and B.",
		"**Summary:** A.\n\n**Steps to reproduce**\nB.":                      "A.",
		"**Overview**\nA.\n**Impact**: B.":                                   "A.",
		"## Summary\n## Details\nA.":                                         "A.",
		"Summary pages leak.\n\nMore.":                                       "Summary pages leak.",
		"#1 cause is this.":                                                  "#1 cause is this.",

		strings.Repeat(sentence, 6):                 strings.TrimSpace(strings.Repeat(sentence, 5)),
		"See a.go. " + strings.Repeat("wörd ", 200): "See a.go. " + strings.Repeat("wörd ", 97) + "wörd…",
		strings.Repeat("é", 501):                    strings.Repeat("é", 499) + "…",
	} {
		if got := summarize(description); got != want {
			t.Errorf("summarize(%q) = %q, want %q", description, got, want)
		}
	}
}

func TestShortenKeepsAValidPrefix(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOfN(rapid.RuneFrom([]rune("abé語 .。")), 490, 520, -1).Draw(t, "text")
		got := shorten(text)
		fits := utf8.ValidString(got) && utf8.RuneCountInString(got) <= maxSummaryRunes
		if !fits || !strings.HasPrefix(text, strings.TrimSuffix(got, "…")) {
			t.Fatalf("got %q", got)
		}
	})
}
