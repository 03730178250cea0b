package consulttest

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Repo is a git repository that lasts as long as a test.
type Repo struct {
	// Dir is the top of the working tree, with symbolic links resolved.
	Dir string
	t   testing.TB
}

// NewRepo makes a repository on branch main, with files, a map from name to
// content, as its first commit. With a nil map it has no commit.
func NewRepo(t testing.TB, files map[string]string) *Repo {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	r := &Repo{Dir: dir, t: t}
	r.Git("init", "--quiet", "--template=", "--initial-branch=main")
	for name, content := range files {
		r.Write(name, content)
	}
	if files != nil {
		r.Commit("Start")
	}
	return r
}

// Write sets the content of a working file, making its directory if need be.
func (r *Repo) Write(name, content string) {
	r.t.Helper()
	path := filepath.Join(r.Dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		r.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		r.t.Fatal(err)
	}
}

// Git runs git in Dir, apart from the machine's configuration, and returns its
// trimmed stdout. An error fails the test.
func (r *Repo) Git(args ...string) string {
	r.t.Helper()
	cmd := exec.Command("git", slices.Concat([]string{
		"-c", "user.name=Test", "-c", "user.email=test@example.com",
		"-c", "core.excludesFile=" + os.DevNull, "-c", "core.attributesFile=" + os.DevNull,
		// Maintenance would go on in the background, under a test's snapshot.
		"-c", "gc.auto=0", "-c", "maintenance.auto=false",
	}, args)...)
	cmd.Dir = r.Dir
	cmd.Env = append(
		slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "GIT_") }),
		"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL="+os.DevNull)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		r.t.Fatalf("git %q: %v\n%s%s", args, err, stdout, &stderr)
	}
	return strings.TrimSpace(string(stdout))
}

// Commit commits the whole working tree and returns the commit's hash.
func (r *Repo) Commit(message string) (hash string) {
	r.t.Helper()
	r.Git("add", "--all")
	r.Git("commit", "--quiet", "--allow-empty", "--message", message)
	return r.Git("rev-parse", "HEAD")
}

// Snapshot maps every path under dir, .git included, to a digest of its mode,
// time of modification and content. Two equal snapshots show that nothing was
// written in between.
func Snapshot(t testing.TB, dir string) map[string]string {
	t.Helper()
	files := os.DirFS(dir)
	digests := map[string]string{}
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		var content []byte
		switch info.Mode().Type() {
		case 0:
			content, err = fs.ReadFile(files, name)
		case fs.ModeSymlink:
			var target string
			target, err = fs.ReadLink(files, name)
			content = []byte(target)
		}
		digests[name] = fmt.Sprintf("%v %d %x", info.Mode(), info.ModTime().UnixNano(), sha256.Sum256(content))
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return digests
}
