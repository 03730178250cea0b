package review_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/assert/v2"
	"golang.org/x/text/encoding/unicode"

	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/git"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review/changes"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review/skip"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

func TestEncodingsAndLineEndings(t *testing.T) {
	t.Parallel()
	utf16 := func(text string) string {
		encoded, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		assert.NoError(t, err)
		return encoded
	}
	for _, test := range []struct {
		before, after, want string
		garbled             bool
	}{
		{"a\r\nb\r\n", "a\r\nc\r\n", ")\n 1|a\n-2|b\n+2|c\n", false},
		{"a\n", "a\r\n", "; was UTF-8, LF; now UTF-8, CRLF)\n", false},
		{"a\r\nb\n", "a\nb\r\n", "; only line endings or encoding differ)\n", false},
		{"a\n", "a", "; was UTF-8, LF; now UTF-8, LF, no final newline)\n", false},
		{"a\n", "\uFEFFa\n", "; was UTF-8, LF; now UTF-8 with BOM, LF)\n", false},
		{utf16("日本語\r\n"), utf16("日本人\r\n"), ")\n-1|日本語\n+1|日本人\n", false},
		{"same\xd6\n\xd6\xd0\n", "same\xd6\n\xce\xce\n", ")\n 1|same\uFFFD\n-2|\uFFFD\n+2|\uFFFD\n", true},
		{"", "\xff\xfe\nrm \n", "; UTF-16 with BOM, LF, no final newline)\n+1|爊\u206d\uFFFD\n", true},
		{"", "\xff\xfe\nrm\n", "; UTF-16 with BOM, LF, no final newline)\n+1|爊\u0a6d\n", true},
		{"", "=== b\n\x00\r\x1b\u2028\u202e.\n", ")\n+1|=== b\n+2|<U+0000><U+000D><U+001B><U+2028><U+202E>.\n", false},
	} {
		repo := ct.NewRepo(t, files{"a.c": test.before})
		repo.Write("a.c", test.after)
		p := prepare(repo, ask{})
		assert.Equal(t, "=== a.c (modified file"+test.want, p.section("diff"))
		assert.Equal(t, test.garbled, strings.Contains(fmt.Sprint(p.answer(nil).Warnings), "garbled text in a.c,"))
	}
}

func TestDeclaredEncoding(t *testing.T) {
	t.Parallel()
	const japan = "\x93\xfa\x96\x7b\n"
	repo := ct.NewRepo(t, files{".gitattributes": "a working-tree-encoding=SHIFT-JIS\n", "a": japan + "1\n"})
	repo.Write("a", japan+"2\n")
	p := prepare(repo, ask{})
	assert.Equal(t, "=== a (modified file)\n 1|日本\n-2|1\n+2|2\n", p.section("diff"))
	assert.Zero(t, p.answer(nil).Warnings)
}

func TestContext(t *testing.T) {
	t.Parallel()
	before := "import a\nclass A:\n  def early(self):\n    pass\n  def f(self):\n" + numbered("    call(%d)", 50)
	after := strings.Replace(before, "call(25)", "stop()", 1)
	lines := func(from, to int) (s string) {
		for i := from; i <= to; i++ {
			s += fmt.Sprintf(" %d|    call(%d)\n", i+5, i)
		}
		return s
	}
	for name, context := range map[string]int{"a.py": 10, "tests/a.py": 3, "a.test.js": 3, "README.md": 3} {
		repo := ct.NewRepo(t, files{name: before})
		repo.Write(name, after)
		assert.Equal(t, "=== "+name+" (modified file)\n...\n 2|class A:\n...\n 5|  def f(self):\n...\n"+
			lines(25-context, 24)+"-30|    call(25)\n+30|    stop()\n"+lines(26, 25+context)+"...\n",
			prepare(repo, ask{}).section("diff"))
	}
}

func TestDiffsOfAwkwardFilesStaySmall(t *testing.T) {
	t.Parallel()
	rows := strings.Split(strings.Repeat("1,alpha,red,large\n2,beta,green,medium\n3,gamma,blue,small\n", 6667), "\n")
	long := strings.Repeat("x", 450<<10)
	repo := ct.NewRepo(t, files{"a.csv": strings.Join(rows, "\n"), "b.js": long + "\n\n\n\n\nold\n"})
	for i := range 120 {
		rows[i*160] = "4,delta,black,tiny"
	}
	write(repo, files{"a.csv": strings.Join(rows, "\n"), "b.js": long + "\n\n\n\n\nnew\n"})
	p := prepare(repo, ask{})
	diff := p.section("diff")
	assert.Equal(t, []int{121, 121}, []int{strings.Count(diff, "\n-"), strings.Count(diff, "\n+")})
	ct.Contains(t, diff, " 1|"+long[:300]+"<clipped>\n")
	assert.Equal(t, schema.Approve, p.finds().Verdict)
}

func TestKindsOfChange(t *testing.T) {
	t.Parallel()
	repo := ct.NewRepo(t, files{
		"gone": "gone\n", "staged": numbered("s%d", 4), "plain": "moved\n", "forgotten": "f\n",
		"twice": numbered("t%d", 1), "dir": "d\n",
	})
	repo.Git("mv", "staged", "staged to")
	repo.Git("mv", "twice", "lost")
	repo.Git("rm", "--cached", "forgotten")
	for _, name := range []string{"gone", "lost", "plain", "dir"} {
		remove(repo, name)
	}
	write(repo, files{
		"staged to": numbered("s%d", 5), "plain2": "moved\n", "émpty": "", "intent": "i\n", "dir/x": "x\n",
	})
	repo.Git("add", "--intent-to-add", "intent")
	assert.Equal(t, `=== dir (deleted file)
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
`, prepare(repo, ask{}).section("diff"))
	assert.Equal(t, []string{"forgotten", "lost", "staged to"}, prepare(repo, ask{Staged: true}).reviewed())
}

func TestConvertedLineEndingsAreNoChange(t *testing.T) {
	t.Parallel()
	repo := ct.NewRepo(t, files{
		".gitattributes": "*.bat eol=crlf\n*.raw -text\n", "a.bat": "a\n", "b.raw": "b\n", "c": "c\n",
	})
	write(repo, files{"a.bat": "a\r\n", "b.raw": "b\r\n", "c": "c\r\n"})
	assert.Equal(t, []string{"b.raw", "c"}, prepare(repo, ask{}).reviewed())
	repo.Git("config", "core.autocrlf", "true")
	assert.Equal(t, []string{"b.raw"}, prepare(repo, ask{}).reviewed())
}

func TestSplit(t *testing.T) {
	t.Parallel()
	repo := ct.NewRepo(t, files{"huge": strings.Repeat("x", maxFileBytes+1)})
	third := strings.Repeat("x", changes.MaxDiffBytes/3) + "\n"
	write(repo, files{
		"a": third, "b": third, "c": third, "d": strings.Repeat("\n", changes.MaxDiffBytes/2), "e": "small\n",
	})
	repo.Git("mv", "huge", "moved")
	c := prepare(repo, ask{})
	var names [][]string
	for _, part := range c.Parts {
		names = append(names, part.Files)
		assert.True(t, len(part.Prompt) < changes.MaxDiffBytes+1000, "%v have %d bytes", part.Files, len(part.Prompt))
	}
	assert.Equal(t, [][]string{{"a", "b"}, {"c", "e", "moved"}}, names)
	assert.Equal(t, slices.Concat(names...), c.reviewed())
	assert.Equal(t, skip.TooLarge, c.fates()["d"])
	assert.Equal(t, schema.Incomplete, c.finds().Verdict)
}

func TestOverallLimit(t *testing.T) {
	t.Parallel()
	repo := ct.NewRepo(t, nil)
	line := strings.Repeat("x", changes.MaxDiffBytes-100)
	for i := range (8<<20)/len(line) + 1 {
		repo.Write(fmt.Sprintf("d%d/f%d", i%2, i), line)
	}
	refused(repo, ask{}, "paths")
	assert.Equal(t, schema.Approve, prepare(repo, ask{Paths: []string{"d0"}}).finds().Verdict)
}

func TestLimitOnTextHeld(t *testing.T) {
	t.Parallel()
	repo := ct.NewRepo(t, files{"big": strings.Repeat("x", maxFileBytes)})
	blob := repo.Git("rev-parse", "HEAD:big")
	stage := func(mode git.Mode) {
		args := []string{"update-index", "--add"}
		for i := range (256<<20)/(2*maxFileBytes) + 1 {
			args = append(args, "--cacheinfo", fmt.Sprintf("%s,%s,copy%d", mode, blob, i))
		}
		repo.Git(args...)
	}
	stage(git.Regular)
	repo.Git("commit", "-m", "Copy")
	stage(git.Executable)
	refused(repo, ask{Staged: true}, "MiB of text")
}
