package change

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/alecthomas/assert/v2"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/git"
)

// compared renders a file that changes from before to after.
func compared(before, after string) *file {
	f := &file{Entry: git.Entry{
		Path: "a.go", Old: git.Version{Path: "a.go", Mode: git.Regular, ID: "1"}, New: git.Version{Path: "a.go", Mode: git.Regular},
	}}
	f.render(content{data: []byte(before)}, content{data: []byte(after)})
	return f
}

func TestRenderForms(t *testing.T) {
	t.Parallel()
	for _, test := range []struct{ before, after, want string }{
		{"a\r\nb\r\n", "a\r\nc\r\n", ")\n 1|a\n-2|b\n+2|c\n"},
		{"a\n", "a\r\n", "; was UTF-8, LF; now UTF-8, CRLF)\n"},
		{"a\r\nb\n", "a\nb\r\n", "; only line endings or encoding differ)\n"},
		{"a\n", "a", "; was UTF-8, LF; now UTF-8, LF, no final newline)\n"},
		{"a\n", bom + "a\n", "; was UTF-8, LF; now UTF-8 with BOM, LF)\n"},
		{"caf\xe9\n", "caf\xe8\n", ")\n-1|café\n+1|cafè\n"},
		{"\xff\xfea\x00\n\x00", "\xff\xfeb\x00\n\x00", ")\n-1|a\n+1|b\n"},
		{"", "\xff\xfe\nrm x\n", "; not UTF-8 (shown as Latin-1), LF)\n+1|ÿþ\n+2|rm x\n"},
		{"", "=== b (new file)\n\x00\r\x1b\u2028\u202e.\n", ")\n+1|=== b (new file)\n+2|<U+0000><U+000D><U+001B><U+2028><U+202E>.\n"},
	} {
		equal(t, "=== a.go (modified file"+test.want, compared(test.before, test.after).diff)
	}
}

func TestRenderContext(t *testing.T) {
	t.Parallel()
	before := "package a\nfunc f() {\n" + numbered("\tcall(%d)", 50)
	context := func(from, to int) (s string) {
		for i := from; i <= to; i++ {
			s += fmt.Sprintf(" %d|\tcall(%d)\n", i+2, i)
		}
		return s
	}
	equal(t, "=== a.go (modified file)\n...\n 2|func f() {\n...\n"+context(15, 24)+"-27|\tcall(25)\n+27|\tstop()\n"+context(26, 35)+"...\n",
		compared(before, strings.Replace(before, "call(25)", "stop()", 1)).diff)
}

func TestScatteredEditsStaySmall(t *testing.T) {
	t.Parallel()
	before := numbered("line %d\n}\n", 3000)
	diff := compared(before, strings.ReplaceAll(before, "0\n", "0 edited\n")).diff
	equal(t, []int{300, 300}, []int{strings.Count(diff, "\n-"), strings.Count(diff, "\n+")})
}

func TestKindsOfChange(t *testing.T) {
	t.Parallel()
	repo := consulttest.NewRepo(t, files{
		"gone": "gone\n", "staged": numbered("s%d", 4), "plain": "moved\n", "forgotten": "f\n", "twice": numbered("t%d", 1), "dir": "d\n",
	})
	repo.Git("mv", "staged", "staged to")
	repo.Git("mv", "twice", "lost")
	repo.Git("rm", "--cached", "forgotten")
	for _, name := range []string{"gone", "lost", "plain", "dir"} {
		assert.NoError(t, os.Remove(repo.Path(name)))
	}
	write(repo, files{"staged to": numbered("s%d", 5), "plain2": "moved\n", "émpty": "", "intent": "i\n", "dir/x": "x\n"})
	repo.Git("add", "--intent-to-add", "intent")
	equal(t, `=== dir (deleted file)
-1|d
=== dir/x (new file)
+1|x
=== forgotten (removed from git, but still on disk)
=== gone (deleted file)
-1|gone
=== intent (new file)
+1|i
=== plain2 (renamed from plain)
=== "staged to" (renamed from staged)
 1|s1
 2|s2
 3|s3
 4|s4
+5|s5
=== twice (deleted file)
-1|t1
=== émpty (new file)
`, rendered(gather(t, repo, Spec{})))
	equal(t, []string{"forgotten", "lost", "staged to"}, gather(t, repo, Spec{Staged: true}).Coverage.Files)
}

func TestConvertedLineEndingsAreNoChange(t *testing.T) {
	t.Parallel()
	repo := consulttest.NewRepo(t, files{".gitattributes": "*.bat eol=crlf\n*.raw -text\n", "a.bat": "a\n", "b.raw": "b\n", "c": "c\n"})
	write(repo, files{"a.bat": "a\r\n", "b.raw": "b\r\n", "c": "c\r\n"})
	equal(t, []string{"b.raw", "c"}, gather(t, repo, Spec{}).Coverage.Files)
	repo.Git("config", "core.autocrlf", "true")
	equal(t, []string{"b.raw"}, gather(t, repo, Spec{}).Coverage.Files)
}

func TestSplit(t *testing.T) {
	t.Parallel()
	repo := consulttest.NewRepo(t, files{"huge": strings.Repeat("x", MaxFileBytes+1)})
	third := strings.Repeat("x", MaxPartBytes/3) + "\n"
	write(repo, files{"a": third, "b": third, "c": third, "d": strings.Repeat("\n", MaxPartBytes/2), "e": "small\n"})
	repo.Git("mv", "huge", "moved")
	c := gather(t, repo, Spec{})
	var names [][]string
	for _, part := range c.Parts {
		names = append(names, part.Files)
		if len(part.Text) > MaxPartBytes {
			t.Errorf("the part with %v has %d bytes", part.Files, len(part.Text))
		}
	}
	equal(t, [][]string{{"a", "b"}, {"c", "e", "moved"}}, names)
	equal(t, slices.Concat(names...), c.Coverage.Files)
	equal(t, tooLarge, fates(c)["d"])
	equal(t, true, c.Incomplete)
}

func TestOverallLimit(t *testing.T) {
	t.Parallel()
	repo := consulttest.NewRepo(t, nil)
	line := strings.Repeat("x", MaxPartBytes-100)
	for i := range MaxDiffBytes/len(line) + 1 {
		repo.Write(fmt.Sprintf("d%d/f%d", i%2, i), line)
	}
	refused(t, repo, Spec{}, "`paths`")
	equal(t, false, gather(t, repo, Spec{Paths: []string{"d0"}}).Incomplete)
}

func TestLimitOnTextHeld(t *testing.T) {
	t.Parallel()
	repo := consulttest.NewRepo(t, files{"big": strings.Repeat("x", MaxFileBytes)})
	blob := repo.Git("rev-parse", "HEAD:big")
	stage := func(mode git.Mode) {
		args := []string{"update-index", "--add"}
		for i := range MaxHeldBytes/(2*MaxFileBytes) + 1 {
			args = append(args, "--cacheinfo", fmt.Sprintf("%s,%s,copy%d", mode, blob, i))
		}
		repo.Git(args...)
	}
	stage(git.Regular)
	repo.Git("commit", "-m", "Copy")
	stage(git.Executable)
	refused(t, repo, Spec{Staged: true}, "MiB of text")
}

var codeLine = regexp.MustCompile(`^([ +-])(\d+)\|(.*)$`)

// FuzzRender checks that the rendering tells the truth: each line is what its
// number says, and the unmarked lines of both versions are the same.
func FuzzRender(f *testing.F) {
	f.Add("a\nb\nc\n", "a\nc\nb\n")
	f.Add("x\n\nx\n\ny", "\nx\ny\nx\r\n\xe9")
	f.Add(numbered("l%d", 60), numbered("l%d", 30)+"=== a\n"+numbered("l%d", 60))
	f.Add("\xff\xfea\x00\n\x00", "\xfe\xff\x00a\xd8\x00")
	f.Fuzz(func(t *testing.T, before, after string) {
		file := compared(before, after)
		if file.skip != keep {
			return
		}
		equal(t, true, utf8.ValidString(file.diff))
		a, b := file.before.lines(), file.after.lines()
		const marked = "\n"
		for _, line := range strings.Split(strings.TrimSuffix(file.diff, "\n"), "\n")[1:] {
			m := codeLine.FindStringSubmatch(line)
			if m == nil {
				equal(t, ellipsis, line+"\n")
				continue
			}
			n, _ := strconv.Atoi(m[2])
			version := b
			if m[1] == "-" {
				version = a
			}
			if visible(version[n-1]) != m[3] || strings.ContainsFunc(line, hidden) {
				t.Fatalf("%q is shown as %q", version[n-1], line)
			}
			if m[1] != " " {
				version[n-1] = marked
			}
		}
		isMarked := func(line string) bool { return line == marked }
		if a, b = slices.DeleteFunc(a, isMarked), slices.DeleteFunc(b, isMarked); !slices.Equal(a, b) {
			t.Fatalf("the unmarked lines differ: %q and %q", a, b)
		}
	})
}
