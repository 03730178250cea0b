package rules

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/git"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/paths"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review/changes"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/snapshot"
)

// belongsToUser reports whether a file on the disk is untracked, and was ignored before the change.
func belongsToUser(ctx context.Context, c *changes.Change, name string) bool {
	if _, err := c.Base.Lstat(c.Path(name)); err != nil {
		return false
	}
	if _, err := c.Base.At(snapshot.Index).Read(ctx, c.Path(name), 0); !errors.Is(err, snapshot.ErrMissing) {
		return false
	}
	// Git reads .gitignore only from the disk. Its patterns are those of attributes, so the base's are read as such.
	ignores := git.Attributes{Read: func(attributes string) (string, error) {
		found, _ := c.Base.Read(ctx, c.Path(path.Join(path.Dir(attributes), ".gitignore")), maxFileBytes)
		var rules strings.Builder
		for _, line := range found.Text().Lines() {
			if pattern, excepted := strings.CutPrefix(strings.TrimRight(line, " /"), "!"); excepted {
				fmt.Fprintf(&rules, "%q -ignored\n", pattern)
			} else if pattern != "" && pattern[0] != '#' {
				fmt.Fprintf(&rules, "%q ignored\n", pattern)
			}
		}
		return rules.String(), nil
	}}
	for ancestor := range paths.Ancestors(name) {
		if value, _ := ignores.Value(ancestor, "ignored"); value == git.Set && ancestor != "." {
			return true
		}
	}
	// The user's own lists, such as .git/info/exclude, are no part of any change.
	source, _ := c.Repo.IgnoredBy(ctx, name)
	return source != "" && (filepath.IsAbs(source) || path.Base(source) != ".gitignore")
}
