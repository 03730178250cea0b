package consulttest

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"testing"

	"github.com/alecthomas/assert/v2"
)

// Snapshot maps every path under dir, .git included, to a digest of its mode,
// time of modification and content. Two equal snapshots show that nothing was
// written in between.
func Snapshot(t testing.TB, dir string) map[string]string {
	t.Helper()
	files := os.DirFS(dir)
	digests := map[string]string{}
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		var content []byte
		switch info.Mode().Type() {
		case 0:
			content, err = fs.ReadFile(files, name)
		case fs.ModeSymlink:
			var target string
			target, err = fs.ReadLink(files, name)
			content = []byte(target)
		}
		digests[name] = fmt.Sprintf("%v %d %x", info.Mode(), info.ModTime().UnixNano(), sha256.Sum256(content))
		return err
	})
	assert.NoError(t, err)
	return digests
}
