// Package git answers a few named questions about a repository. No query
// writes to it, reaches the network or runs a program that its configuration
// names. It needs git 2.31 or later.
package git

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/proc"
)

// ErrNotInstalled reports that PATH leads to no git.
var ErrNotInstalled = errors.New("git is not on PATH")

// inherited lists the prefixes of the GIT_ variables that are passed on. The
// others could choose another repository, write a trace or name a program.
var inherited = []string{"GIT_CONFIG_", "GIT_EXEC_PATH", "GIT_CEILING_DIRECTORIES", "GIT_DISCOVERY_ACROSS_FILESYSTEM"}

// emptyVariable is set to the empty string, for --config-env.
const emptyVariable = "ASK_CODEX_EMPTY"

var (
	fixedEnv = []string{
		"LC_ALL=C",
		"GIT_OPTIONAL_LOCKS=0", // or status rewrites the index
		"GIT_LITERAL_PATHSPECS=1",
		"GIT_NO_REPLACE_OBJECTS=1", // or any object could stand in for a commit or a file
		"GIT_NO_LAZY_FETCH=1",
		"GIT_ALLOW_PROTOCOL=none", // for a git that does not know the one above
		emptyVariable + "=",
	}
	fixedOptions = []string{
		"--no-pager",
		"-c", "core.fsmonitor=",
		"-c", "core.hooksPath=/dev/null",
		"-c", "diff.orderFile=/dev/null", // status fails if the configured one is missing
		"-c", "mailmap.file=", "-c", "mailmap.blob=", // either can name what the policy refuses
	}
)

// runner starts git in one directory, with the fixed options and environment.
type runner struct {
	program string
	dir     string
	env     []string
	options []string
	index   string // the caller's GIT_INDEX_FILE
	// gitDir and objectDir are set by Open, and sparse if the index has entries that stand for whole directories.
	gitDir, objectDir string
	sparse            bool
}

// newRunner finds git in env, which is the whole environment. It starts no process.
func newRunner(dir string, env []string) (*runner, error) {
	c := &runner{dir: dir, options: fixedOptions}
	var path string
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		if runtime.GOOS == "windows" {
			name = strings.ToUpper(name)
		}
		switch name {
		case "PATH":
			path = value
		case "GIT_INDEX_FILE":
			c.index = value
		}
		startsWith := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
		if !startsWith("GIT_") || slices.ContainsFunc(inherited, startsWith) {
			c.env = append(c.env, entry)
		}
	}
	c.env = append(c.env, fixedEnv...)
	program := "git"
	if runtime.GOOS == "windows" {
		program = "git.exe"
	}
	if c.program = proc.Find(filepath.SplitList(path), program); c.program == "" {
		return nil, ErrNotInstalled
	}
	return c, nil
}

func (c *runner) run(ctx context.Context, stdin io.Reader, stdout io.Writer, args ...string) error {
	cmd := proc.Command{
		Path: c.program, Args: slices.Concat(c.options, args), Dir: c.dir, Env: c.envFor(args[0]),
		Stdin: stdin, Stdout: stdout,
	}
	if _, err := cmd.Run(ctx); err != nil {
		return fmt.Errorf("git %s: %w", args[0], err)
	}
	return nil
}

// envFor returns a command's environment. Git writes trees whenever it expands a sparse index, which most commands
// do as they load it. So those that need no index get none. The others can read the objects, but have a file in
// place of the directory for new ones, and go on without them.
func (c *runner) envFor(command string) []string {
	switch {
	case !c.sparse:
		return c.env
	case slices.Contains([]string{"status", "ls-files", "diff", "diff-index", "diff-files"}, command):
		return slices.Concat(c.env, []string{
			"GIT_OBJECT_DIRECTORY=" + c.program, "GIT_ALTERNATE_OBJECT_DIRECTORIES=" + strconv.Quote(c.objectDir),
		})
	}
	return slices.Concat(c.env, []string{"GIT_INDEX_FILE=" + filepath.Join(c.gitDir, "no such index")})
}

func (c *runner) output(ctx context.Context, args ...string) (string, error) {
	var out strings.Builder
	err := c.run(ctx, nil, &out, args...)
	return out.String(), err
}

// errEnough is how a reader of a stream ends git early. It is no failure.
var errEnough = errors.New("enough was read")

// stream runs git and hands its output to read, which may take its time. If
// read fails, git is ended.
func (c *runner) stream(ctx context.Context, stdin io.Reader, read func(*bufio.Reader) error, args ...string) error {
	// Git writes straight to this pipe, so nothing copies its output, and no
	// deadline applies to what is still unread when it exits.
	r, w, err := os.Pipe()
	if err != nil {
		return err
	}
	defer r.Close()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	exited := make(chan error, 1)
	go func() {
		defer w.Close()
		exited <- c.run(ctx, stdin, w, args...)
	}()
	readErr := read(bufio.NewReaderSize(r, 64<<10))
	if readErr != nil {
		cancel(readErr)
	}
	// A git that died explains a short read better than the short read does.
	if err := <-exited; err != nil && !errors.Is(err, readErr) {
		return err
	} else if errors.Is(readErr, errEnough) {
		return nil
	}
	return readErr
}

// foundNothing reports whether err is git's way to give an empty answer.
func foundNothing(err error) bool {
	exit, ok := errors.AsType[*proc.ExitError](err)
	return ok && exit.Code == 1
}

func malformed(output string) error {
	return fmt.Errorf("git gave output that cannot be understood: %.100q", output)
}
