package consulttest

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/assert/v2"
)

// Repo is a git repository that lasts as long as a test. Its methods fail T on any error.
type Repo struct {
	// Dir is the top of the working tree, with symbolic links resolved.
	Dir string
	T   testing.TB
}

// NewRepo makes a repository on branch main, with files, a map from name to
// content, as its first commit. With a nil map it has no commit.
func NewRepo(t testing.TB, files map[string]string) *Repo {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	assert.NoError(t, err)
	r := &Repo{Dir: dir, T: t}
	r.Git("init", "--quiet", "--template=", "--initial-branch=main")
	for name, content := range files {
		r.Write(name, content)
	}
	if files != nil {
		r.Commit("Start")
	}
	return r
}

// Path returns the absolute path of a name in the working tree.
func (r *Repo) Path(name string) string { return filepath.Join(r.Dir, name) }

// Read returns the content of a working file.
func (r *Repo) Read(name string) string {
	r.T.Helper()
	data, err := os.ReadFile(r.Path(name))
	assert.NoError(r.T, err)
	return string(data)
}

// Write sets the content of a working file, making its directory if need be.
func (r *Repo) Write(name, content string) {
	r.T.Helper()
	path := r.Path(name)
	assert.NoError(r.T, os.MkdirAll(filepath.Dir(path), 0o755))
	assert.NoError(r.T, os.WriteFile(path, []byte(content), 0o644))
}

// Hook installs a shell script as a hook.
func (r *Repo) Hook(name, script string) {
	r.T.Helper()
	r.Write(".git/hooks/"+name, "#!/bin/sh\n"+script+"\n")
	assert.NoError(r.T, os.Chmod(r.Path(".git/hooks/"+name), 0o755))
}

// Git runs git in Dir, apart from the machine's configuration, and returns its
// stdout, less the final newline.
func (r *Repo) Git(args ...string) string {
	r.T.Helper()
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
		r.T.Fatalf("git %q: %v\n%s%s", args, err, stdout, &stderr)
	}
	return strings.TrimSuffix(string(stdout), "\n")
}

// Commit commits the whole working tree and returns the commit's hash.
func (r *Repo) Commit(message string) (hash string) {
	r.T.Helper()
	r.Git("add", "--all")
	r.Git("commit", "--quiet", "--allow-empty", "--message", message)
	return r.Head()
}

// Head returns the hash of HEAD.
func (r *Repo) Head() string { return r.Git("rev-parse", "HEAD") }

// IsolateGit cuts this process off from the user's git settings. Call it in
// TestMain where the code under test runs git in this process's environment.
func IsolateGit() {
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "GIT_") {
			_ = os.Unsetenv(name)
		}
	}
	for name, value := range map[string]string{
		"GIT_CONFIG_GLOBAL": os.DevNull, "GIT_CONFIG_NOSYSTEM": "1", "LC_ALL": "C",
		"GIT_AUTHOR_NAME": "Test", "GIT_AUTHOR_EMAIL": "test@example.com",
		"GIT_COMMITTER_NAME": "Test", "GIT_COMMITTER_EMAIL": "test@example.com",
	} {
		_ = os.Setenv(name, value)
	}
}

// GitEnv returns a whole environment in which git runs apart from the machine's configuration.
func GitEnv() []string {
	return []string{
		"PATH=" + os.Getenv("PATH"), "SYSTEMROOT=" + os.Getenv("SYSTEMROOT"), "XDG_CONFIG_HOME=" + os.DevNull,
		"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull,
	}
}
