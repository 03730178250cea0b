//go:build unix

package snapshot

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/alecthomas/assert/v2"

	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/access"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/pattern"
)

type files = map[string]string

// listed is a listing by the names that the model would see.
type listed struct {
	files   []string
	leftOut map[string]error
}

func list(t *testing.T, s *Snapshot, paths ...string) listed {
	t.Helper()
	listing, err := s.List(t.Context(), Selection{Paths: paths})
	assert.NoError(t, err)
	got := listed{leftOut: reasons(s, listing.LeftOut)}
	for _, e := range listing.Files {
		got.files = append(got.files, s.Policy().Name(e.Path))
	}
	return got
}

func reasons(s *Snapshot, leftOut []Omission) map[string]error {
	if leftOut == nil {
		return nil
	}
	all := map[string]error{}
	for _, o := range leftOut {
		all[s.Policy().Name(o.Path)] = o.Reason
	}
	return all
}

// grep returns a search's matches as "path:line:text", and what it left out.
func grep(t *testing.T, s *Snapshot, expression string, paths ...string) (lines []string, leftOut map[string]error) {
	t.Helper()
	p, err := pattern.Compile(expression)
	assert.NoError(t, err)
	omissions, err := s.Search(t.Context(), Selection{Paths: paths}, p, func(found Found) bool {
		for _, m := range found.Matches {
			lines = append(lines, fmt.Sprintf("%s:%d:%s", s.Policy().Name(found.Path), m.Line, m.Text))
		}
		return true
	})
	assert.NoError(t, err)
	return lines, reasons(s, omissions)
}

func wantMatches(t *testing.T, s *Snapshot, expression string, want ...string) {
	t.Helper()
	got, _ := grep(t, s, expression)
	assert.Equal(t, want, got, "%s at %q", expression, s.Version())
}

func versions(repo *ct.Repo) []Version { return []Version{Disk, Index, Version(repo.Head())} }

// pad adds enough files for a search to take its way for many.
func pad(repo *ct.Repo) {
	for i := range batchFiles*maxWorkers + 1 {
		repo.Write(fmt.Sprint("pad/", i), "")
	}
}

func TestEachVersionListsItsOwnFiles(t *testing.T) {
	repo := ct.NewRepo(t, files{"a.b": "", "a/é x": "", "a0": "", "gone": "", "private/k": "", "forced.log": ""})
	repo.Write(".gitignore", "*.log\ndeps/\n")
	for _, name := range []string{"staged", "deps/d/x.log", "a/y.log"} {
		repo.Write(name, "")
	}
	repo.Git("add", "staged")
	repo.Write(".env", "A=1")
	assert.NoError(t, os.Remove(repo.Path("gone")))
	assert.NoError(t, os.Mkdir(repo.Path("empty"), 0o755))
	assert.NoError(t, syscall.Mkfifo(repo.Path("pipe"), 0o600))
	disk := open(t, repo.Dir)
	got := list(t, disk)
	delete(got.leftOut, "pipe")
	assert.Equal(t, listed{
		[]string{".gitignore", "a.b", "a/é x", "a0", "forced.log", "staged"},
		map[string]error{
			".env": access.ErrSecret, "a/y.log": ErrIgnored, "deps": ErrIgnored, "private": access.ErrDenied,
		},
	}, got)
	denied := map[string]error{"private/k": access.ErrDenied}
	assert.Equal(t, listed{[]string{"a.b", "a/é x", "a0", "forced.log", "gone", "staged"}, denied},
		list(t, disk.At(Index)))
	assert.Equal(t, listed{[]string{"a.b", "a/é x", "a0", "forced.log", "gone"}, denied},
		list(t, disk.At(Version(repo.Head()))))

	named := []string{"deps", "a", "a/y.log", "a/é x", "ghost", ".git", ".."}
	refused := map[string]error{
		"ghost": ErrMissing, ".git": access.ErrGitDir, filepath.Dir(repo.Dir): access.ErrOutside,
	}
	for _, version := range versions(repo) {
		assert.Equal(t, listed{[]string{"deps/d/x.log", "a/é x", "a/y.log"}, refused},
			list(t, disk.At(version).WithIgnored(), named...))
	}
	wantReads(t, disk.At(Index), map[string]error{"deps/d/x.log": ErrMissing, "a": ErrDirectory})
	wantReads(t, disk.At(Version(repo.Head())).WithIgnored(), map[string]error{
		"deps/d/x.log": nil, "staged": ErrMissing, ".gitignore": ErrMissing,
	})
}

func TestOutsideARepository(t *testing.T) {
	dir := &ct.Repo{Dir: t.TempDir(), T: t}
	dir.Write("d/a", "needle")
	dir.Write(".env", "needle")
	disk := open(t, dir.Dir)
	assert.Equal(t, listed{[]string{"d/a"}, map[string]error{".env": access.ErrSecret}}, list(t, disk))
	wantMatches(t, disk, "needle", "d/a:1:needle")
	wantMatches(t, disk.Naming(".env"), "needle", ".env:1:needle", "d/a:1:needle")
}

func TestLinksAreFollowedOnlyWhenNamed(t *testing.T) {
	outside := &ct.Repo{Dir: t.TempDir(), T: t}
	outside.Write("x", "needle")
	repo := ct.NewRepo(t, files{"d/open": "needle", "private/k": "needle"})
	for link, target := range (files{
		"fine": "d", "needle": "needle", "out": outside.Dir, "in": "private", "broken": outside.Path("ghost"),
	}) {
		assert.NoError(t, os.Symlink(target, repo.Path(link)))
	}
	repo.Commit("Links")
	disk := open(t, repo.Dir)
	assert.Equal(t, listed{[]string{"d/open", "fine", "needle"}, map[string]error{
		"broken": access.ErrOutside, "out": access.ErrOutside, "in": access.ErrDenied, "private": access.ErrDenied,
	}}, list(t, disk))
	for _, version := range versions(repo) {
		wantMatches(t, disk.At(version), "needle", "d/open:1:needle")
	}
	lines, leftOut := grep(t, disk, "needle", "fine", "out", "in/k")
	assert.Equal(t, []string{"d/open:1:needle"}, lines)
	assert.Equal(t, map[string]error{"out": access.ErrOutside, "in/k": access.ErrDenied}, leftOut)
}

func TestASubmoduleIsShownAtTheCommitThatIsRecorded(t *testing.T) {
	repo := ct.NewRepo(t, files{"top": ""})
	repo.Git("init", "module")
	module := &ct.Repo{Dir: repo.Path("module"), T: t}
	module.Write(".gitignore", "built")
	module.Write("built", "needle built")
	for _, stage := range []string{"committed", "staged"} {
		module.Write("d/a", "needle "+stage)
		module.Commit(stage)
		if repo.Git("add", "module"); stage == "committed" {
			repo.Commit("Add a submodule")
		}
	}
	module.Write("d/a", "needle working")
	disk := open(t, repo.Dir)
	for i, want := range []string{"needle working", "needle staged", "needle committed"} {
		s := disk.At(versions(repo)[i])
		wantMatches(t, s, "needle", "module/d/a:1:"+want)
		file, err := s.Read(t.Context(), "module/d/a", 100)
		assert.NoError(t, err)
		assert.Equal(t, want, string(file.Data))
		assert.Equal(t, []string{"module/d/a", "module/built"},
			list(t, s.WithIgnored(), "module/d", "module/built").files)
	}
	assert.NoError(t, os.RemoveAll(module.Dir))
	assert.Equal(t, listed{[]string{"top"}, map[string]error{"module": ErrSubmodule}},
		list(t, open(t, repo.Dir).At(Index)))
}

func TestAPatternMeansTheSameInEveryVersion(t *testing.T) {
	repo := ct.NewRepo(t, files{
		".gitattributes": "sjis working-tree-encoding=SHIFT-JIS\nbare working-tree-encoding=UTF-16LE\n",
		"binary":         "日本\n\x00", "bom": "\uFEFF日本", "cr": "x\r日本\r", "crlf": "x\r\n日本\r\n",
		"latin": "\xe9\n日本\n", "sjis": "\x93\xfa\x96\x7b", "utf16": "\xff\xfe\xe5\x65\x2c\x67",
		"bare": "\xe5\x65\x2c\x67\n\x00", "large": strings.Repeat("x\n", batchBytes) + "日本",
	})
	for range 2 {
		for _, version := range versions(repo) {
			wantMatches(t, open(t, repo.Dir).At(version), "^日本$", "bare:1:日本", "bom:1:日本", "cr:2:日本",
				"crlf:2:日本", fmt.Sprintf("large:%d:日本", batchBytes+1), "latin:2:日本", "sjis:1:日本", "utf16:1:日本")
		}
		pad(repo)
		repo.Commit("Pad")
	}
}

func TestASearchTellsNothingOfRefusedOrMaskedText(t *testing.T) {
	const key = "sk-0123456789abcdefghij"
	repo := ct.NewRepo(t, files{
		".gitattributes": "*.sops filter=sops", "a.sops": "cipher", "private/k": "hunter2", "open": "hunter2",
		"key": "k=" + key, "pem": "-----BEGIN PRIVATE KEY-----\nMIIEvQ\n-----END PRIVATE KEY-----\n",
	})
	repo.Write(".env", "hunter2")
	repo.Write("a.sops", "hunter2")
	spec := access.Spec{Dir: repo.Dir, Roots: []string{repo.Dir}, Keys: access.Keys{key}}
	spec.Profiles = []access.Profile{{Rules: []access.Rule{{Path: repo.Path("private")}}}}
	for range 2 {
		disk := Open(access.New(spec), ct.GitEnv())
		defer disk.Close()
		lines, right := grep(t, disk, "hunter2")
		assert.Equal(t, []string{"open:1:hunter2"}, lines)
		_, wrong := grep(t, disk, "hunter3")
		assert.Equal(t, wrong, right)
		wantMatches(t, disk, "sk-0123|MIIE")
		for _, guess := range []string{"sk-0123|MIIE", "wrong"} {
			for _, version := range versions(repo) {
				wantMatches(t, disk.At(version), guess+"|redacted", "key:1:k=[redacted]", "pem:2:[redacted]")
			}
		}
		_, leftOut := grep(t, disk, "hunter3", ".env", "a.sops", "pad")
		delete(leftOut, "pad")
		assert.Equal(t, map[string]error{".env": access.ErrSecret, "a.sops": access.ErrFiltered}, leftOut)
		pad(repo)
		repo.Git("add", "pad")
		repo.Git("commit", "--allow-empty", "--message", "Pad")
	}
}

func TestASearchIsInOrderAndStops(t *testing.T) {
	repo := ct.NewRepo(t, nil)
	var want []string
	for i := range maxCandidates + 2*batchFiles {
		if repo.Write(fmt.Sprintf("%03d", i), ""); i%10 != 0 {
			repo.Write(fmt.Sprintf("%03d", i), "needle")
			want = append(want, fmt.Sprintf("%03d:1:needle", i))
		}
	}
	repo.Commit("Fill")
	p, err := pattern.Compile("needle")
	assert.NoError(t, err)
	for _, version := range versions(repo) {
		s := open(t, repo.Dir).At(version)
		wantMatches(t, s, "needle", want...)
		visits := 0
		_, err = s.Search(t.Context(), Selection{}, p, func(Found) bool { visits++; return visits < 3 })
		assert.NoError(t, err)
		assert.Equal(t, 3, visits)
		ctx, cancel := context.WithCancel(t.Context())
		_, err = s.Search(ctx, Selection{}, p, func(Found) bool { cancel(); return true })
		assert.IsError(t, err, context.Canceled)
	}
}

func TestANameCannotStandForAHash(t *testing.T) {
	repo := ct.NewRepo(t, files{"private/k": "secret", "v1-gabcd": "real", "a\nb": "real", "a@{u}": "real"})
	name := "x-g" + repo.Git("rev-parse", "--short", "HEAD:private/k")
	for _, version := range versions(repo) {
		wantReads(t, open(t, repo.Dir).At(version), map[string]error{
			name: ErrMissing, name + "^{}": ErrMissing, "v1-gabcd": nil, "a\nb": nil, "a@{u}": nil,
		})
	}
}

func TestSparseAndPartialClonesAreNeitherWrittenNorFilled(t *testing.T) {
	origin := ct.NewRepo(t, files{"in/a": "needle", "out/d/b": "needle too", "top": "1"})
	origin.Git("config", "uploadpack.allowFilter", "true")
	repo := &ct.Repo{Dir: origin.Path("clone"), T: t}
	origin.Git("clone", "--sparse", "--filter=blob:none", "file://"+origin.Dir, repo.Dir)
	repo.Git("sparse-checkout", "set", "--sparse-index", "in")
	repo.Write("top", "2")
	repo.Git("add", "top")
	before := ct.Snapshot(t, repo.Dir)
	disk := open(t, repo.Dir)
	wantMatches(t, disk, "needle", "in/a:1:needle")
	for _, version := range versions(repo)[1:] {
		assert.Equal(t, []string{"in/a", "out/d/b", "top"}, list(t, disk.At(version)).files)
		assert.Equal(t, []string{"out/d/b"}, list(t, disk.At(version), "out/d").files)
		lines, leftOut := grep(t, disk.At(version), "needle")
		assert.Equal(t, []string{"in/a:1:needle"}, lines)
		assert.Equal(t, map[string]error{"out/d/b": ErrNotFetched}, leftOut)
		wantReads(t, disk.At(version), map[string]error{"in/a": nil})
	}
	assert.Equal(t, before, ct.Snapshot(t, repo.Dir))
}

func TestALinkAmongDependenciesLeadsBackIntoTheVersion(t *testing.T) {
	repo := ct.NewRepo(t, files{".gitignore": "deps", "lib/a": "needle committed"})
	repo.Write("lib/a", "needle working")
	repo.Write("deps/store/b", "needle installed")
	assert.NoError(t, os.Symlink("../lib", repo.Path("deps/ours")))
	assert.NoError(t, os.Symlink("store", repo.Path("deps/theirs")))
	s := open(t, repo.Dir).At(Version(repo.Head())).WithIgnored()
	lines, _ := grep(t, s, "needle", "deps/ours", "deps/theirs/b")
	assert.Equal(t, []string{"lib/a:1:needle committed", "deps/store/b:1:needle installed"}, lines)
	file, err := s.Read(t.Context(), "deps/ours/a", 100)
	assert.NoError(t, err)
	assert.Equal(t, "needle committed", string(file.Data))
}
