//go:build unix

package reader

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/alecthomas/assert/v2"

	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/snapshot"
)

// asGit returns what git prints, less the lines that the tool leaves out.
func asGit(repo *ct.Repo, args ...string) string {
	options := []string{"-c", "log.date=iso", "-c", "log.decorate=short", "-c", "log.excludeDecoration=HEAD"}
	printed := repo.Git(append(options, args...)...) + "\n"
	return regexp.MustCompile(`(?m)^(similarity )?index .*\n`).ReplaceAllString(printed, "")
}

func TestGitPrintsAsGitDoes(t *testing.T) {
	code := "func a() {\n" + numbered("\tline %d", 40)
	repo := ct.NewRepo(t, files{"code": code, "gone": "1\n", "old": numbered("moved %d", 9), "run": "x", "bin": "\x00"})
	repo.Git("branch", "side")
	repo.Git("mv", "old", "new")
	repo.Git("rm", "gone")
	code = strings.NewReplacer("line 9\n", "nine\n", "line 15\n", "line 15\nmore\n", "\tline 30\n", "").Replace(code)
	write(repo, files{"code": code, "d/added": "a\n", "run": "x\n", "bin": "\x00\x01", "empty": ""})
	assert.NoError(t, os.Chmod(repo.Path("run"), 0o755))
	assert.NoError(t, os.Symlink("code", repo.Path("link")))
	repo.Commit("Second\n\nWith a body.")
	repo.Git("tag", "v1")
	repo.Git("checkout", "side")
	repo.Write("side", "1\n")
	repo.Commit("Side")
	repo.Git("checkout", "main")
	repo.Write("d/added", "staged\n")
	repo.Git("add", ".")
	write(repo, files{"d/added": "working\n", "u/untracked": "1\n"})
	assert.NoError(t, os.Remove(repo.Path("link")))
	assert.NoError(t, os.Symlink("/elsewhere", repo.Path("link")))

	c := serveAt(t, repo, snapshot.Disk)
	c.want("git", map[string]string{
		`{"command":"show"}`: asGit(repo, "show"),
		`{"command":"show","revs":"HEAD^","paths":"gone"}`: asGit(repo, "show", "HEAD^", "--", "gone"),
		`{"command":"show","revs":["side","v1"]}`:          asGit(repo, "show", "side", "v1"),
		`{"command":"show","revs":["v1:code"]}`:            asGit(repo, "show", "v1:code"),
		`{"command":"show","revs":[":d/added"]}`:           "staged\n",
		`{"command":"diff"}`:                               asGit(repo, "diff", "HEAD"),
		`{"command":"diff","revs":["--cached"]}`:           asGit(repo, "diff", "--cached"),
		`{"command":"diff","revs":["@~"],"paths":["d"]}`:   asGit(repo, "diff", "@~", "--", "d"),
		`{"command":"diff","revs":["side","main"]}`:        asGit(repo, "diff", "side", "main"),
		`{"command":"diff","revs":["main..side"]}`:         asGit(repo, "diff", "main..side"),
		`{"command":"diff","revs":["...side"]}`:            asGit(repo, "diff", "...side"),
		`{"command":"log"}`:                                asGit(repo, "log"),
		`{"command":"log","revs":["main..side"]}`:          asGit(repo, "log", "main..side"),
		`{"command":"log","revs":["side","^main"]}`:        asGit(repo, "log", "main..side"),
		`{"command":"log","paths":["d"]}`:                  asGit(repo, "log", "--", "d"),
		`{"command":"log","search":"nine"}`:                asGit(repo, "log", "-Snine"),
		`{"command":"status"}`:                             asGit(repo, "status", "--short", "--branch"),
		`{"command":"diff","revs":["side^..v1"],"paths":["code","bin","new"],"stat":true}`: " bin | Bin\n" +
			" code | 4 +2 -2\n old => new | 0 +0 -0\n 3 files changed, 2 insertions(+), 2 deletions(-)\n",
	})
	ct.Contains(t, c.use("git", `{"command":"log","stat":true,"limit":1}`), "Second\n", " code | 4 ",
		"more than 1 commits", repo.Git("rev-parse", "HEAD^"))
	date := repo.Git("log", "-1", "--format=%as")
	assert.Equal(t, repo.Git("rev-parse", "HEAD^")[:8]+" (Test "+date+" 9) \tline 8\n"+
		repo.Head()[:8]+" (Test "+date+" 10) \tnine\n"+
		"[Cut after line 10; a call gives 32 KB at most. Go on with start=11, or narrow it with paths or stat.]\n",
		c.use("git", `{"command":"blame","paths":["code"],"start":9,"limit":2}`))
	assert.Equal(t, "00000000 (Not Committed Yet 1) working\n", c.use("git", `{"command":"blame","paths":"d/added"}`))
	c.wantErrors("git", map[string]string{
		`{"command":"push"}`: "must be log, show", `{"command":"blame"}`: "one file in paths",
		`{"command":"show","revs":["ghost"]}`: "names no commit",
		`{"command":"show","revs":["a..b"]}`:  "use log or diff",
		`{"command":"diff","search":"x"}`:     "only with log", `{"command":"diff","paths":["*.go"]}`: "is a pattern",
		`{"command":"blame","paths":["u/untracked"]}`: "no such path",
	})
}

func TestGitCountsOnlyTheFilesWhoseTextItShows(t *testing.T) {
	repo := ct.NewRepo(t, files{"a": "1\n", "b": "1\n", "c": "1\n", "d": "1\n"})
	c := serveAt(t, repo, snapshot.Disk)
	for _, arguments := range []string{
		`"show","stat":true`, `"log","search":"1"`, `"status"`, `"show","paths":"a"`, `"blame","paths":"b"`,
		`"show","revs":"HEAD:c"`,
	} {
		c.use("git", `{"command":`+arguments+`}`)
	}
	assert.Equal(t, []string{repo.Path("a"), repo.Path("b"), repo.Path("c")}, c.FilesRead())
}

func TestALongDiffComesInPieces(t *testing.T) {
	repo := ct.NewRepo(t, files{"a": numbered("line %d", 5000), "b": numbered("line %d", 2000)})
	c := serveAt(t, repo, snapshot.Disk)
	var got strings.Builder
	for next := "1"; next != ""; {
		lines, note, _ := strings.Cut(c.use("git", `{"command":"show","start":`+next+`}`), "[Cut after")
		_, next, _ = strings.Cut(note, "start=")
		next, _, _ = strings.Cut(next, ",")
		got.WriteString(lines)
	}
	assert.Equal(t, asGit(repo, "show"), got.String())
}

func TestAReviewSeesOnlyItsVersion(t *testing.T) {
	repo := ct.NewRepo(t, files{"a": "first\n"})
	repo.Git("checkout", "--detach")
	repo.Write("a", "reviewed\n")
	reviewed := repo.Commit("Reviewed")
	repo.Git("checkout", "main")
	repo.Write("a", "later\n")
	repo.Commit("Later")
	repo.Write("a", "staged\n")
	repo.Git("add", ".")
	write(repo, files{"a": "working\n", "untracked": "working\n"})

	for version, want := range map[snapshot.Version]struct{ text, diff, status, log, blame string }{
		snapshot.Index: {
			"staged", "-later\n+staged\n", "## main\nM  a\n", "Later", "Not Committed Yet 1) staged",
		},
		snapshot.Version(reviewed): {
			"reviewed", "-first\n+reviewed\n", "HEAD is " + reviewed, "Reviewed", reviewed[:8],
		},
	} {
		c := serveAt(t, repo, version)
		assert.Equal(t, "1|"+want.text+"\n", c.use("read_file", `{"path":"a"}`))
		assert.Equal(t, "a:1:"+want.text+"\n", c.use("rg", `{"pattern":"."}`))
		assert.Equal(t, "a\n", c.use("list_files", `{}`))
		ct.Contains(t, c.use("read_file", `{"path":"untracked"}`), "does not exist in this version")
		for arguments, want := range map[string]string{
			`"diff"`: want.diff, `"diff","revs":"HEAD~"`: "-first\n+" + want.text, `"status"`: want.status,
			`"log"`: want.log, `"show"`: want.log, `"blame","paths":"a"`: want.blame,
		} {
			got := c.use("git", `{"command":`+arguments+`}`)
			ct.Contains(t, got, want)
			ct.Lacks(t, got, "working", "untracked")
		}
	}
	ct.Contains(t, serveAt(t, repo, snapshot.Disk).use("git", `{"command":"show","revs":"`+reviewed+`"}`), "no commit")
}

func TestGitWithoutAHistory(t *testing.T) {
	repo := ct.NewRepo(t, nil)
	repo.Write("a", "1\n")
	repo.Git("add", ".")
	c := serveAt(t, repo, snapshot.Disk)
	assert.Equal(t, asGit(repo, "diff", "--cached"), c.use("git", `{"command":"diff"}`))
	assert.Equal(t, "## No commits yet on main\nA  a\n", c.use("git", `{"command":"status"}`))
	c.wantErrors("git", map[string]string{`{"command":"log"}`: "names no commit"})
	serveAt(t, &ct.Repo{Dir: t.TempDir()}, snapshot.Disk).wantErrors("git", map[string]string{
		`{"command":"status"}`: "not in a git repository",
	})
}
