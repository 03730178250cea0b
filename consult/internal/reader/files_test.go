package reader

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/alecthomas/assert/v2"

	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/snapshot"
)

func TestReadFile(t *testing.T) {
	repo := ct.NewRepo(t, files{"d/a é": "old\n", "empty": "", "image": "\x00", "latin": "caf\xe9", "private/k": "x"})
	write(repo, files{"d/a é": "\uFEFFone\r\ntwo " + codexKey + "\r\nthree", ".env": "A=1"})
	c := serveAt(t, repo, snapshot.Disk)
	c.want("read_file", map[string]string{
		`{"path":"d/a é"}`: "1|one\n2|two [redacted]\n3|three\n",
		`{"path":"d/a é","start":"3","end":99.0,"rev":null}`: "3|three\n",
		`{"path":"d/a é","start":0,"end":1,"rev":""}`:        "1|one\n[The file has 3 lines.]\n",
		`{"path":"d/a é","start":-1}`:                        "3|three\n",
		`{"path":"d/a é","rev":"main"}`:                      "1|old\n",
		`{"path":"empty"}`:                                   "[The file is empty.]\n",
		`{"path":"latin"}`: "1|caf\uFFFD\n" +
			"[The file is not valid UTF-8, so some characters show as \uFFFD.]\n",
	})
	c.wantErrors("read_file", map[string]string{
		`{}`: "path is required", `{"file":"a"}`: `"file" is not an argument: read_file takes an object with end, path`,
		`{"path":["a"]}`: "path must be a string", `{"path":"empty","end":"x"}`: "end must be a number",
		`{"path":"d"}`: "Use list_files", `{"path":"ghost"}`: "does not exist. Paths start at " + repo.Dir,
		`{"path":"image"}`: "binary", `{"path":"d/a é","start":4}`: "ends at line 3",
		`{"path":"d/a é","start":3,"end":2}`: "before start", `{"path":"../x"}`: "You can read " + repo.Dir,
		`{"path":".env"}`: "looks like a secret", `{"path":".git/config"}`: "inside .git",
		`{"path":"private/k"}`: "denied", `{"path":"private/k","rev":"HEAD"}`: "denied",
		`{"path":".env","rev":"HEAD"}`: "does not exist in this version",
	})
	assert.Equal(t, []string{repo.Path("d/a é"), repo.Path("latin")}, c.FilesRead())
}

func TestALongFileComesInPieces(t *testing.T) {
	whole := numbered("%[1]d|line %[1]d", 5000)
	long := strings.Repeat("é", maxLineBytes/2-5) + codexKey + strings.Repeat("é", 5000)
	c := serveAt(t, ct.NewRepo(t, files{"a": numbered("line %d", 5000), "long": "x\n" + long}), snapshot.Disk)
	var got string
	for next := "1"; next != ""; {
		piece := c.use("read_file", `{"path":"a","start":`+next+`}`)
		assert.True(t, len(piece) < maxOutputBytes+200)
		lines, note, _ := strings.Cut(piece, "[Cut at 32 KB. The file has 5000 lines; go on with start=")
		got, next = got+lines, strings.TrimSuffix(note, ".]\n")
	}
	assert.Equal(t, whole, got)

	ct.Contains(t, c.use("read_file", `{"path":"long"}`),
		"é[redacted] [line clipped: 10000 more bytes]", "read it alone")
	assert.Equal(t, "2|"+strings.Replace(long, codexKey, "[redacted]", 1)+"\n",
		c.use("read_file", `{"path":"long","start":2,"end":2}`))
}

func sample(t testing.TB) *ct.Repo {
	repo := ct.NewRepo(t, files{
		".gitignore": "deps/\n", "main.go": "a\nFind(x)\nb\nc\nd\ne\nfind(y)\nfind(z)\nf\n", "private/k.go": "find",
		"src/lib.go": "find", "src/lib_test.go": "find", "src/web/app.ts": "find",
	})
	write(repo, files{"deps/x/dep.go": "find", ".env": "find"})
	return repo
}

func TestSearch(t *testing.T) {
	repo := sample(t)
	const main, lib, test, app = "main.go:7:find(y)\nmain.go:8:find(z)\n", "src/lib.go:1:find\n",
		"src/lib_test.go:1:find\n", "src/web/app.ts:1:find\n"
	for _, version := range versions(repo) {
		c := serveAt(t, repo, version)
		c.want("rg", map[string]string{
			`{"pattern":"find"}`: main + lib + test + app,
			`{"pattern":"find(x","fixed":true,"ignore_case":"true"}`:  "main.go:2:Find(x)\n",
			`{"pattern":"^f\\w+$|z","paths":["src/web","main.go"]}`:   app + "main.go:8:find(z)\n",
			`{"pattern":"find","path":"deps"}`:                        "deps/x/dep.go:1:find\n",
			`{"pattern":"find","globs":["*.{go,c}","!*_test.go"]}`:    main + lib,
			`{"pattern":"find","globs":"!src"}`:                       main,
			`{"pattern":"find","globs":["src/**/*.ts"]}`:              app,
			`{"pattern":"find","paths":"src","globs":["src/web/"]}`:   app,
			`{"pattern":"find","paths":"src","globs":["web/*"]}`:      app,
			`{"pattern":"find","paths":["src/*.go"]}`:                 lib + test,
			`{"pattern":"find","paths":["main.go"],"globs":["*.ts"]}`: main,
			`{"pattern":"find","paths":["main.go"],"limit":2}`:        main,
			`{"pattern":"find","limit":3}`: main + lib + "[Cut at 3 matches, in src/lib_test.go. " +
				"For the rest, raise limit, or narrow pattern, paths or globs.]\n",
			`{"pattern":"[fF]ind","context":1,"paths":["main.go","src/lib.go"]}`: "main.go-1-a\nmain.go:2:Find(x)\n" +
				"main.go-3-b\n--\nmain.go-6-e\n" + main + "main.go-9-f\n--\n" + lib,
			`{"pattern":"find","paths":["src/lib.go",".git"]}`: lib +
				"[.git is inside .git, which is never read. No tool will show it, so go on without it.]\n",
		})
		c.wantErrors("rg", map[string]string{
			`{"pattern":"find("}`: "set fixed", `{"pattern":"(?<=a)b"}`: "no look-around",
			`{"pattern":"a\\nb"}`: "cannot span lines", `{"pattern":"a","globs":["["]}`: "is not a glob",
			`{"pattern":"a","paths":["ghost"]}`:   "ghost does not exist",
			`{"pattern":"a","paths":["private"]}`: "denied",
			`{"pattern":"find","paths":[".env"]}`: ".env ", `{"pattern":"a","paths":["/"]}`: "outside the project",
		})
	}
	c := serveAt(t, repo, snapshot.Disk)
	c.want("rg", map[string]string{
		`{"pattern":"ghost"}`: "[No matches.]\n" +
			"[What git ignores was skipped. To include dependencies, name their directory in paths.]\n",
	})
	c.use("rg", `{"pattern":"find","limit":3}`)
	assert.Equal(t, []string{repo.Path("main.go"), repo.Path("src/lib.go")}, c.FilesRead())
}

func TestSearchCutsLongLinesAndLongResults(t *testing.T) {
	filler := strings.Repeat("é", 100_000)
	c := serveAt(t, ct.NewRepo(t, files{"min.js": filler + "needle" + filler, "many": numbered("x%099d", 999)}), "")
	got := c.use("rg", `{"pattern":"needle"}`)
	shape := regexp.MustCompile(`^min.js:1:\[line clipped: \d+ bytes before\] é+needleé+ \[line clipped: \d+ more`)
	assert.True(t, shape.MatchString(got) && len(got) < 500, "%s", got)
	got = c.use("rg", `{"pattern":"x","limit":1e9}`)
	ct.Contains(t, got, "[Cut at 32 KB, in many.")
	assert.True(t, len(got) < maxOutputBytes+200)
}

func TestListFiles(t *testing.T) {
	repo := sample(t)
	for _, version := range versions(repo) {
		serveAt(t, repo, version).want("list_files", map[string]string{
			`null`:                        ".gitignore\nmain.go\nsrc/lib.go\nsrc/lib_test.go\nsrc/web/app.ts\n",
			`{"depth":1}`:                 ".gitignore\nmain.go\nsrc/\n",
			`{"paths":["src"],"depth":1}`: "src/lib.go\nsrc/lib_test.go\nsrc/web/\n",
			`{"paths":"deps"}`:            "deps/x/dep.go\n",
			`{"globs":["**/lib*"]}`:       "src/lib.go\nsrc/lib_test.go\n",
			`{"paths":"src","glob":"x"}`:  "[No files.]\n",
		})
	}
}

func TestALargeTreeIsListedToTheDepthThatFits(t *testing.T) {
	dir := &ct.Repo{Dir: t.TempDir(), T: t}
	for i := range 200 {
		dir.Write(fmt.Sprintf("src/%d/%0200d", i%2, i), "")
	}
	dir.Write("z", "")
	c := serveAt(t, dir, snapshot.Disk)
	assert.Equal(t, "src/0/\nsrc/1/\nz\n"+
		"[201 files do not fit in 32 KB, so this is depth 2. For more, name a directory or add globs.]\n",
		c.use("list_files", `{}`))
	ct.Contains(t, c.use("list_files", `{"globs":["0*"]}`), "src/0/000", "[Cut at 32 KB, of 200 files.")
}

func TestFromASubdirectoryAndInAnotherRoot(t *testing.T) {
	repo, other := sample(t), ct.NewRepo(t, files{"o.go": "find old", "line\nbreak": "find"})
	other.Write("o.go", "find")
	spec := project(repo.Dir)
	spec.Dir, spec.Roots = repo.Path("src/web"), append(spec.Roots, other.Dir)
	for _, version := range versions(repo) {
		c := serve(t, Options{Files: open(t, spec).At(version)})
		assert.Equal(t, "app.ts\n[You can also name "+repo.Dir+", "+other.Dir+".]\n", c.use("list_files", `{}`))
		assert.Equal(t, fmt.Sprintf("../lib.go:1:find\n\"%[1]s/line\\nbreak\":1:find\n%[1]s/o.go:1:find\n", other.Dir),
			c.use("rg", `{"pattern":"find","paths":["../lib.go",`+ct.JSON(other.Dir)+`]}`))
		assert.Equal(t, "find\nfind\n", c.use("git", `{"command":"show","revs":["HEAD:src/lib.go","HEAD:./app.ts"]}`))
		ct.Contains(t, c.use("git", `{"command":"log","paths":`+ct.JSON(other.Dir)+`}`),
			"not in the project's repository")
	}
}
