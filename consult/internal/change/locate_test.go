package change

import (
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/git"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

const (
	oldCode = "func f() {\r\n\tlock()\r\n\tn := 10\r\n\treturn n\r\n}\r\n\r\nfunc g() {\r\n\tlock()\r\n\treturn n\r\n}\r\n- item\r\n"
	newCode = "func f() {\r\n\tn := 20 // caf\xe9\x1b\r\n\treturn n\r\n}\r\n\r\nfunc g() {\r\n\tlock()\r\n\treturn n\r\n}\r\n- item\r\n"
)

func TestFindQuote(t *testing.T) {
	t.Parallel()
	s := compared(oldCode, newCode).source()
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
		{"return n", math.MaxInt, place{8, 8, false, false}},
		{"return n", math.MinInt, place{3, 3, false, false}},
		{"}\nfunc g() { lock()", 1, place{4, 7, false, false}},
		{"- item", 1, place{10, 10, false, false}},
		{" 10|- item", 1, place{10, 10, false, false}},
		{" 1|func f() {\n-2|\tlock()\n-3|\tn := 10\n+2|\tn := 20", 1, place{1, 2, true, false}},
		{"+\tn := 20", 1, place{2, 2, true, false}},
		{"3: return n\n4: }", 3, place{3, 4, false, false}},
		{"  2 + n := 20", 3, place{2, 2, true, false}},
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
		got, _ := s.find(schema.Claim{Quote: test.quote, Line: test.line})
		if got := (place{got.Line, got.EndLine, got.InDiff, got.Removed}); got != test.want {
			t.Errorf("%q near line %d is at %+v, want %+v", test.quote, test.line, got, test.want)
		}
	}
	got, _ := s.find(schema.Claim{Quote: "n\n}"})
	equal(t, "\treturn n\n}", got.Quote)
}

// where returns the file in which a quote is located, or the reason why it is not.
func where(t *testing.T, c *Change, file, quote string) string {
	t.Helper()
	found, unverified := c.Locate(t.Context(), []schema.Claim{{File: file, Quote: quote}})
	if len(found) == 1 {
		return found[0].File
	}
	return unverified[0].Reason
}

func TestLocateInTheReviewedVersion(t *testing.T) {
	t.Parallel()
	repo := consulttest.NewRepo(t, files{"a": "", "other": "committed\n"})
	repo.Write("a", "committed\n")
	repo.Commit("Commit")
	repo.Write("a", "staged\n")
	repo.Git("add", "a")
	repo.Write("a", "working\n")
	changes := map[string]*Change{
		"committed": gather(t, repo, Spec{Commit: "HEAD"}), "staged": gather(t, repo, Spec{Staged: true}), "working": gather(t, repo, Spec{}),
	}
	write(repo, files{"a": "later\n", "other": "later\n"})
	repo.Commit("Later")
	for quote, c := range changes {
		equal(t, "a", where(t, c, "a", quote))
		equal(t, noMatch, where(t, c, "a", "later"))
		equal(t, noMatch, where(t, c, "other", "later"))
		found, _ := c.Locate(t.Context(), []schema.Claim{{File: "other", Quote: "committed"}})
		equal(t, []schema.Finding{{Claim: schema.Claim{File: "other", Line: 1, Quote: "committed"}, EndLine: 1}}, found)
	}
	equal(t, noMatch, where(t, changes["staged"], "a", "working"))
}

func TestLocateFile(t *testing.T) {
	t.Parallel()
	repo := consulttest.NewRepo(t, files{
		"src/x": "1\n", "b/y": "code\n", "old": "code\nmoved\n", "private": "code\n", ".env": "code\n", "keyed": "code\n" + key,
		"logo.png": image, ".gitignore": "ignored\n", "aside": "1\n",
	})
	repo.Git("mv", "old", "src/new")
	write(repo, files{"src/x": "code\n", "src/notes": "code\n" + key, "ignored": "code\n", "src/go.sum": "code\n", "aside": "code\n"})
	c := gather(t, repo, Spec{Dir: "src", Paths: []string{"."}, Denied: func(path string) bool { return filepath.Base(path) == "private" }})
	for file, want := range map[string]string{
		"src/x": "src/x", "./src/x": "src/x", "a/src/x": "src/x", "b/src/x": "src/x", "x": "src/x", repo.Path("src/x"): "src/x",
		"b/y": "b/y", "old": "src/new", "src/go.sum": "src/go.sum", "aside": "aside",
		"ghost.py": noFile, "src": noFile, "": noFile, "ignored": noFile, ".git/config": noFile, "a\nb": noFile,
		"../../x": outside, filepath.Join(t.TempDir(), "x"): outside,
		"private": withheld, ".env": withheld, "keyed": withheld, "src/notes": withheld, "logo.png": unsearched,
	} {
		if got := where(t, c, file, "code"); got != want {
			t.Errorf("%q gives %q, want %q", file, got, want)
		}
	}
	equal(t, noQuote, where(t, c, "src/x", " \n"))
}

func TestLocateSortsAndMerges(t *testing.T) {
	t.Parallel()
	repo := consulttest.NewRepo(t, nil)
	write(repo, files{"a": "one\ntwo\n", "b": "one\n"})
	c := gather(t, repo, Spec{})
	claim := func(severity schema.Severity, file, quote string, line int) schema.Claim {
		return schema.Claim{Severity: severity, File: file, Quote: quote, Line: line}
	}
	found, unverified := c.Locate(t.Context(), []schema.Claim{
		claim(schema.Low, "b", "one", 1), claim(schema.Low, "a", "two", 1), claim(schema.Low, "a", "one", 9), claim(schema.High, "b", "one", 1),
		claim(schema.Low, "./a", " two", 5), claim(schema.Low, "a", "six", 6), claim(schema.Low, "a", "six", 6),
	})
	var got []schema.Claim
	for _, f := range found {
		got = append(got, f.Claim)
	}
	equal(t, []schema.Claim{
		claim(schema.High, "b", "one", 1), claim(schema.Low, "a", "one", 1), claim(schema.Low, "a", "two", 2), claim(schema.Low, "b", "one", 1),
	}, got)
	equal(t, []schema.UnverifiedFinding{{Claim: claim(schema.Low, "a", "six", 6), Reason: noMatch}}, unverified)

	found, unverified = c.Locate(t.Context(), nil)
	equal(t, []schema.Finding{}, found)
	equal(t, []schema.UnverifiedFinding{}, unverified)
}

// FuzzLocate checks that a located finding quotes real lines, and that a real
// line is located where it is.
func FuzzLocate(f *testing.F) {
	f.Add(oldCode, newCode, "-2|\tlock()", 2)
	f.Add("", "a\n\n a\n\u00a0\n", "a a", 3)
	f.Add("x\n", bom+bom+"y\r\r\n", "+", 1)
	f.Fuzz(func(t *testing.T, before, after, quote string, line int) {
		changed := compared(before, after)
		c := &Change{repo: &git.Repo{}, reviewed: map[string]*file{changed.Path: changed}}
		locate := func(quote string) []schema.Finding {
			found, unverified := c.Locate(t.Context(), []schema.Claim{{File: changed.Path, Quote: quote, Line: line}})
			equal(t, 1, len(found)+len(unverified))
			return found
		}
		for _, found := range locate(quote) {
			lines := changed.after.lines()
			if found.Removed {
				lines = changed.before.lines()
			}
			equal(t, strings.Join(lines[found.Line-1:found.EndLine], "\n"), found.Quote)
		}
		if lines := changed.after.lines(); 0 < line && line <= len(lines) && strings.TrimSpace(lines[line-1]) != "" {
			found := locate(lines[line-1])
			if len(found) != 1 || found[0].Line != line || found[0].Removed {
				t.Fatalf("line %d, %q, is located as %+v", line, lines[line-1], found)
			}
		}
	})
}
