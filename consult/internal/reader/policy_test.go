//go:build unix

package reader

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/assert/v2"

	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/access"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/snapshot"
)

// secret is planted wherever no tool may find it.
const secret = "hunter2"

// everyWay returns the output of many calls that could show a file's text or name. None of them asks for either.
func (c client) everyWay(revisions ...string) string {
	c.t.Helper()
	all := []string{c.use("rg", `{"pattern":"."}`), c.use("list_files", `{}`)}
	for _, command := range []string{`"status"`, `"diff"`, `"diff","stat":true`, `"log","stat":true`} {
		all = append(all, c.use("git", `{"command":`+command+`}`))
	}
	for _, revision := range revisions {
		for _, command := range []string{`"show"`, `"show","stat":true`, `"diff"`, `"log","stat":true`} {
			all = append(all, c.use("git", `{"command":`+command+`,"revs":`+ct.JSON(revision)+`}`))
		}
	}
	return strings.Join(all, "")
}

func TestHistoryKeepsDeniedFilesOut(t *testing.T) {
	shared := numbered("shared %d", 30)
	repo := ct.NewRepo(t, files{
		"private/kept": secret, "private/moved": shared + secret, "private/copied": numbered("copy %d", 30) + secret,
		"hidden": numbered("to hide %d", 30),
	})
	repo.Git("config", "diff.renames", "copies")
	repo.Git("config", "log.follow", "true")
	repo.Git("mv", "private/moved", "moved")
	repo.Git("mv", "hidden", "private/hidden")
	write(repo, files{
		"moved": shared, "copied": numbered("copy %d", 30), "private/copied": numbered("copy %d", 31),
		"private/hidden": numbered("to hide %d", 30) + secret,
	})
	repo.Commit("Move")
	write(repo, files{"private/kept": secret + " again", "private/new": secret})
	repo.Git("add", "private/kept")
	const search = `{"command":"log","search":"` + secret + `"}`

	control := serve(t, Options{Files: open(t, access.Spec{Dir: repo.Dir, Roots: []string{repo.Dir}})})
	ct.Contains(t, control.everyWay("HEAD", "HEAD^"), "-"+secret, "+"+secret, "rename from private/moved")
	ct.Contains(t, control.use("git", search), "Start", "Move")
	ct.Lacks(t, control.use("git", `{"command":"blame","paths":"moved"}`), "Unknown")

	for _, version := range versions(repo) {
		c := serveAt(t, repo, version)
		got := c.everyWay("HEAD", "HEAD^", "HEAD^..HEAD")
		ct.Lacks(t, got, secret, "private")
		ct.Contains(t, got, "+++ b/moved\n@@ -0,0 +1,30 @@", "--- a/hidden\n+++ /dev/null")
		assert.Equal(t, "[No commits.]\n", c.use("git", search))
		ct.Lacks(t, c.use("git", `{"command":"log","paths":"moved"}`), "Start")
		ct.Contains(t, c.use("git", `{"command":"blame","paths":"moved"}`), "???????? (Unknown 1) shared 1\n")
		c.wantErrors("git", map[string]string{
			`{"command":"show","revs":"HEAD:private/kept"}`: "denied",
			`{"command":"show","revs":":private/kept"}`:     "denied",
			`{"command":"blame","paths":"private/kept"}`:    "denied", `{"command":"log","paths":"private"}`: "denied",
			`{"command":"diff","paths":"x/../private"}`:    "denied",
			`{"command":"show","revs":"HEAD:.git/config"}`: ".git",
		})
	}
}

func TestOnlyCommitsOnABranchOrATagAreRead(t *testing.T) {
	repo := ct.NewRepo(t, files{"a": "1\n", "private/k": secret})
	repo.Write(".env", secret)
	checkpoint := repo.Commit("Checkpoint " + secret)
	repo.Git("update-ref", "refs/some-tool/checkpoint", checkpoint)
	repo.Git("reset", "HEAD^")
	repo.Git("notes", "add", "-m", secret)
	repo.Git("stash", "--include-untracked", "--message", secret)
	blob, tree := repo.Git("rev-parse", "HEAD:private/k"), repo.Git("rev-parse", "stash^3^{tree}")
	repo.Git("tag", "blob", blob)
	repo.Git("replace", "HEAD", repo.Git("rev-parse", "stash^3"))
	hidden := []string{
		"stash", "stash^3", "stash@{0}", "refs/notes/commits", "some-tool/checkpoint", checkpoint, "main@{1}",
		"x-g" + checkpoint, ":/Checkpoint", blob, "blob", tree, "stash^3:.env", tree + ":.env",
		"HEAD:x-g" + blob, ":x-g" + blob, "main..stash",
	}
	c := serveAt(t, repo, snapshot.Disk)
	for _, revision := range []string{"stash", "stash^3", "refs/notes/commits", "main@{1}", "blob", "HEAD"} {
		ct.Contains(t, repo.Git("show", revision), secret)
	}
	ct.Lacks(t, c.everyWay(append(hidden, "HEAD")...), secret)
	for _, revision := range hidden {
		ct.Lacks(t, c.use("read_file", `{"path":".env","rev":"`+revision+`"}`), secret)
		ct.Lacks(t, c.use("git", `{"command":"blame","paths":".env","revs":"`+revision+`"}`), secret)
	}
	for _, ref := range []string{"refs/heads/b", "refs/tags/t", "refs/remotes/origin/b"} {
		repo.Git("update-ref", ref, checkpoint)
		assert.Equal(t, "1|"+secret+"\n", c.use("read_file", `{"path":".env","rev":"`+checkpoint+`"}`))
		repo.Git("update-ref", "-d", ref)
	}
}

func TestDiffAndBlameKeepWorkingSecretsOut(t *testing.T) {
	repo := ct.NewRepo(t, files{".gitattributes": "*.sops filter=sops\n", "a.sops": "cipher\n", "edited.env": "A=\n"})
	write(repo, files{"b.sops": "cipher\n"})
	repo.Git("add", ".")
	names := []string{"a.sops", "b.sops", "edited.env", "intent.env", "untracked.env"}
	for _, name := range names {
		repo.Write(name, secret+"\n")
	}
	repo.Git("add", "--intent-to-add", "intent.env")
	assert.Equal(t, 4, strings.Count(repo.Git("diff", "HEAD"), secret))
	c := serveAt(t, repo, snapshot.Disk)
	got := c.everyWay("HEAD", "--cached")
	for _, name := range names {
		ct.Contains(t, c.use("git", `{"command":"blame","paths":"`+name+`"}`), "error: "+name, "No tool will show it")
	}
	ct.Lacks(t, got, secret, "?? untracked.env")
	ct.Contains(t, got, "Left out: a.sops is behind a git filter", "intent.env looks like a secret", "+cipher")

	named := serve(t, Options{Files: open(t, project(repo.Dir)).Naming("edited.env")})
	assert.Equal(t, 1, strings.Count(named.use("git", `{"command":"diff"}`), secret))
}

func TestKeysAreMaskedInEveryOutput(t *testing.T) {
	pem := func(last string) string {
		return "-----BEGIN PRIVATE KEY-----\n" + numbered("MIIE%060d", 20) + last + "\n-----END PRIVATE KEY-----\n"
	}
	repo := ct.NewRepo(t, files{"pem": pem("MIIEold") + "a\n", "key": "a\n"})
	write(repo, files{"pem": pem("MIIEnew") + "b\n", "key": codexKey})
	repo.Commit("Add " + codexKey + "\n\n" + pem("MIIEmessage"))
	c := serveAt(t, repo, snapshot.Disk)
	got := c.everyWay("HEAD", "HEAD^", "HEAD:pem") + c.use("git", `{"command":"blame","paths":"pem","start":9}`) +
		c.use("read_file", `{"path":"pem","start":9}`) + c.use("rg", `{"pattern":"END","context":3}`)
	ct.Lacks(t, got, "MIIE", codexKey)
	ct.Contains(t, got, " [redacted]\n -----END PRIVATE KEY-----\n-a\n+b\n")
	for _, guess := range []string{"MIIEnew", codexKey[:9]} {
		ct.Contains(t, repo.Git("log", "-S"+guess), "commit")
		assert.Equal(t, "[No commits.]\n", c.use("git", `{"command":"log","search":"`+guess+`"}`))
	}
}

func TestARepositoryThatReachesAboveTheProject(t *testing.T) {
	home := ct.NewRepo(t, files{"diary": secret, "project/a": "1\n"})
	home.Write("diary", secret+" again")
	home.Commit("Write of " + secret)
	home.Write("project/a", "2\n")
	home.Commit("Work")
	write(home, files{"diary": secret + " now", "draft": secret, "project/a": "3\n"})
	ct.Contains(t, serveAt(t, home, snapshot.Disk).everyWay(), secret, "diary", "draft")
	for _, version := range versions(home) {
		c := serve(t, Options{Files: open(t, project(home.Path("project"))).At(version)})
		got := c.everyWay("HEAD", "HEAD^", "HEAD~2", "HEAD~2..HEAD")
		ct.Lacks(t, got, secret, "diary", "draft")
		ct.Contains(t, got, "--- a/a\n", "Work")
		assert.Equal(t, "[No commits.]\n", c.use("git", `{"command":"log","search":"`+secret+`"}`))
		c.wantErrors("git", map[string]string{
			`{"command":"show","revs":"HEAD:diary"}`: "outside", `{"command":"log","paths":".."}`: "outside",
		})
	}
}

func TestNoArgumentPassesForAnOption(t *testing.T) {
	repo := ct.NewRepo(t, files{"--all": "dashes\n", ":(top)x": "magic\n", "private/k": secret})
	written := repo.Path("written")
	before := ct.Snapshot(t, repo.Dir)
	c := serveAt(t, repo, snapshot.Disk)
	for _, text := range []string{
		"--output=" + written, "-p", "--contents=private/k", "--no-index", "HEAD --output=" + written,
		"HEAD\n--output=" + written, "HEAD..--output=" + written, ":(glob)**/k", ":/private", ":!x", "priv*",
	} {
		for _, command := range []string{"log", "show", "diff", "blame", "status"} {
			for _, argument := range []string{"revs", "paths", "search"} {
				ct.Lacks(t, c.use("git", fmt.Sprintf(`{"command":%q,%q:%q}`, command, argument, text)), secret)
			}
		}
	}
	assert.Equal(t, before, ct.Snapshot(t, repo.Dir))
	ct.Contains(t, c.use("git", `{"command":"show","paths":["--all",":(top)x"]}`), "+dashes", "+magic")
	ct.Contains(t, c.use("git", `{"command":"blame","paths":"--all"}`), "1) dashes")
	repo.Git("log", "--output="+written)
	assert.NotEqual(t, before, ct.Snapshot(t, repo.Dir))
}

func TestGitsConfigurationHasNoEffect(t *testing.T) {
	repo := ct.NewRepo(t, files{".gitattributes": "* diff=driver\n*.f filter=f\n", "d/a": "1\n", "same.f": "1\n"})
	repo.Git("init", "module")
	module := &ct.Repo{Dir: repo.Path("module"), T: t}
	write(module, files{".gitattributes": "* filter=inner\n", "same": "1\n"})
	module.Commit("Start")
	repo.Write("d/a", "2\n")
	repo.Commit("Second")
	signed := strings.Replace(repo.Git("cat-file", "commit", "HEAD"), "\n\n",
		"\ngpgsig -----BEGIN PGP SIGNATURE-----\n \n x\n -----END PGP SIGNATURE-----\n\n", 1)
	repo.Write(".git/signed", signed+"\n")
	repo.Git("reset", "--soft", repo.Git("hash-object", "-w", "-t", "commit", ".git/signed"))
	repo.Write("d/a", "2\n3\n")
	everything := func() (all string) {
		for _, version := range versions(repo) {
			c := serveAt(t, repo, version)
			all += c.everyWay("HEAD", "HEAD^") + c.use("git", `{"command":"log","search":"2"}`) +
				c.use("git", `{"command":"blame","paths":"d/a"}`) + c.use("git", `{"command":"blame","paths":"same.f"}`)
		}
		return all
	}
	want := everything()
	ct.Lacks(t, want, "error")
	ct.Contains(t, serveAt(t, repo, snapshot.Disk).use("git", `{"command":"log","paths":"module/same"}`), "submodule")

	// Whatever runs leaves a file that the snapshot shows.
	repo.Hook("post-index-change", "touch '"+repo.Path(".git/ran")+"'; exit 1")
	program := repo.Path(".git/hooks/post-index-change")
	module.Git("config", "filter.inner.clean", program)
	repo.Write(".git/outside", secret+" <test@example.com>\n")
	repo.Write(".git/config", repo.Read(".git/config")+strings.NewReplacer("RUN", program, ";", "\n").Replace(`
[core];fsmonitor = RUN;pager = RUN;untrackedCache = true;alternateRefsCommand = RUN;abbrev = 4
[pager];log = RUN;blame = RUN;status = RUN
[alias];log = !RUN;blame = !RUN;status = !RUN;ls-files = !RUN
[color];ui = always
[diff];external = RUN;noprefix = true;relative = true;orderFile = missing;submodule = diff;ignoreSubmodules = none
[diff "driver"];command = RUN;textconv = RUN;cachetextconv = true
[filter "f"];clean = RUN;smudge = RUN;required = true
[status];showUntrackedFiles = no;showStash = true;submoduleSummary = true;short = true
[submodule];recurse = true
[log];showSignature = true;mailmap = true;date = relative;showRoot = false;decorate = full;diffMerges = remerge
[format];pretty = %G?
[gpg];program = RUN
[i18n];logOutputEncoding = UTF-16
[mailmap];file = .git/outside
[blame];ignoreRevsFile = .git/outside;showEmail = true;date = raw
`))
	for _, name := range []string{"same.f", "module/same"} {
		assert.NoError(t, os.Chtimes(repo.Path(name), time.Time{}, time.Unix(1e9, 0)))
	}
	before := ct.Snapshot(t, repo.Dir)
	assert.Equal(t, want, everything())
	assert.Equal(t, before, ct.Snapshot(t, repo.Dir))
	ct.Contains(t, repo.Git("log", "--format=%aN", "--encoding=UTF-8"), secret)
	assert.NoError(t, os.Remove(repo.Path(".git/ran")), "plain git runs the program")
}

func TestASparsePartialCloneIsNeitherWrittenNorFilled(t *testing.T) {
	origin := ct.NewRepo(t, files{"in/a": "1\n", "out/b": "old\n", "top": "1\n"})
	origin.Git("config", "uploadpack.allowFilter", "true")
	write(origin, files{"in/a": "2\n", "out/b": "new\n"})
	origin.Commit("Second")
	repo := &ct.Repo{Dir: origin.Path("clone"), T: t}
	origin.Git("clone", "--sparse", "--filter=blob:none", "file://"+origin.Dir, repo.Dir)
	repo.Git("sparse-checkout", "set", "--sparse-index", "in")
	repo.Write("top", "staged\n")
	repo.Git("add", "top")
	before := ct.Snapshot(t, repo.Dir)
	for _, version := range versions(repo)[:2] {
		c := serveAt(t, repo, version)
		got := c.everyWay("HEAD", "HEAD^", "HEAD:out/b") + c.use("git", `{"command":"log","search":"1"}`) +
			c.use("git", `{"command":"blame","paths":"in/a"}`) + c.use("git", `{"command":"blame","paths":"top"}`)
		ct.Contains(t, got, "+staged", "[out/b has not been fetched")
	}
	assert.Equal(t, before, ct.Snapshot(t, repo.Dir))
	repo.Git("show")
	assert.NotEqual(t, before, ct.Snapshot(t, repo.Dir))
}

// FuzzArguments holds that no arguments make a tool panic, overrun its limit, leak or write.
func FuzzArguments(f *testing.F) {
	repo := ct.NewRepo(f, files{"a": "1\n2\n", "d/b.go": "x", "private/k": secret})
	write(repo, files{".env": secret, "a": "2\n3\n"})
	repo.Git("stash", "--include-untracked")
	write(repo, files{".env": secret, "a": "4\n"})
	assert.NoError(f, os.Symlink("private", repo.Path("link")))
	before := ct.Snapshot(f, repo.Dir)
	disk := open(f, project(repo.Dir))
	for which := range byte(16) {
		f.Add(which, "link/k", "stash^3", 1)
		f.Add(which, "*", "HEAD", -1)
		f.Add(which, ".", "", 0)
	}
	f.Add(byte(4), "d", "HEAD:private/k", 2)
	f.Add(byte(8), `{"pattern":"h.*","glob":"!*.go","context":"9","fixed":null}`, "", 0)
	calls := [][2]string{
		{"read_file", `{"path":%[1]s,"rev":%[2]s,"start":%[3]d}`},
		{"rg", `{"paths":%[1]s,"pattern":%[2]s,"context":%[3]d}`},
		{"list_files", `{"paths":%[1]s,"globs":%[2]s,"depth":%[3]d}`},
		{"git", `{"command":"log","paths":%[1]s,"revs":%[2]s,"stat":true,"limit":%[3]d}`},
		{"git", `{"command":"show","paths":%[1]s,"revs":%[2]s,"start":%[3]d}`},
		{"git", `{"command":"diff","paths":%[1]s,"revs":%[2]s,"limit":%[3]d}`},
		{"git", `{"command":"blame","paths":%[1]s,"revs":%[2]s,"start":%[3]d}`},
		{"git", `{"command":"log","paths":%[1]s,"search":%[2]s,"limit":%[3]d}`},
		{"rg", ""},
	}
	servers := []client{serve(f, Options{Files: disk}), serve(f, Options{Files: disk.At(snapshot.Index)})}
	f.Fuzz(func(t *testing.T, which byte, first, second string, n int) {
		c, call, arguments := servers[int(which)/len(calls)%2], calls[int(which)%len(calls)], first
		if call[1] != "" {
			arguments = fmt.Sprintf(call[1], ct.JSON(first), ct.JSON(second), n)
		}
		named := slices.IndexFunc(c.tools(), func(t tool) bool { return t.name == call[0] })
		got, _ := c.call(t.Context(), c.tools()[named], json.RawMessage(arguments))
		if !strings.Contains(arguments, "hunter") {
			ct.Lacks(t, got, secret)
		}
		ct.Lacks(t, got, "a fault of its own", "the search failed")
		assert.True(t, len(got) < 40_000)
		assert.Equal(t, before, ct.Snapshot(t, repo.Dir))
	})
}
