//go:build unix

package snapshot

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/alecthomas/assert/v2"

	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/access"
)

// open returns the disk of a project in dir, in which "private" is denied.
func open(t testing.TB, dir string) *Snapshot {
	denied := access.Profile{Rules: []access.Rule{{Path: filepath.Join(dir, "private")}}}
	s := Open(access.New(access.Spec{Dir: dir, Roots: []string{dir}, Profiles: []access.Profile{denied}}), ct.GitEnv())
	t.Cleanup(s.Close)
	return s
}

func wantReads(t *testing.T, s *Snapshot, want map[string]error) {
	t.Helper()
	for name, wantErr := range want {
		if _, err := s.Read(t.Context(), name, 100); !errors.Is(err, wantErr) {
			t.Errorf("%s at %q: got %v, want %v", name, s.Version(), err, wantErr)
		}
	}
}

func TestEachVersionHasItsOwnContent(t *testing.T) {
	repo := ct.NewRepo(t, map[string]string{"d/a b": "committed", "private/k": "x"})
	repo.Write("d/a b", "staged")
	repo.Git("add", ".")
	repo.Write("d/a b", "working")
	disk := open(t, repo.Dir)
	for version, want := range map[Version]string{Disk: "working", Index: "staged", Version(repo.Head()): "committed"} {
		file, err := disk.At(version).Read(t.Context(), "d/a b", 100)
		assert.NoError(t, err)
		assert.Equal(t, File{Path: repo.Path("d/a b"), Data: []byte(want)}, file)
		file, err = disk.At(version).Read(t.Context(), "d/a b", 3)
		assert.IsError(t, err, ErrTooLarge)
		assert.Equal(t, want[:3], string(file.Data))
		wantReads(t, disk.At(version), map[string]error{
			"ghost": ErrMissing, "d/a b/c": ErrMissing, ".": ErrDirectory,
			"private/k": access.ErrDenied, ".git/config": access.ErrGitDir, "../x": access.ErrOutside,
		})
	}
}

func TestNoLinkGetsRoundThePolicy(t *testing.T) {
	repo := ct.NewRepo(t, map[string]string{"open": "x", "private/k": "x"})
	repo.Write(".env", "x")
	for link, target := range map[string]string{
		"fine": "open", "a": "private/k", "b": ".git", "c": "/etc", "d": ".env", "e": "private",
	} {
		assert.NoError(t, os.Symlink(target, repo.Path(link)))
	}
	assert.NoError(t, syscall.Mkfifo(repo.Path("pipe"), 0o600))
	wantReads(t, open(t, repo.Dir), map[string]error{
		"fine": nil, "a": access.ErrDenied, "b/config": access.ErrGitDir, "c/passwd": access.ErrOutside,
		"c/ghost": access.ErrOutside, "d": access.ErrSecret, "e/k": access.ErrDenied, "pipe": ErrNotRegular,
	})
}

func TestASecretIsReadOnlyAsGitRecordsIt(t *testing.T) {
	repo := ct.NewRepo(t, map[string]string{"committed.env": "A=1\n", "crlf.env": "A=1\n", "edited.env": "A=\n"})
	for _, name := range []string{"staged.env", "intent.env", "untracked.env", "edited.env"} {
		repo.Write(name, "A=2\n")
	}
	repo.Write("crlf.env", "A=1\r\n")
	repo.Git("add", "staged.env")
	repo.Git("add", "--intent-to-add", "intent.env")
	disk := open(t, repo.Dir)
	wantReads(t, disk, map[string]error{
		"committed.env": nil, "crlf.env": nil, "staged.env": nil,
		"intent.env": access.ErrSecret, "untracked.env": access.ErrSecret, "edited.env": access.ErrSecret,
	})
	// The start of a file, however short, does not pass for the empty file that git has.
	_, err := disk.Read(t.Context(), "intent.env", 0)
	assert.IsError(t, err, access.ErrSecret)
	withheld, err := disk.Withheld(t.Context())
	assert.NoError(t, err)
	assert.Equal(t,
		[]string{repo.Path(".git"), repo.Path("edited.env"), repo.Path("intent.env"), repo.Path("untracked.env")},
		withheld)

	wantReads(t, disk.Naming("untracked.env", "private/k"), map[string]error{
		"untracked.env": nil, "intent.env": access.ErrSecret, "private/k": access.ErrDenied,
	})

	plain := t.TempDir()
	assert.NoError(t, os.WriteFile(plain+"/.env", []byte("A=1"), 0o600))
	assert.NoError(t, os.WriteFile(plain+"/a", nil, 0o600))
	wantReads(t, open(t, plain), map[string]error{".env": access.ErrSecret, "a": nil})
}

func TestADecryptedFileIsNotRead(t *testing.T) {
	names := []string{"a.sops", "was.crypt", "by.macro", "by.info", "big.lfs", "module/x"}
	files := map[string]string{
		".gitattributes": "[attr]vault filter=v\n*.sops filter=sops\n*.crypt filter=git-crypt\n" +
			"*.macro vault\n*.lfs filter=lfs\n",
		"locked.sops": "cipher",
	}
	for _, name := range names[:5] {
		files[name] = "cipher"
	}
	repo := ct.NewRepo(t, files)
	repo.Write(".gitattributes", "*.sops filter=sops\n")
	repo.Write(".git/info/attributes", "*.info filter=i\n")
	repo.Git("init", "module")
	repo.Write("module/.git/info/attributes", "x filter=inner\n")
	for _, name := range names {
		repo.Write(name, "plain")
	}
	wantReads(t, open(t, repo.Dir), map[string]error{
		"a.sops": access.ErrFiltered, "was.crypt": access.ErrFiltered, "by.macro": access.ErrFiltered,
		"by.info": access.ErrFiltered, "module/x": access.ErrFiltered, "big.lfs": nil, "locked.sops": nil,
	})
}

func TestText(t *testing.T) {
	for _, c := range []struct {
		data, encoding string
		want           Text
	}{
		{"\uFEFFa\r\nb\n", "", Text{Body: "a\nb\n"}},
		{"a\rb\r", "", Text{Body: "a\nb\n"}},
		{"a\rb\n", "", Text{Body: "a\rb\n"}},
		{"\xff\xfe\xe5\x65\x2c\x67\n\x00", "", Text{Body: "日本\n"}},
		{"\xfe\xff\x65\xe5", "UTF-16", Text{Body: "日"}},
		{"\x93\xfa\x96\x7b", "SHIFT-JIS", Text{Body: "日本"}},
		{"caf\xe9", "ISO-8859-1", Text{Body: "café"}},
		{"caf\xe9", "", Text{Body: "caf\uFFFD", Garbled: true}},
		{"\uFFFD", "", Text{Body: "\uFFFD"}},
	} {
		assert.Equal(t, c.want, File{Data: []byte(c.data), Encoding: c.encoding}.Text())
	}
}
