package attach

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/config"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/snapshot"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// maxDocBytes limits a file of instructions, of which only the start is sent.
const maxDocBytes = 16 << 20

// ProjectDocs returns the text of the project's AGENTS.md files, as Codex would choose them if it could read.
// The warnings say what was left out.
func ProjectDocs(ctx context.Context, files *snapshot.Snapshot, docs config.Docs) (_ string, warnings []schema.Text) {
	var text strings.Builder
	policy, room := files.Policy(), docs.MaxBytes
	for _, dir := range docs.Dirs {
		if docs.MaxBytes == 0 || policy.Root(dir) == "" {
			continue
		}
		for _, name := range docs.Names {
			path := filepath.Join(dir, name)
			file, err := files.Read(ctx, path, maxDocBytes)
			if errors.Is(err, snapshot.ErrMissing) || errors.Is(err, snapshot.ErrDirectory) {
				continue
			}
			body := policy.Mask(file.Text().Body)
			if err == nil && len(body) > room {
				body, err = strings.ToValidUTF8(body[:room], ""), errors.New("was cut at project_doc_max_bytes")
			} else if err != nil {
				body = ""
			}
			if err != nil {
				warnings = append(warnings,
					schema.Textf("Codex did not get all of the project's instructions: %q %v.", policy.Name(path), err))
			}
			if room -= len(body); body != "" {
				fmt.Fprintf(&text, "From %q:\n%s\n", policy.Name(path), body)
			}
			break
		}
	}
	return text.String(), warnings
}
