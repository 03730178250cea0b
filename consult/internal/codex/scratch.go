package codex

import (
	"os"
	"path/filepath"

	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// scratch holds the inputs that Codex takes only as files. These are the only
// files that the consultant writes. A path is empty where there is no such input.
type scratch struct{ dir, schema, instructions string }

func newScratch(t Turn) (s scratch, err error) {
	write := func(name string, data []byte) string {
		if len(data) == 0 || err != nil {
			return ""
		}
		if s.dir == "" {
			if s.dir, err = os.MkdirTemp(t.Config.Env.Get("TMPDIR"), "ask-codex-"); err != nil {
				return ""
			}
		}
		path, _ := filepath.Abs(filepath.Join(s.dir, name))
		err = os.WriteFile(path, data, 0o600)
		return path
	}
	s.schema = write("schema.json", t.Schema)
	s.instructions = write("instructions.md", []byte(t.BaseInstructions))
	if err != nil {
		s.remove()
		return s, schema.Failf(schema.CodexFailed, "cannot write a temporary file: %v. Set TMPDIR to a writable directory", err)
	}
	return s, nil
}

func (s scratch) remove() { _ = os.RemoveAll(s.dir) }
