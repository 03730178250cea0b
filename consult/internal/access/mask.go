package access

import (
	"regexp"
	"strings"
	"sync"
)

// Redacted stands wherever a key was taken out of a text.
const Redacted = "[redacted]"

// Keys are the keys and tokens that Codex can use, longest first. None holds a line break.
type Keys []string

// Hide replaces the keys in a file or an answer. It spares short ones, which
// are placeholders such as "ollama" and may be ordinary words.
func (k Keys) Hide(text string) string { return k.hide(text, 16) }

var keyShaped = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\bsk-[\w*-]{8,}|\beyJ[\w-]+\.[\w-]+\.[\w-]*|` +
		`(?i:\bbearer +[\w.~+/=-]{16,})|(?i:(key|token|secret)=)[^&\s]+`)
})

// HideInMessage replaces the keys, and whatever looks like one, in an error or a warning.
func (k Keys) HideInMessage(text string) string {
	return keyShaped().ReplaceAllString(k.hide(text, 8), Redacted)
}

func (k Keys) hide(text string, shortest int) string {
	for _, key := range k {
		if len(key) >= shortest {
			text = strings.ReplaceAll(text, key, Redacted)
		}
	}
	return text
}

// Mask returns a file's text as the model may see it: without Codex's keys, and
// without the body of any private key. Every line keeps its number.
func (p *Policy) Mask(text string) string {
	shown := maskPrivateKeys(p.spec.Keys.Hide(text))
	if shown != text {
		p.masked.Store(true)
	}
	return shown
}

// HasMasked reports whether [Policy.Mask] has taken a key out of any text so far.
func (p *Policy) HasMasked() bool { return p.masked.Load() }

// MaskPattern returns a regular expression that matches in every text that [Policy.Mask] changes.
func (p *Policy) MaskPattern() string {
	marks := []string{"PRIVATE KEY"}
	for _, key := range p.spec.Keys {
		if len(key) >= 16 {
			marks = append(marks, regexp.QuoteMeta(strings.ToValidUTF8(key[:16], "")))
		}
	}
	return strings.Join(marks, "|")
}

var (
	// keyStart matches a private key's first line, and captures as much of the key as follows on it.
	keyStart = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----(?:\\+[rn]|[ \t])*)` +
			`((?:\\+[rn]|Proc-Type: |DEK-Info: [\w-]+,|\d,|[ \t\w+/=])*[\w+/=]{4}|)`)
	})
	// keyLine matches a line with no code but a piece of a key, perhaps quoted
	// or in a comment, and captures that piece.
	keyLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:[\s#*>;+]|// ?|-- )*(?:[bru]?["'\x60])?` +
			`(?:(?:Proc-Type|DEK-Info|Version|Comment): [^\\"']*|([\w+/=-]*?))` +
			`(?:\\[rn]|[\s"'\x60+,.\\])*(?:-----END .*\s*)?$`)
	})
)

// maskPrivateKeys hides only what can be nothing but a key, so that a change
// cannot use a key's first line to hide its code from a review.
func maskPrivateKeys(text string) string {
	if !strings.Contains(text, "PRIVATE KEY") {
		return text
	}
	var masked strings.Builder
	inKey := false
	for line := range strings.Lines(text) {
		if inKey {
			match := keyLine().FindStringSubmatchIndex(line)
			if inKey = match != nil && !strings.Contains(line, "-----END "); match != nil && match[2] < match[3] {
				line = line[:match[2]] + Redacted + line[match[3]:]
			}
		}
		if strings.Contains(line, "PRIVATE KEY") && keyStart().MatchString(line) {
			starts := keyStart().FindAllStringIndex(line, -1)
			inKey = keyLine().MatchString(line[starts[len(starts)-1][1]:]) &&
				strings.LastIndex(line, "-----BEGIN ") > strings.LastIndex(line, "-----END ")
			line = keyStart().ReplaceAllStringFunc(line, func(found string) string {
				if parts := keyStart().FindStringSubmatch(found); parts[2] != "" {
					return parts[1] + Redacted
				}
				return found
			})
		}
		masked.WriteString(line)
	}
	return masked.String()
}
