package review_test

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/assert/v2"

	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review/changes"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review/findings"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

const (
	oldCode = "func f() {\r\n\tlock()\r\n\tn := 10\r\n\treturn n\r\n}\r\n\r\n" + funcG
	newCode = "func f() {\r\n\tn := 20 // café\x1b\r\n\treturn n\r\n}\r\n\r\n" + funcG
	funcG   = "func g() {\r\n\tlock()\r\n\treturn n\r\n}\r\n- item\r\nif done { return n }\r\n"

	noMatch = "the quoted code is not in the reviewed version of the file"
	several = "the quoted code fits several places, and the finding does not say which"
)

// where returns the file in which a quote is located, or the reason why it is not.
func (p prepared) where(file, quote string) string {
	got := p.finds(schema.Claim{File: file, Quote: quote})
	if len(got.Findings) == 1 {
		return got.Findings[0].File
	}
	return got.Unverified[0].Reason
}

func TestFindQuote(t *testing.T) {
	t.Parallel()
	p := prepare(edited(t, oldCode, newCode), ask{})
	type place struct {
		Line, EndLine   int
		InDiff, Removed bool
	}
	for _, test := range []struct {
		quote string
		line  int
		want  place
	}{
		{"n := 20", 999, place{2, 2, true, false}},
		{"n :=", 3, place{2, 2, true, false}},
		{"// café<U+001B>", 0, place{2, 2, true, false}},
		{"    return n\r\n  }\r\n", 1, place{3, 4, false, false}},
		{"return n", 7, place{8, 8, false, false}},
		{"return n", 11, place{8, 8, false, false}},
		{"return n", math.MaxInt, place{8, 8, false, false}},
		{"return n", math.MinInt, place{3, 3, false, false}},
		{"}\nfunc g() { lock()", 1, place{4, 7, false, false}},
		{"- item", 1, place{10, 10, false, false}},
		{" 10|- item", 1, place{10, 10, false, false}},
		{" 1|func f() {\n-2|\tlock()\n-3|\tn := 10\n+2|\tn := 20", 1, place{1, 2, true, false}},
		{"+\tn := 20", 1, place{2, 2, true, false}},
		{"3: return n\n4: }", 3, place{3, 4, false, false}},
		{"  2 + n := 20", 3, place{2, 2, true, false}},
		{"`n := 20`", 1, place{2, 2, true, false}},
		{"```go\nn := 20\n```", 1, place{2, 2, true, false}},
		{"func g() {\n...\n\treturn n", 1, place{6, 8, false, false}},
		{"func ... return n", 4, place{}},
		{"n := 10", 1, place{3, 3, true, true}},
		{"lock()", 2, place{2, 2, true, true}},
		{"lock()", 7, place{7, 7, false, false}},
		{"-\tlock()", 7, place{2, 2, true, true}},
		{"-3|\tn := 10\n 3|\treturn n", 3, place{3, 4, true, true}},
		{"n := 2", 2, place{}},
		{"unlock()", 7, place{}},
		{"-ghost()\n }", 4, place{}},
		{"+12|", 1, place{}},
	} {
		var got place
		for _, f := range p.finds(schema.Claim{File: "a.go", Quote: test.quote, Line: test.line}).Findings {
			got = place{f.Line, f.EndLine, f.InDiff, f.Removed}
		}
		assert.Equal(t, test.want, got, "%q near line %d", test.quote, test.line)
	}
	assert.Equal(t, "\treturn n\n}", p.finds(schema.Claim{File: "a.go", Quote: "n\n}"}).Findings[0].Quote)
	assert.Equal(t, 8, p.finds(schema.Claim{File: "a.go:8", Quote: "return n"}).Findings[0].Line)
	assert.Equal(t, 2, p.finds(schema.Claim{File: "a.go", Quote: "n := 10"}).Findings[0].NearLine)
}

func TestQuoteOfAMinifiedLineIsShort(t *testing.T) {
	t.Parallel()
	line := strings.Repeat("a=b+c;", 50_000) + "eval(input);" + strings.Repeat("d=e;", 10_000)
	p := prepare(edited(t, "", line+"\n"), ask{})
	assert.Equal(t, "eval(input)", p.finds(schema.Claim{File: "a.go", Quote: "eval(input)"}).Findings[0].Quote)
	got := p.finds(schema.Claim{File: "a.go", Quote: line, Replacement: new("x")}, schema.Claim{Quote: line})
	assert.True(t, len(ct.JSON(got)) < 20<<10)
	assert.Zero(t, got.Findings[0].Replacement)
}

func TestLocateInTheReviewedVersion(t *testing.T) {
	t.Parallel()
	repo := ct.NewRepo(t, files{"a": "", "other": "committed\n"})
	repo.Write("a", "committed\n")
	repo.Commit("Commit")
	repo.Write("a", "staged\n")
	repo.Git("add", "a")
	repo.Write("a", "working\n")
	reviews := map[string]prepared{
		"committed": prepare(repo, ask{Commit: "HEAD"}), "staged": prepare(repo, ask{Staged: true}),
		"working": prepare(repo, ask{}),
	}
	write(repo, files{"a": "later\n", "other": "later\n"})
	repo.Commit("Later")
	for quote, p := range reviews {
		assert.Equal(t, "a", p.where("a", quote))
		assert.Equal(t, noMatch, p.where("a", "later"))
		assert.Equal(t, noMatch, p.where("other", "later"))
		assert.Equal(t, "other", p.where("other", "committed"))
		warned := strings.Contains(fmt.Sprint(p.answer(nil).Warnings), "changed while Codex was working")
		assert.Equal(t, quote != "committed", warned)
	}
	assert.Equal(t, noMatch, reviews["staged"].where("a", "working"))
}

func TestLocateFile(t *testing.T) {
	t.Parallel()
	repo := ct.NewRepo(t, files{
		"src/x": "1\n", "b/y": "code\n", "old": "code\nmoved\n", "private": "code\n", ".env": "code\n",
		"logo.png": image, ".gitignore": "ignored\n", "aside": "1\n", "far/away": "code\n",
	})
	repo.Git("mv", "old", "src/new")
	write(repo, files{
		"src/x": "code\n", "ignored": "code\n", "src/go.sum": "code\n", "aside": "code\n",
		"src/p/twin": "code\n", "src/q/twin": "code\n", "src/p/one": "code\n", "src/q/one": "other\n",
	})
	p := prepare(repo, ask{Dir: "src", Paths: []string{"."}, Deny: "private"})
	const outside = "the file is outside the repository"
	missing, withheld := changes.ErrMissing.Error(), changes.ErrWithheld.Error()
	for file, want := range map[string]string{
		"src/x": "src/x", "./src/x": "src/x", "a/src/x": "src/x", "b/src/x": "src/x", "x": "src/x",
		repo.Path("src/x"): "src/x", "`src/x`": "src/x", "src/x:16": "src/x", "src/x:1-2": "src/x", `src\x`: "src/x",
		"b/y": "b/y", "old": "src/new", "src/go.sum": "src/go.sum", "aside": "aside",
		"one": "src/p/one", "away": "far/away", "twin": several,
		"ghost.py": missing, "src": missing, "": missing, "ignored": missing, "a\nb": missing,
		"../../x": outside, filepath.Join(t.TempDir(), "x"): outside,
		"private": withheld, ".env": withheld, ".git/config": withheld, "logo.png": changes.ErrNotText.Error(),
	} {
		assert.Equal(t, want, p.where(file, "code"), "%q", file)
	}
	assert.Equal(t, "the finding quotes no code", p.where("src/x", " \n"))
}

func TestFindingsAreSortedAndMerged(t *testing.T) {
	t.Parallel()
	repo := ct.NewRepo(t, nil)
	write(repo, files{"a": "one\ntwo\n", "b": "one\n"})
	claim := func(severity schema.Severity, file, quote string, line int) schema.Claim {
		return schema.Claim{Severity: severity, File: file, Quote: quote, Line: line}
	}
	got := prepare(repo, ask{}).finds(
		claim("info", "b", "one", 1), claim("low", "a", "two", 1), claim("low", "a", "one", 9),
		claim("High", "b", "one", 1),
		claim("low", "./a", " two", 5), claim("low", "a", "six", 6), claim("low", "a", "six", 6))
	var claims []schema.Claim
	for _, f := range got.Findings {
		claims = append(claims, f.Claim)
	}
	assert.Equal(t, []schema.Claim{
		claim("high", "b", "one", 1), claim("low", "a", "one", 1),
		claim("low", "a", "two", 2), claim("low", "b", "one", 1),
	}, claims)
	assert.Equal(t, []schema.UnverifiedFinding{
		{Claim: claim("low", "a", "six", 6), ID: got.Unverified[0].ID, Reason: noMatch},
	}, got.Unverified)
}

func TestIDsAreUniqueAndSurviveAMove(t *testing.T) {
	t.Parallel()
	ids := func(above int, title string) (ids []string) {
		got := prepare(edited(t, "", strings.Repeat("\n", above)+"bad()\nok()\nbad()\n"), ask{}).finds(
			schema.Claim{File: "a.go", Quote: "bad()", Line: above + 3, Title: title},
			schema.Claim{File: "a.go", Quote: "bad()", Line: above + 1, Title: title},
			schema.Claim{File: "a.go", Quote: "bad()", Line: above + 1, Title: title + " too"},
			schema.Claim{File: "a.go", Quote: "ok()", Title: title})
		for _, f := range got.Findings {
			ids = append(ids, f.ID)
		}
		return ids
	}
	first := ids(0, "Wrong")
	assert.Equal(t, first, ids(40, "Not right"))
	assert.Equal(t, 4, len(slices.Compact(slices.Sorted(slices.Values(first)))))
}

func TestReplacements(t *testing.T) {
	t.Parallel()
	const code = "func f() {\n\tx := 1 // one\n\ty()\n\ty()\n}\nlast"
	for name, test := range map[string]struct {
		quote       string
		line        int
		replacement string
		want        string // the file after the patch, or "" if there is none
	}{
		"a line":          {"\tx := 1 // one", 9, "\tx := 2", "func f() {\n\tx := 2\n\ty()\n\ty()\n}\nlast"},
		"final newlines":  {"\ty()\r\n}\r\n", 4, "}\n", "func f() {\n\tx := 1 // one\n\ty()\n}\nlast"},
		"a repeated line": {"\ty()", 4, "\tz()", "func f() {\n\tx := 1 // one\n\ty()\n\tz()\n}\nlast"},
		"a removal":       {"\tx := 1 // one", 2, "", "func f() {\n\ty()\n\ty()\n}\nlast"},
		"the last line":   {"last", 6, "", "func f() {\n\tx := 1 // one\n\ty()\n\ty()\n}"},
		"part of a line":  {"\tx := 1", 2, "\tx := 2", ""},
		"no indentation":  {"x := 1 // one", 2, "x := 2", ""},
		"elided":          {"func f() {\n...\n}", 1, "func f() {}", ""},
		"which line":      {"\ty()", 1, "\tz()", ""},
		"removed code":    {"gone", 1, "back", ""},
		"no change":       {"last", 6, "last", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for _, ending := range []string{"\n", "\r\n"} {
				repo := edited(t, "gone\n", strings.ReplaceAll(code, "\n", ending))
				got := prepare(repo, ask{}).finds(
					schema.Claim{File: "a.go", Quote: test.quote, Line: test.line, Replacement: &test.replacement})
				assert.Equal(t, []bool{test.want != "", test.want != ""},
					[]bool{got.Findings[0].Replacement != nil, got.Patch != ""})
				if test.want != "" {
					apply(repo, got.Patch)
					assert.Equal(t, strings.ReplaceAll(test.want, "\n", ending), repo.Read("a.go"))
				}
			}
		})
	}
}

func TestAReplacementIsWhatThePatchPutsIn(t *testing.T) {
	t.Parallel()
	for _, wrapped := range []string{"```go\n\tx := 2\n```", "2|\tx := 2"} {
		repo := edited(t, "gone\n", "func f() {\n\tx := 1\n}\n")
		got := prepare(repo, ask{}).finds(schema.Claim{File: "a.go", Quote: "\tx := 1", Line: 2, Replacement: &wrapped})
		assert.Equal(t, new("\tx := 2"), got.Findings[0].Replacement)
		assert.Contains(t, got.Patch, "\n+\tx := 2\n")
	}
}

func apply(repo *ct.Repo, patch string, options ...string) {
	repo.Write(".git/patch", patch)
	repo.Git(append([]string{"apply", ".git/patch"}, options...)...)
}

func TestPatchIsOfTheReviewedVersion(t *testing.T) {
	t.Parallel()
	repo := ct.NewRepo(t, nil)
	write(repo, files{"sub/a": "one\ntwo\n", "b é": "three\n"})
	repo.Git("add", ".")
	repo.Write("sub/a", "unstaged\n")
	claims := []schema.Claim{
		{Severity: schema.Low, File: "sub/a", Quote: "one\ntwo", Replacement: new("overlaps")},
		{Severity: schema.High, File: "sub/a", Quote: "two", Replacement: new("2")},
		{Severity: schema.High, File: "b é", Quote: "three", Replacement: new("3")},
	}
	got := prepare(repo, ask{Staged: true, Dir: "sub"}).finds(claims...)
	assert.Zero(t, got.Findings[2].Replacement)
	apply(repo, got.Patch, "--cached")
	assert.Equal(t, "one\n2\n3", repo.Git("show", ":sub/a", ":b é"))

	// A file that changes while Codex works gets no fix.
	p := prepare(repo, ask{})
	repo.Write("b é", "zero\nthree\n")
	result := p.answer(nil, claims[2])
	assert.Zero(t, result.Response.Patch)
	ct.Contains(t, result.Warnings[0].String(), `"b é"`)
}

// FuzzLocate checks that a located finding quotes real lines.
func FuzzLocate(f *testing.F) {
	f.Add("-2|\tlock()", "a.go", 2)
	f.Add("func ... }", "`./a.go:3`", 3)
	f.Add("+", "b/a.go", -1)
	change, err := tryGather(f.Context(), edited(f, oldCode, newCode), ask{})
	assert.NoError(f, err)
	f.Fuzz(func(t *testing.T, quote, file string, line int) {
		item := findings.NewLocator(change).Locate(t.Context(), schema.Claim{File: file, Quote: quote, Line: line})
		if item.Problem != "" {
			return
		}
		text := change.Files[0].After
		if item.Removed {
			text = change.Files[0].Before
		}
		assert.Equal(t, strings.Join(changes.Lines(text)[item.Line-1:item.EndLine], "\n"), item.Quote)
	})
}
