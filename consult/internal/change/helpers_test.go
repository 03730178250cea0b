package change

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/assert/v2"

	"github.com/google/go-cmp/cmp"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

type files = map[string]string

// env is an environment apart from the machine's git configuration.
func env(more ...string) []string {
	return slices.Concat([]string{
		"PATH=" + os.Getenv("PATH"), "SYSTEMROOT=" + os.Getenv("SYSTEMROOT"),
		"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull,
	}, more)
}

func in(repo *consulttest.Repo, spec Spec) Spec {
	if !filepath.IsAbs(spec.Dir) {
		spec.Dir = repo.Path(spec.Dir)
	}
	spec.Env = env(spec.Env...)
	return spec
}

// gather gathers in repo. spec.Dir may be relative, and spec.Env adds to [env].
func gather(t testing.TB, repo *consulttest.Repo, spec Spec) *Change {
	t.Helper()
	c, err := Gather(t.Context(), in(repo, spec))
	assert.NoError(t, err)
	t.Cleanup(c.Close)
	return c
}

func refused(t *testing.T, repo *consulttest.Repo, spec Spec, want string) {
	t.Helper()
	_, err := Gather(t.Context(), in(repo, spec))
	if schema.KindOf(err) != schema.InvalidInput || !strings.Contains(err.Error(), want) {
		t.Errorf("Gather(%+v) = %v, want invalid input that says %q", spec, err, want)
	}
}

func equal[T any](t testing.TB, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func write(repo *consulttest.Repo, contents files) {
	for name, content := range contents {
		repo.Write(name, content)
	}
}

func rendered(c *Change) string {
	var b strings.Builder
	for _, part := range c.Parts {
		b.WriteString(part.Text)
	}
	return b.String()
}

// fates maps each changed file to the reason it was skipped, or to keep.
func fates(c *Change) map[string]reason {
	all := map[string]reason{}
	for _, name := range c.Coverage.Files {
		all[name] = keep
	}
	for _, skipped := range c.Coverage.Skipped {
		all[skipped.File] = reason(skipped.Reason)
	}
	return all
}

// numbered returns n lines, each format filled with its number.
func numbered(format string, n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format+"\n", i+1)
	}
	return b.String()
}

// clone makes a clone of origin with the given options.
func clone(t *testing.T, origin *consulttest.Repo, options ...string) *consulttest.Repo {
	t.Helper()
	repo := consulttest.NewRepo(t, nil)
	assert.NoError(t, os.RemoveAll(repo.Path(".git")))
	repo.Git(slices.Concat([]string{"clone", "--no-local"}, options, []string{origin.Dir, "."})...)
	return repo
}

// forked returns a repository on main, which has written ours since it parted
// from the branch side, which has written theirs.
func forked(t *testing.T, ours, theirs files) *consulttest.Repo {
	t.Helper()
	repo := consulttest.NewRepo(t, files{"a": "start\n"})
	repo.Git("switch", "-c", "side")
	write(repo, theirs)
	repo.Commit("Theirs")
	repo.Git("switch", "main")
	write(repo, ours)
	repo.Commit("Ours")
	return repo
}
