package reader

import (
	"context"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/access"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/snapshot"
)

// status shows the state of the version that the tools show, as if that were all there is on the disk.
func (h *history) status(ctx context.Context) error {
	if h.reviewed != "" {
		h.line("## HEAD is " + h.reviewed + ", the commit under review")
		h.note("Nothing is uncommitted in this version.")
		return nil
	}
	status, err := h.repo.Status(ctx, h.scope)
	if err != nil {
		return err
	}
	h.line("## " + status.Branch)
	for _, file := range status.Files {
		path, untracked := h.abs(file.Path), file.Staged == '?'
		if h.files.Version() == snapshot.Index {
			if file.Unstaged = ' '; untracked || file.Staged == ' ' {
				continue
			}
		}
		if !h.allows(file.Path) || untracked && access.LooksSecret(path) && !h.files.Policy().Named(path) {
			continue
		}
		name := h.name(path)
		if strings.HasSuffix(file.Path, "/") {
			name += "/"
		}
		h.line(string([]byte{file.Staged, file.Unstaged, ' '}) + name)
	}
	if h.count == 1 && !h.full {
		h.note("No changes.")
	}
	return nil
}
