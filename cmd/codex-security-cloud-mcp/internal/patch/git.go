package patch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/proc"
)

// redirecting lists the variables that would turn git to another repository or
// index than the one at hand. They are inherited from a hook, for example.
var redirecting = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX",
	"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_NAMESPACE",
	"GIT_GRAFT_FILE", "GIT_SHALLOW_FILE", "GIT_REPLACE_REF_BASE",
}

// git runs commands in one directory. Unlike the consultant's git, it writes and runs the user's hooks.
type git struct {
	program, dir string
	// index is the path of the index file to use. It is empty for the repository's own.
	index string
}

// gitError reports a command that failed or was stopped.
type gitError struct {
	command string
	stderr  string
	cause   error
}

func (e *gitError) Error() string { return fmt.Sprintf("git %s: %v", e.command, e.cause) }

func (e *gitError) Unwrap() error { return e.cause }

// run returns the command's stdout. When it returns after ctx has ended, the
// command's hooks are gone too.
func (g git) run(ctx context.Context, stdin string, args ...string) (string, error) {
	// Background maintenance would outlive the private index that it inherits.
	settings := []string{"-c", "gc.auto=0", "-c", "maintenance.auto=false", "-c", "i18n.commitEncoding=UTF-8"}
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(redirecting, strings.ToUpper(name))
	})
	if g.index != "" {
		env = append(env, "GIT_INDEX_FILE="+g.index)
	}
	var stdout strings.Builder
	stderr, err := proc.Command{
		Path: g.program, Args: append(settings, args...), Dir: g.dir, Env: env,
		Stdin: strings.NewReader(stdin), Stdout: &stdout, RunsHooks: true,
	}.Run(ctx)
	if exit, ok := errors.AsType[*proc.ExitError](err); ok {
		err = &proc.ExitError{Code: exit.Code} // The report carries stderr apart from the message.
	}
	if err != nil {
		return "", &gitError{command: args[0], stderr: stderr, cause: err}
	}
	return stdout.String(), nil
}

// line runs a command that prints one line.
func (g git) line(ctx context.Context, args ...string) (string, error) {
	out, err := g.run(ctx, "", args...)
	return strings.TrimSuffix(out, "\n"), err
}

// records runs a command that ends each record with a NUL.
func (g git) records(ctx context.Context, stdin string, args ...string) ([]string, error) {
	out, err := g.run(ctx, stdin, args...)
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), err
}

// resolve returns the hash that a name such as HEAD stands for.
func (g git) resolve(ctx context.Context, name string) (string, error) {
	return g.line(ctx, "rev-parse", "--quiet", "--verify", name)
}

// apply runs git apply. The patch is taken literally, whatever the user's
// settings for whitespace are.
func (g git) apply(ctx context.Context, diff string, flags ...string) ([]string, error) {
	literally := []string{"apply", "--whitespace=nowarn", "--no-ignore-whitespace"}
	return g.records(ctx, diff, append(literally, flags...)...)
}

// changes lists, sorted, the paths that a diff command finds, with both ends of a rename.
func (g git) changes(ctx context.Context, command string, args ...string) ([]string, error) {
	namesOnly := []string{command, "--name-only", "-z", "--no-renames", "--ignore-submodules=none"}
	paths, err := g.records(ctx, "", append(namesOnly, args...)...)
	slices.Sort(paths)
	return paths, err
}

// staged lists the paths that a commit would change now.
func (g git) staged(ctx context.Context) ([]string, error) {
	return g.changes(ctx, "diff-index", "--cached", "--ita-invisible-in-index", "HEAD", "--")
}

// changedBetween lists the paths that differ between two commits.
func (g git) changedBetween(ctx context.Context, from, to string) ([]string, error) {
	return g.changes(ctx, "diff-tree", "-r", from, to, "--")
}

// openRepository returns git at the top of the working tree that holds dir. It
// must run there: in a subdirectory, git apply silently skips paths outside it.
func openRepository(ctx context.Context, dir string) (git, error) {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return git{}, fmt.Errorf("%s is not a directory; give the path of a git checkout", dir)
	}
	g := git{program: proc.Find(filepath.SplitList(os.Getenv("PATH")), "git", "git.exe"), dir: dir}
	if g.program == "" {
		return git{}, errors.New("git was not found; install it, or add its directory to this server's PATH")
	}
	top, err := g.line(ctx, "rev-parse", "--show-toplevel")
	if err != nil {
		return git{}, fmt.Errorf("%s is not in a working tree that git can use (%w); give the path of a git checkout",
			dir, err)
	}
	g.dir = top
	return g, nil
}
