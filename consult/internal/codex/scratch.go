package codex

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/config"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// tempDir is a private directory for what Codex takes only as files. These are the only files that the
// consultant writes. After a write has failed, the others do nothing, and err says why.
type tempDir struct {
	path string
	err  error
}

func newTempDir(env config.Env) *tempDir {
	d := &tempDir{}
	if d.path, d.err = os.MkdirTemp(env.Get("TMPDIR"), "ask-codex-"); d.err == nil {
		d.path = env.Abs("", d.path)
	}
	return d
}

// write makes a file, with any directory above it, and returns its path.
func (d *tempDir) write(name string, data []byte) string {
	path := filepath.Join(d.path, name)
	if d.err == nil {
		d.err = os.MkdirAll(filepath.Dir(path), 0o700)
	}
	if d.err == nil {
		d.err = os.WriteFile(path, data, 0o600)
	}
	return path
}

// check returns the failure of any write so far.
func (d *tempDir) check() error {
	if d.err == nil {
		return nil
	}
	return schema.Failf(schema.CodexFailed, "cannot write a temporary file: %v", d.err).
		WithFix("Set TMPDIR to a writable directory")
}

func (d *tempDir) remove() { _ = os.RemoveAll(d.path) }

// scratch holds the paths of a turn's files. schema is empty if the turn has none.
type scratch struct {
	instructions, schema string
	images               []string
}

func writeScratch(dir *tempDir, t Turn) (s scratch, err error) {
	s.instructions = dir.write("instructions.md", []byte(t.Instructions))
	if t.Schema != nil {
		s.schema = dir.write("schema.json", t.Schema)
	}
	// Codex gets a copy of each image, so that it reads the very bytes which passed the policy.
	for i, image := range t.Images {
		s.images = append(s.images, dir.write(fmt.Sprint("image-", i+1, image.Extension), image.Data))
	}
	return s, dir.check()
}
