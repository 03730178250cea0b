package pattern

import (
	"context"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/alecthomas/assert/v2"
)

func matches(t testing.TB, expression, text string) []Match {
	t.Helper()
	p, err := Compile(expression)
	assert.NoError(t, err)
	return slices.Collect(p.Matcher(t.Context()).Lines(text))
}

func TestLines(t *testing.T) {
	const text = "one école\n\nfoo(bar)\nПривет, FOO\nend"
	for expression, want := range map[string][]Match{
		`foo`:                    {{3, "foo(bar)", 3}},
		`(?i)foo|end`:            {{3, "foo(bar)", 3}, {4, "Привет, FOO", 17}, {5, "end", 3}},
		`(?i)пРИВЕТ`:             {{4, "Привет, FOO", 12}},
		`^$`:                     {{2, "", 0}},
		`\bécole\b`:              {{1, "one école", 10}},
		`\bcole`:                 nil,
		`^\w+,`:                  {{4, "Привет, FOO", 13}},
		`^[]\w]+\W\<F`:           nil,
		`\<bar\>`:                {{3, "foo(bar)", 7}},
		`[[:alpha:]\w] [\w]{5}$`: {{1, "one école", 10}},
		`e\s+f|e[^x]+f`:          nil,
	} {
		assert.Equal(t, want, matches(t, expression, text), "%s", expression)
	}
}

func TestCompileErrors(t *testing.T) {
	_, err := Compile(`a\n\s*b`)
	assert.IsError(t, err, ErrLineBreak)
	_, err = Compile(strings.Repeat(`[a-z]{999}`, 60))
	assert.IsError(t, err, ErrTooLarge)
	assert.Equal(t, []Match{{1, "ab", 2}}, matches(t, `a\n?b|c\n`, "ab"))
}

func TestRequiredLiterals(t *testing.T) {
	for expression, want := range map[string]string{
		`func \w+Handler\(`: "handler(", `\b(parseArgs|parseAll|render)\b`: "parseargs|parseall|render",
		`(?i)Checksum`: "checksum", `colou?r`: "colour|color", `(foo|barbaz)+\d`: "foo|barbaz",
		`a.*b`: "", `needle|\d`: "",
	} {
		p, err := Compile(expression)
		assert.NoError(t, err)
		assert.Equal(t, want, strings.Join(p.Literals(), "|"), "%s", expression)
	}
}

// agree fails unless a pattern matches the same lines as it does for the regexp package.
func agree(t *testing.T, expression, text string) {
	t.Helper()
	p, err := Compile(expression)
	if err != nil {
		return
	}
	reference := regexp.MustCompile(fromRipgrep(expression))
	var want, got []int
	for i, line := range slices.Collect(strings.Lines(text)) {
		if reference.MatchString(strings.TrimSuffix(line, "\n")) {
			want = append(want, i+1)
		}
	}
	for match := range p.Matcher(t.Context()).Lines(text) {
		got = append(got, match.Line)
	}
	assert.Equal(t, want, got, "%q in %q", expression, text)
}

func TestAgreesWithRegexp(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(most int, from ...string) (text string) {
		for range 1 + random.IntN(most) {
			text += from[random.IntN(len(from))]
		}
		return text
	}
	for range 5000 {
		expression := pick(1, "", "(?i)") + pick(7, "ab", "abc", "cab", "B", " ", "→", "(ab|ca)", "(abc|b)", "(cab)+",
			"[ab]", "[^a]", ".", "c*", "a?", "|", "^", "$", `\b`, `\B`, "b{2}")
		agree(t, expression, pick(60, "a", "b", "c", "ab", "abc", "cab", "AB", " ", "→", "\n"))
	}
}

func TestAnAutomatonThatOutgrowsItsMemory(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var text strings.Builder
	for range 300 {
		fmt.Fprintf(&text, "%b\n", random.Uint64())
	}
	agree(t, `1[01]{14}0$`, text.String())

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	p, err := Compile(`1[01]{14}2`)
	assert.NoError(t, err)
	endless := strings.ReplaceAll(text.String(), "\n", "") + strings.Repeat("1", 15) + "2"
	assert.True(t, p.Matcher(t.Context()).Matches(endless))
	assert.False(t, p.Matcher(ctx).Matches(endless), "a cancel stops it")
}

func FuzzLines(f *testing.F) {
	f.Add(`(?i)ab+c|^x\d{2}$`, "ABBC\nx12\nx123")
	f.Add(`[]\w]é(foo|fob)`, "]éfob\n")
	f.Fuzz(func(t *testing.T, expression, text string) {
		// The two differ on purpose in what a word is, and in two rare letters.
		boundary := strings.ContainsAny(expression, "bB<>") && len(text) != utf8.RuneCountInString(text)
		if utf8.ValidString(text) && !boundary && !strings.ContainsAny(text, "\u212a\u017f") {
			agree(t, expression, text)
		}
	})
}
