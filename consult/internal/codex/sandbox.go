package codex

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"time"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/config"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/paths"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/proc"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// The limits on one command.
const (
	commandTimeout  = 60 * time.Second
	maxCommandBytes = 1 << 20
)

// Sandbox says what a command may read, besides the system's own directories. Its paths are absolute.
type Sandbox struct {
	// Dir is where the command starts.
	Dir      string
	Readable []string
	// Denied holds files and directories that exist. None is a link, or lies inside another.
	Denied []string
}

// guard runs inside the sandbox, before the command. Codex can swap our profile for another without a word, so
// the guard proves that ours is in force: it can read the one file that only our profile grants, and can neither
// write beside that file, nor read outside, nor read anything denied. It touches only our own temporary files.
const guard = `read -r proof < proof || exit
if (: > written) 2>/dev/null; then echo "a write succeeded" >&2; exit 1; fi
for path in ../outside %s; do
	if [ -r "$path" ]; then echo "$path can be read" >&2; exit 1; fi
done
cd %s || exit
printf %%s "$proof"
exec "$(command -v bash || echo sh)" -c %s 2>&1
`

// RunCommand runs a shell command through `codex sandbox`: with no write, no network and none of the user's
// variables. It returns the output, which ends with the exit code. If the sandbox cannot be
// proved to hold, the command does not run, and the error is a [schema.Failure].
func (c *Client) RunCommand(ctx context.Context, env config.Env, box Sandbox, command string) (string, error) {
	if runtime.GOOS == "windows" {
		return "", schema.Failf(schema.CodexFailed, "Codex's sandbox cannot confine reads on Windows").
			WithFix("Turn %s off", schema.FieldCommands)
	}
	b, err := c.find(env)
	if err != nil {
		return "", err
	}
	dir, proof := newTempDir(env), rand.Text()
	defer dir.remove()
	denied := make([]string, len(box.Denied))
	for i, path := range box.Denied {
		denied[i] = shellQuote(path)
	}
	inside := paths.Resolve(filepath.Dir(dir.write("inside/proof", []byte(proof+"\n"))))
	dir.write("inside/guard",
		fmt.Appendf(nil, guard, strings.Join(denied, " "), shellQuote(box.Dir), shellQuote(command)))
	// This is denied by name, in case the temporary directory lies in a readable one.
	box.Denied = append([]string{paths.Resolve(dir.write("outside", nil))}, box.Denied...)
	// A Codex home of its own keeps the user's login and config away from the command.
	home := filepath.Dir(dir.write("home/config.toml", b.sandboxConfig(box, inside)))
	if err := dir.check(); err != nil {
		return "", err
	}

	timedOut := errors.New("the command timed out")
	runCtx, cancel := context.WithTimeoutCause(ctx, commandTimeout, timedOut)
	defer cancel()
	var stdout ends
	stderr, err := proc.Command{
		Path: b.path, Args: []string{"sandbox", "--", "/bin/sh", "./guard"}, Dir: inside, Stdout: &stdout,
		Env: []string{"PATH=" + env.Get("PATH"), "HOME=" + env.Home(), "CODEX_HOME=" + home, "TMPDIR=" + inside,
			"LANG=C.UTF-8"},
	}.Run(runCtx)
	output, proved := strings.CutPrefix(stdout.String(), proof)
	if output != "" && !strings.HasSuffix(output, "\n") {
		output += "\n"
	}
	exit, _ := errors.AsType[*proc.ExitError](err)
	switch {
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case !proved:
		return "", sandboxFailure(cmp.Or(stderr, fmt.Sprint(err)))
	case errors.Is(err, timedOut):
		return fmt.Sprintf("%s[stopped after %s]", output, commandTimeout), nil
	case exit != nil:
		return fmt.Sprintf("%s[exit code %d]", output, exit.Code), nil
	}
	return output + "[exit code 0]", err
}

// sandboxConfig returns a config.toml whose profile reads the sandbox's paths and the guard's directory.
func (b *binary) sandboxConfig(box Sandbox, guardDir string) []byte {
	// Codex starts itself again inside the sandbox.
	self := paths.Resolve(b.path)
	if b.packagedVersion != "" {
		self = packageDir(b.path)
	}
	// A path is given as a name below a directory, since Codex never takes that directory for a pattern.
	byDir := map[string]map[string]string{}
	add := func(dir, name, level string) {
		if byDir[dir] == nil {
			byDir[dir] = map[string]string{}
		}
		byDir[dir][name] = quote(level)
	}
	for _, path := range append([]string{self, guardDir}, box.Readable...) {
		add(path, ".", "read")
	}
	for _, path := range box.Denied {
		add(path, ".", "deny")
	}
	filesystem := map[string]string{":minimal": `"read"`}
	for dir, names := range byDir {
		filesystem[dir] = table(names)
	}
	return []byte("default_permissions=\"ask-codex\"\npermissions.ask-codex.filesystem=" + table(filesystem))
}

func sandboxFailure(stderr string) error {
	failure := schema.Failf(schema.CodexFailed, "Codex's sandbox does not hold: %s", brief(withoutNoise(stderr)))
	switch {
	case regexp.MustCompile(`namespace|[ug]id map|loopback`).MatchString(stderr):
		return failure.WithFix("Allow unprivileged user namespaces, or turn %s off. On Ubuntu 24.04, run "+
			"`sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0`", schema.FieldCommands)
	case strings.Contains(stderr, "execvp"):
		return failure.WithFix("Point %s at Codex itself, not at a script in front of it", schema.FieldBin)
	}
	return failure.WithFix("An administrator's list of permission profiles can replace ours. Ask for the profile "+
		"ask-codex to be allowed, or turn %s off", schema.FieldCommands)
}

func shellQuote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// ends is a writer that keeps the start and the end of what is written to it.
type ends struct {
	start, end []byte
	dropped    bool
}

func (e *ends) Write(p []byte) (int, error) {
	room := min(len(p), maxCommandBytes/2-len(e.start))
	e.start, e.end = append(e.start, p[:room]...), append(e.end, p[room:]...)
	if extra := len(e.end) - maxCommandBytes/2; extra > 0 {
		e.end, e.dropped = e.end[extra:], true
	}
	return len(p), nil
}

func (e *ends) String() string {
	if e.dropped {
		return string(e.start) + "\n[output left out]\n" + string(e.end)
	}
	return string(e.start) + string(e.end)
}
