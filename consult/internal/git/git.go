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
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/proc"
)

// ErrNotInstalled reports that PATH leads to no git.
var ErrNotInstalled = errors.New("git is not on PATH")

// inherited lists the prefixes of the GIT_ variables that are passed on. The
// others could choose another repository, write a trace or name a program.
var inherited = []string{"GIT_CONFIG_", "GIT_EXEC_PATH", "GIT_CEILING_DIRECTORIES", "GIT_DISCOVERY_ACROSS_FILESYSTEM"}

// empty names a variable whose value is the empty string.
const empty = "ASK_CODEX_EMPTY"

var (
	fixedEnv = []string{
		"LC_ALL=C",
		"GIT_OPTIONAL_LOCKS=0", // or status rewrites the index
		"GIT_LITERAL_PATHSPECS=1",
		"GIT_NO_LAZY_FETCH=1",
		"GIT_ALLOW_PROTOCOL=none", // for a git that does not know the one above
		empty + "=",
	}
	fixedOptions = []string{
		"--no-pager",
		"-c", "core.fsmonitor=",
		"-c", "core.hooksPath=/dev/null",
		"-c", "diff.orderFile=/dev/null", // status fails if the configured one is missing
	}
)

// Client asks the questions that read only objects and refs, and so need not
// wait for [Client.Open]. It is safe for concurrent use.
type Client struct {
	program string
	dir     string
	env     []string
	options []string
	index   string // the caller's GIT_INDEX_FILE
}

// New returns a client for the repository around dir. It starts no process.
// env is the whole environment; nil means this process's own.
func New(dir string, env []string) (*Client, error) {
	if env == nil {
		env = os.Environ()
	}
	c := &Client{dir: dir, options: fixedOptions}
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
		if !strings.HasPrefix(name, "GIT_") || slices.ContainsFunc(inherited, func(p string) bool { return strings.HasPrefix(name, p) }) {
			c.env = append(c.env, entry)
		}
	}
	c.env = append(c.env, fixedEnv...)
	if c.program = find(path); c.program == "" {
		return nil, ErrNotInstalled
	}
	return c, nil
}

// find looks for git in the absolute directories of path. A relative one could
// lead to a program in the repository under review.
func find(path string) string {
	name, runnable := "git", os.FileMode(0o111)
	if runtime.GOOS == "windows" {
		name, runnable = "git.exe", os.ModePerm
	}
	for _, dir := range filepath.SplitList(path) {
		program := filepath.Join(dir, name)
		if info, err := os.Stat(program); err == nil && filepath.IsAbs(dir) && !info.IsDir() && info.Mode()&runnable != 0 {
			return program
		}
	}
	return ""
}

// stream runs git and hands its output to read, which may take its time. If
// read fails, git is ended.
func (c *Client) stream(ctx context.Context, stdin io.Reader, read func(*bufio.Reader) error, args ...string) error {
	// With a pipe of our own, output that is still unread when git exits is kept.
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
		cmd := proc.Command{Path: c.program, Args: slices.Concat(c.options, args), Dir: c.dir, Env: c.env, Stdin: stdin, Stdout: w}
		_, err := cmd.Run(ctx)
		exited <- err
	}()
	readErr := read(bufio.NewReaderSize(r, 64<<10))
	if readErr != nil {
		cancel(readErr)
	}
	// A git that died explains a short read better than the short read does.
	if err := <-exited; err != nil && !errors.Is(err, readErr) {
		return fmt.Errorf("git %s: %w", args[0], err)
	}
	return readErr
}

func (c *Client) output(ctx context.Context, args ...string) (string, error) {
	var out strings.Builder
	err := c.stream(ctx, nil, func(r *bufio.Reader) error {
		_, err := r.WriteTo(&out)
		return err
	}, args...)
	return out.String(), err
}

// foundNothing reports whether err is git's way to give an empty answer.
func foundNothing(err error) bool {
	exit, ok := errors.AsType[*proc.ExitError](err)
	return ok && exit.Code == 1
}

func malformed(output string) error {
	return fmt.Errorf("git gave output that cannot be understood: %.100q", output)
}
