package match_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/assert/v2"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/match"
)

func TestSplits(t *testing.T) {
	t.Parallel()
	// The caret marks the offset.
	for want, texts := range map[bool][]string{
		true: {
			"10^0", "10^.5", "10.^5", "0.^5", ".^5", "1e-^5", "caf^é", "cafe^\u0301", "имя^рек", "変数^名 = 1",
			"background-^color", "font^-size", "--^force", "<^=", "=^=", "!^=", "a >^> 2", "+^+", "-^>", ":^=", "&^&",
			"a^_b", "$^x", "  ^  x", "\t^\tx", "👩^\u200d💻",
		},
		false: {
			"^a", "a^", "a^ b", "a ^b", "a^.b", "a.^b", "f^(", "(^x", "x^-", "x = -^y", "10^.", "1..^5", "x=^-1",
			"<a>^<b>", "List<List<T>^>", "\n^  x", "  ^x", `\n^word`, "これは^文です。", ")^)",
		},
	} {
		for _, text := range texts {
			assert.Equal(t, want, match.Splits(strings.Replace(text, "^", "", 1), strings.Index(text, "^")), "%q", text)
		}
	}
}

// strictest returns the text of each place at the first tier that has any.
func strictest(body, quote string) (tier match.Tier, found []string) {
	for tier = match.Exact; tier <= match.Indentation; tier++ {
		places, _ := match.New(body).Find(quote, tier, 0)
		for _, p := range places {
			found = append(found, body[p.Start:p.End])
		}
		if found != nil {
			return tier, found
		}
	}
	return 0, nil
}

func TestFind(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		body, quote string
		tier        match.Tier
		want        []string
	}{
		"exact":               {"n = 10\nn = 100\n", "n = 10", match.Exact, []string{"n = 10"}},
		"inside a number":     {"n = 10.5\n", "n = 10", 0, nil},
		"inside an operator":  {"a <= b\n", "a <", 0, nil},
		"trailing blanks":     {"a  \n\t\nb\n", "a\n\nb", match.Lookalike, []string{"a  \n\t\nb"}},
		"added blanks":        {"a \nab\na b\n", "a  ", match.Lookalike, []string{"a "}},
		"no-break space":      {"é\u00a0x y\u202fz\n", "x y z", match.Lookalike, []string{"x y\u202fz"}},
		"decomposed":          {"cafe\u0301 noir\n", "café", match.Lookalike, []string{"cafe\u0301"}},
		"without its accent":  {"cafe\u0301\n", "cafe", 0, nil},
		"typographic":         {"say “it’s” – ok\n", `"it's" - ok`, match.Lookalike, []string{"“it’s” – ok"}},
		"part of an indent":   {"    a\n", "  a", match.Indentation, []string{"    a"}},
		"tabs for spaces":     {"\ta\n\t\tb\n\tc\n", "  a\n    b\n", match.Indentation, []string{"\ta\n\t\tb\n"}},
		"an indent, mid-line": {"x(a\n", "  a", 0, nil},
		"other line breaks":   {"a\nb\n", "a b", 0, nil},
		"nothing":             {"a\n", "", 0, nil},
	} {
		tier, found := strictest(c.body, c.quote)
		assert.Equal(t, c.want, found, name)
		assert.Equal(t, c.tier, tier, name)
	}
}

func TestFindAmongThousands(t *testing.T) {
	t.Parallel()
	text := match.New(strings.Repeat("a\nb\nc\nd\n", 1000))
	places, all := text.Find("b\nc", match.Exact, 403)
	assert.False(t, all)
	assert.Equal(t, []match.Place{{Start: 802, End: 805, Line: 402, EndLine: 403, Whole: true}}, places)
	for _, line := range []int{0, math.MinInt, math.MaxInt} {
		places, _ = text.Find("b", match.Exact, line)
		assert.Zero(t, places)
	}
}

const code = "func f() {\n\tdefer lock()\n\tn := 10\n\tlock()\n\treturn n\n}\n\nfunc g(a ...int) {\n\t\treturn n\n}\n"

func TestAll(t *testing.T) {
	t.Parallel()
	type lines struct {
		First, Last int
		Tier        match.Tier
		Whole       bool
	}
	for quote, want := range map[string][]lines{
		"\n\treturn n\n\n":                  {{5, 5, match.Exact, true}, {9, 9, match.Indentation, true}},
		"lock()":                            {{2, 2, match.Exact, false}, {4, 4, match.Exact, true}},
		"n := 10 lock()":                    {{3, 4, match.Reflowed, true}},
		"g(a ...int)":                       {{8, 8, match.Exact, false}},
		"func f() {\n...\nreturn n":         {{1, 5, match.Elided, false}},
		"func f() {\n\t// ... more\nreturn": {{1, 5, match.Elided, false}},
		"func … int":                        {{8, 8, match.Elided, false}},
		"defer ...":                         {{2, 2, match.Elided, false}},
		"return n ... defer":                nil,
		"{ ... }":                           nil,
		"...":                               {{8, 8, match.Exact, false}},
		"n := 1":                            nil,
		" \n":                               nil,
	} {
		var got []lines
		for _, p := range match.New(code).All(quote) {
			got = append(got, lines{p.Line, p.EndLine, p.Tier, p.Whole})
		}
		assert.Equal(t, want, got, "%q", quote)
	}
}

func TestCompare(t *testing.T) {
	t.Parallel()
	whole := func(line int) match.Place { return match.Place{Line: line, Whole: true} }
	want := []match.Place{
		whole(53), {Line: 47, Whole: true, Tier: match.Indentation}, whole(56), {Line: 50}, whole(5), {Line: 51},
	}
	got := slices.Clone(want)
	slices.Reverse(got)
	slices.SortFunc(got, func(a, b match.Place) int { return match.Compare(a, b, 50) })
	assert.Equal(t, want, got)
	assert.True(t, match.Compare(whole(9), whole(3), math.MaxInt) < 0)
}

func TestReadings(t *testing.T) {
	t.Parallel()
	for quote, want := range map[string]match.Reading{
		"a\r\nb":                   {Text: "a\nb", Old: "a\nb"},
		"`a`":                      {Text: "a", Old: "a", Fenced: true},
		"```go\n\ta\n```\n":        {Text: "\ta", Old: "\ta", Fenced: true},
		"9\t\ta\n10\n11\tb\n":      {Text: "\ta\n\nb\n", Old: "\ta\n\nb\n", Line: 9},
		"```\n 9|a\n10|b\n```":     {Text: "a\nb", Old: "a\nb", Fenced: true, Line: 9},
		" 1|a\n-2|b\n+2|c":         {Text: "a\nc", Old: "a\nb\n", Loose: true},
		"a\n10\nb":                 {Text: "a\n\nb", Old: "a\n\nb", Loose: true},
		"-\tlock()":                {Old: "\tlock()", Loose: true},
		"3: return n\n4: }":        {Text: " return n\n }", Old: " return n\n }", Loose: true},
		"```diff\n-a\n+b\n c\n```": {Text: "b\n c", Old: "a\n c", Fenced: true, Loose: true},
	} {
		assert.SliceContains(t, slices.Collect(match.Readings(quote)), want, "%q", quote)
	}
	assert.Equal(t, 1, len(slices.Collect(match.Readings("`a` or `b`"))))
}

func TestIndexFindsTheSameBeforeAndAfterItIsBuilt(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "b", "\n", "aaaaaaaaaaaa", "x = compute(1)\n"}
	var built strings.Builder
	for range 500 {
		built.WriteString(pieces[random.IntN(len(pieces))])
	}
	text := built.String()
	index := match.NewIndex(text)
	for range 200 {
		start := random.IntN(len(text))
		pattern := text[start:min(len(text), start+1+random.IntN(60))]
		var want []int
		for i := range len(text) {
			if strings.HasPrefix(text[i:], pattern) {
				want = append(want, i)
			}
		}
		assert.Equal(t, want, slices.Sorted(slices.Values(index.Find(pattern, len(text)))), "%q", pattern)
	}
}

// FuzzAll checks that every place is a real run of lines, and that a line of the text is found where it is.
func FuzzAll(f *testing.F) {
	f.Add(code, "-2|\tlock() ... n", 2)
	f.Add("e\u0301\u00a0 \n \u0301“a”\n\xff", "é ", 1)
	f.Add("é\xc2\xfb\xe20 \xec\xa0\n", "\xa9 ", 1)
	f.Fuzz(func(t *testing.T, body, quote string, line int) {
		text := match.New(body)
		for reading := range match.Readings(quote) {
			found, _ := text.Find(reading.Text, match.Indentation, line)
			for _, p := range append(found, text.All(reading.Text)...) {
				assert.Equal(t, 1+strings.Count(body[:p.Start], "\n"), p.Line)
				assert.Equal(t, p.EndLine-p.Line, strings.Count(body[p.Start:p.End-1], "\n"))
				assert.False(t, match.Splits(body, p.Start) || match.Splits(body, p.End))
			}
		}
		lines := strings.Split(body, "\n")
		if 0 < line && line <= len(lines) && strings.Trim(lines[line-1], "abc()=. \t") == "" {
			found := slices.ContainsFunc(text.All(lines[line-1]), func(p match.Place) bool { return p.Line == line })
			assert.Equal(t, strings.TrimSpace(lines[line-1]) != "", found)
		}
	})
}

func BenchmarkFind(b *testing.B) {
	for name, line := range map[string]func(int) string{
		"distinct":   func(i int) string { return fmt.Sprintf("\tvalue%07d := f(x) \n", i) },
		"repetitive": func(int) string { return "\tv := f(x) \n" },
	} {
		var body strings.Builder
		for i := 0; body.Len() < 8<<20; i++ {
			body.WriteString(line(i))
		}
		b.Run(name+"/5000 quotes in 8 MiB", func(b *testing.B) {
			for b.Loop() {
				text := match.New(body.String())
				for i := range 5000 {
					places, _ := text.Find(strings.Replace(line(i*50), " \n", "\n", 1), match.Lookalike, i*50+1)
					assert.NotZero(b, places)
				}
			}
		})
	}
}
