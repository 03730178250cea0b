package snapshot

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"sync"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/config"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/git"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/paths"
)

// maxAttributesBytes limits a .gitattributes file. A larger one is ignored.
const maxAttributesBytes = 8 << 20

// head is the version that is checked out.
const head Version = "HEAD"

// checkout is a git working tree: the project's, a submodule's or another root's.
type checkout struct {
	top string
	env config.Env

	mu         sync.Mutex
	repo       *git.Repo
	err        error
	attributes map[Version]*git.Attributes
}

// open starts git on the first call, and remembers the outcome.
func (c *checkout) open(ctx context.Context) (*git.Repo, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.repo == nil && c.err == nil {
		var err error
		c.repo, err = git.Open(ctx, c.top, c.env)
		if ctx.Err() != nil {
			c.repo = nil
			return nil, context.Cause(ctx)
		}
		// Paths from git are checked as lying below top, so core.worktree must not lead elsewhere.
		if err == nil && paths.Fold(c.repo.Top) != paths.Fold(c.top) {
			c.repo, err = nil, fmt.Errorf("git takes the working tree of %s to be %s", c.top, c.repo.Top)
		}
		c.err = err
	}
	return c.repo, c.err
}

// object looks up a file, by its name below the top, in the index or a commit.
func (c *checkout) object(ctx context.Context, version Version, name string, limit int64) (git.Object, error) {
	repo, err := c.open(ctx)
	if err != nil {
		return git.Object{}, err
	}
	return repo.Object(ctx, string(version)+":"+name, limit)
}

// records reports whether data, a working file's content, is what is staged or
// committed under its name. A file that was added with intent-to-add is staged as empty.
func (c *checkout) records(ctx context.Context, name string, data []byte) bool {
	toLF := func(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")) }
	for _, version := range []Version{Index, head} {
		stored, err := c.object(ctx, version, name, int64(len(data)))
		if err == nil && stored.Type == "blob" && !stored.Cut && bytes.Equal(toLF(stored.Data), toLF(data)) {
			return true
		}
	}
	return false
}

// notIgnored returns the paths at or below an absolute path that git does not ignore, with the directories above
// them. They are relative to the top, and folded. Where git cannot open the checkout, it returns nil.
func (c *checkout) notIgnored(ctx context.Context, path string) (map[string]bool, error) {
	repo, _ := c.open(ctx)
	if repo == nil {
		return nil, context.Cause(ctx)
	}
	names, err := repo.NotIgnored(ctx, paths.Rel(c.top, path))
	kept := make(map[string]bool, len(names))
	for _, name := range names {
		for name = paths.Fold(strings.TrimSuffix(name, "/")); name != "" && !kept[name]; {
			kept[name] = true
			name = name[:max(0, strings.LastIndexByte(name, '/'))]
		}
	}
	return kept, err
}

// attribute returns a file's attribute as one version has it. Where git cannot
// open the checkout, only the files on the disk count.
func (c *checkout) attribute(ctx context.Context, version Version, name, attribute string) (string, error) {
	repo, _ := c.open(ctx)
	if ctx.Err() != nil {
		return "", context.Cause(ctx)
	} else if repo == nil && version != Disk {
		return "", nil
	}
	c.mu.Lock()
	attributes := c.attributes[version]
	if attributes == nil {
		attributes = c.newAttributes(ctx, repo, version)
		c.attributes[version] = attributes
	}
	c.mu.Unlock()
	return attributes.Value(name, attribute)
}

// encoding returns the encoding that is declared for a working file, or "".
func (c *checkout) encoding(ctx context.Context, name string) string {
	declared, _ := c.attribute(ctx, Disk, name, "working-tree-encoding") // it fails only on a cancel
	return declared
}

func (c *checkout) newAttributes(ctx context.Context, repo *git.Repo, version Version) *git.Attributes {
	user := filepath.Join(cmp.Or(c.env.Get("XDG_CONFIG_HOME"), "~/.config"), "git", "attributes")
	if repo != nil {
		user = cmp.Or(repo.AttributesFile, user)
	}
	// The result outlives this request, and one small look-up needs no cancelling.
	ctx = context.WithoutCancel(ctx)
	return &git.Attributes{
		User: readAttributes(c.env.Abs(c.top, user)),
		Info: readAttributes(filepath.Join(paths.CommonGitDir(c.top), "info", "attributes")),
		Read: func(name string) (string, error) {
			if version == Disk {
				return readAttributes(filepath.Join(c.top, name)), nil
			}
			object, err := repo.Object(ctx, string(version)+":"+name, maxAttributesBytes)
			if object.Type != "blob" || object.Cut {
				return "", err
			}
			return string(object.Data), nil
		},
	}
}

// readAttributes returns the text of a small regular file, or "". None of it reaches the model.
func readAttributes(path string) string {
	data, _ := paths.ReadSmall(path, maxAttributesBytes)
	return string(data)
}
