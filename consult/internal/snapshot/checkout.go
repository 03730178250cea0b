package snapshot

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"path/filepath"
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
		client, err := git.New(c.top, c.env)
		if err == nil {
			c.repo, err = client.Open(ctx)
		}
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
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
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxAttributesBytes {
		return ""
	}
	data, _ := os.ReadFile(path)
	return string(data)
}
