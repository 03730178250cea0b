// Package paths compares and walks file paths, and reads the small files that configure git and Codex.
package paths

import (
	"iter"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Ancestors yields a clean path and then each directory above it. An absolute
// path ends with its root. A relative one, which must be spelt with slashes as
// git does, ends with ".".
func Ancestors(name string) iter.Seq[string] {
	parent := path.Dir
	if filepath.IsAbs(name) {
		parent = filepath.Dir
	}
	return func(yield func(string) bool) {
		for name := name; yield(name) && name != parent(name); {
			name = parent(name)
		}
	}
}

// Resolve follows the symbolic links in as much of a clean, absolute path as exists.
func Resolve(name string) string {
	for dir := range Ancestors(name) {
		// One system call tells whether the path exists, where following its links takes one for each part.
		if _, err := os.Stat(dir); err != nil {
			continue
		}
		if resolved, err := filepath.EvalSymlinks(dir); err == nil {
			return filepath.Join(resolved, strings.TrimPrefix(name, dir))
		}
	}
	return name
}

// Fold spells a path with slashes, and so that two names of one file compare
// equal on the systems whose disks ignore case and the form of an accent.
func Fold(name string) string {
	if runtime.GOOS == "windows" || runtime.GOOS == "darwin" {
		name = strings.ToLower(norm.NFC.String(name))
	}
	return filepath.ToSlash(name)
}

// Within reports whether the clean path name is dir or lies below it.
func Within(dir, name string) bool {
	rest, ok := strings.CutPrefix(Fold(name), strings.TrimSuffix(Fold(dir), "/"))
	return ok && (rest == "" || rest[0] == '/')
}

// Rel returns name relative to dir, with slashes, or name itself if they are on different volumes.
func Rel(dir, name string) string {
	if rel, err := filepath.Rel(dir, name); err == nil {
		name = rel
	}
	return filepath.ToSlash(name)
}
