package reader

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/snapshot"
)

func (h *history) blame(ctx context.Context) error {
	if len(h.Paths) != 1 || len(h.Revs) > 1 {
		return errors.New("blame takes one file in paths, and one revision at most. Choose lines with start and limit")
	}
	files, commit := h.files.At(h.files.Version()), h.reviewed
	if len(h.Revs) == 1 {
		resolved, err := h.resolve(ctx, h.Revs[0])
		if err != nil {
			return err
		}
		files, commit = h.files.At(snapshot.Version(resolved.ID)), resolved.ID
	}
	file, text, err := readText(ctx, files, h.Paths[0])
	if err != nil {
		return err
	}
	name, err := h.below(file.Path)
	if err != nil {
		return err
	}
	origins, err := h.repo.Blame(ctx, commit, name, file.Data)
	if err != nil {
		return err
	}
	defer h.counting(file.Path)()
	n := 0
	for line := range strings.Lines(text.Body) {
		n++
		// Git follows a file through its moves, and says nothing here of its time in a refused place.
		who := "???????? (Unknown"
		if o := origins[n]; strings.Trim(o.Commit, "0") == "" && o.Commit != "" {
			who = "00000000 (Not Committed Yet"
		} else if h.allows(o.Path) {
			who = fmt.Sprintf("%.8s (%s %s", o.Commit, o.Author, o.Time.Format(time.DateOnly))
		}
		if !h.line(fmt.Sprintf("%s %d) %s", who, n, strings.TrimSuffix(line, "\n"))) {
			break
		}
	}
	return nil
}
