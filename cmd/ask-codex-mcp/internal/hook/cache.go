package hook

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/saved"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// maxAge is how long a worktree's last review is kept after the hook last ran there.
const maxAge = 7 * 24 * time.Hour

// lastReview is the file that holds a worktree's last review. A review quotes code, so only the user may read it.
type lastReview struct {
	path string
	// err says why there is no path.
	err error
}

// lastReviewOf returns the file of the worktree at top, after clearing out the old files of all worktrees.
func lastReviewOf(top string) lastReview {
	cache, err := os.UserCacheDir()
	if err != nil {
		return lastReview{err: err}
	}
	dir := filepath.Join(cache, "ask-codex-mcp", "reviews")
	entries, _ := os.ReadDir(dir) // It is made when there is something to keep.
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > maxAge {
			_ = os.Remove(filepath.Join(dir, entry.Name())) // The next run tries again.
		}
	}
	return lastReview{path: filepath.Join(dir, fmt.Sprintf("%x.json", sha256.Sum256([]byte(top))))}
}

// load returns the review, or nil if there is none that can be read.
func (l lastReview) load() *schema.ReviewResponse {
	review, _ := saved.Read(l.path)
	return review
}

func (l lastReview) forget() { _ = os.Remove(l.path) }

// keep replaces the review in one step, so that a hook which runs at the same time never reads half of it.
func (l lastReview) keep(review schema.ReviewResponse) error {
	if l.err != nil {
		return l.err
	}
	dir := filepath.Dir(l.path)
	if err := cmp.Or(os.MkdirAll(dir, 0o700), os.Chmod(dir, 0o700)); err != nil {
		return err
	}
	file, err := os.CreateTemp(dir, "*.tmp") // Its mode is 0600.
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(json.NewEncoder(file).Encode(review), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), l.path)
}
