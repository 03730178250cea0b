package attach

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/config"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/tree"
)

// ProjectDocs returns the text of the project's AGENTS.md files, less those for
// whose absolute path skip is true, and says why any other was left out.
//
// Codex is kept from loading them itself, because it follows a link anywhere,
// even to its own environment.
func ProjectDocs(cfg *config.Config, skip func(path string) bool) (string, error) {
	docs := cfg.ProjectDocs()
	if len(docs.Files) == 0 {
		return "", nil
	}
	root, err := tree.Open(docs.Root, cfg.Denied())
	if err != nil {
		return "", err
	}
	defer root.Close()
	var text strings.Builder
	var problems []error
	for _, path := range docs.Files {
		if target, _ := filepath.EvalSymlinks(path); skip(path) || skip(target) {
			continue
		}
		data, err := readDoc(root, path)
		if err != nil {
			problems = append(problems, fmt.Errorf("%q %w", path, err))
			continue
		}
		data = data[:min(len(data), docs.MaxBytes)]
		docs.MaxBytes -= len(data)
		fmt.Fprintf(&text, "From %q:\n%s\n", path, strings.ToValidUTF8(strings.TrimPrefix(string(data), "\uFEFF"), "\uFFFD"))
	}
	return text.String(), errors.Join(problems...)
}

func readDoc(root *tree.Tree, path string) ([]byte, error) {
	name, err := root.Rel(path)
	if err != nil {
		return nil, err
	}
	// A link to CLAUDE.md is usual. One to .env or .git/config is a trap.
	if info, err := root.Lstat(name); err == nil && info.Mode().Type() == fs.ModeSymlink {
		if target, _ := filepath.EvalSymlinks(path); !strings.EqualFold(filepath.Ext(target), ".md") {
			return nil, errors.New("is a link to something other than a Markdown file")
		}
	}
	return root.Read(name, MaxFileBytes)
}
