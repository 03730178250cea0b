package git

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/assert/v2"

	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
)

func attributesOf(files map[string]string) *Attributes {
	return &Attributes{Read: func(path string) (string, error) { return files[path], nil }}
}

func TestAttributesAgreeWithGit(t *testing.T) {
	t.Parallel()
	globs := []string{
		"*.go", "/a.go", "d/*.go", "d/**", "**/e/a.go", "d/**/a.go", "d/", "d", "?.go", "[a-b].go", "[!a].go",
		"[[:digit:]].go", `\*.go`, `"s p.go"`, "d*go", "a**", "**", "é.*", "[", "d/e", "!a.go", "#a.go",
	}
	top := []string{"[attr]both m1 -m2", "c.go both"}
	args := []string{"check-attr", "-z", "m1", "m2", "m3"}
	for i, glob := range globs {
		top = append(top, fmt.Sprintf("%s n%d", glob, i))
		args = append(args, fmt.Sprint("n", i))
	}
	files := map[string]string{
		".gitattributes": strings.Join(top, "\r\n"), "d/.gitattributes": "a.go -n0 !n2\n/e/* n1=deep\n",
		".git/info/attributes": "b.go n0=info\n", "user": "*.go n0=user m3=user\n",
	}
	repo := ct.NewRepo(t, nil)
	for name, content := range files {
		repo.Write(name, content)
	}
	attributes := attributesOf(files)
	attributes.Info, attributes.User = files[".git/info/attributes"], files["user"]
	out := repo.Git(slices.Concat([]string{"-c", "core.attributesFile=" + repo.Path("user")}, args, []string{
		"--", "a.go", "c.go", "1.go", "*.go", "s p.go", "é.go", "ago",
		"d/a.go", "d/b.go", "d/e/a.go", "x/d/a.go", "e/a.go",
	})...)
	for fields := range slices.Chunk(records(out), 3) {
		name, attribute := fields[0], fields[1]
		// Git's "?" and "[!a]" match one byte, and ours one character.
		if name == "é.go" && (attribute == "n8" || attribute == "n10") {
			continue
		}
		got, err := attributes.Value(name, attribute)
		assert.NoError(t, err)
		want := strings.NewReplacer("unspecified", "", "unset", Unset, "set", Set).Replace(fields[2])
		assert.Equal(t, want, got, "%s of %s", attribute, name)
	}
}

func FuzzAttributes(f *testing.F) {
	f.Add("*.go binary\n\"a b\" -text !eol x=y\n[attr]m x m\n", "d/a.go")
	f.Add("[!]] =\n[^ -\n\\ !\n", "]")
	f.Fuzz(func(t *testing.T, source, name string) {
		if !filepath.IsLocal(name) {
			return
		}
		// Whatever comes before it, the last rule that matches wins.
		got, err := attributesOf(map[string]string{".gitattributes": source + "\n* diff=last\n"}).Value(name, "diff")
		assert.NoError(t, err)
		assert.Equal(t, "last", got)
	})
}

func FuzzParseBlame(f *testing.F) {
	f.Add("ab 1 1 2\nauthor A\nauthor-time 9\nauthor-tz +0100\nfilename \"\\303\\251\"\n" +
		"ab 5 3 999999999999\nfilename x\n")
	f.Fuzz(func(t *testing.T, output string) {
		for n := range parseBlame(output, 9) {
			assert.True(t, 1 <= n && n <= 9)
		}
	})
}
