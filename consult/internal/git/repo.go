package git

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/paths"
)

// Repo is a repository with a working tree. Its paths are slash-separated and
// relative to Top.
type Repo struct {
	runner
	// Top is the top of the working tree, with symbolic links resolved.
	Top string
	// AutoCRLF is whether git turns CRLF into LF as it stores a text file.
	AutoCRLF bool
	// AttributesFile is the user's own attributes file, as configured, or "".
	AttributesFile string
	// partial is whether the repository is a partial clone, which may lack any blob.
	partial     bool
	sparseIndex atomic.Pointer[string]
	newHash     func() hash.Hash
	objects     objectReader
}

// Open finds the working tree around dir, and turns off every filter that is configured. env is the whole
// environment. The caller closes the result.
func Open(ctx context.Context, dir string, env []string) (*Repo, error) {
	c, err := newRunner(dir, env)
	if err != nil {
		return nil, err
	}
	var config string
	var group errgroup.Group
	group.Go(func() (err error) {
		config, err = c.output(ctx, "config", "-z", "--get-regexp", `^filter\.|`+
			`^(core\.(autocrlf|attributesfile)|index\.sparse|extensions\.partialclone|remote\..*\.promisor)$`)
		if foundNothing(err) {
			return nil
		}
		return err
	})
	// The format stands between the paths, since those may hold newlines.
	layout, err := c.output(ctx, "rev-parse", "--show-toplevel", "--show-object-format", "--absolute-git-dir")
	if configErr := group.Wait(); err != nil {
		return nil, err
	} else if configErr != nil {
		return nil, configErr
	}
	for format, newHash := range map[string]func() hash.Hash{"sha1": sha1.New, "sha256": sha256.New} {
		if top, gitDir, ok := strings.Cut(strings.TrimSuffix(layout, "\n"), "\n"+format+"\n"); ok {
			r := &Repo{runner: *c, Top: filepath.FromSlash(top), newHash: newHash}
			r.pin(gitDir)
			r.configure(config)
			return r, nil
		}
	}
	return nil, malformed(layout)
}

// pin moves later queries to the top. An inherited index counts only if it is
// this repository's, as in a pre-commit hook under "git commit -a".
func (r *Repo) pin(gitDir string) {
	r.dir, r.gitDir, r.objectDir = r.Top, gitDir, filepath.Join(paths.CommonGitDir(r.Top), "objects")
	r.env = slices.Concat(r.env, []string{"GIT_DIR=" + gitDir, "GIT_WORK_TREE=" + r.Top})
	if !filepath.IsAbs(r.index) {
		r.index = filepath.Join(r.Top, r.index)
	}
	holder, _ := os.Stat(filepath.Dir(r.index))
	own, _ := os.Stat(gitDir)
	if os.SameFile(holder, own) {
		r.env = append(r.env, "GIT_INDEX_FILE="+r.index)
	}
}

func (r *Repo) configure(config string) {
	r.options = slices.Clone(r.options)
	for _, setting := range records(config) {
		key, value, valued := strings.Cut(setting, "\n")
		on := !valued || !slices.Contains([]string{"", "0", "false", "no", "off"}, strings.ToLower(value))
		switch {
		case key == "core.attributesfile":
			r.AttributesFile = value
		case key == "core.autocrlf":
			r.AutoCRLF = on
		case key == "index.sparse":
			r.sparse = on
		case strings.HasPrefix(key, "filter."):
			// Unlike -c, this option takes a filter with "=" in its name.
			r.options = append(r.options, "--config-env="+key+"="+emptyVariable)
		default:
			r.partial = true
		}
	}
}

// EmptyTree returns the ID of the tree with no files, which git always knows.
func (r *Repo) EmptyTree() string { return r.id("tree", nil) }

// BlobID returns the ID that content would have as a blob.
func (r *Repo) BlobID(content []byte) string { return r.id("blob", content) }

func (r *Repo) id(kind string, content []byte) string {
	h := r.newHash()
	fmt.Fprintf(h, "%s %d\x00", kind, len(content))
	h.Write(content)
	return hex.EncodeToString(h.Sum(nil))
}

// records splits output whose every record ends in NUL.
func records(output string) []string {
	all := strings.Split(output, "\x00")
	return all[:len(all)-1]
}
