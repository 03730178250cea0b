package proc

import (
	"os"
	"path/filepath"
	"runtime"
)

// Find returns the first program in folders that has one of names, or "". It
// skips relative folders, which could lead into the repository under review.
func Find(folders []string, names ...string) string {
	for _, folder := range folders {
		if !filepath.IsAbs(folder) {
			continue
		}
		for _, name := range names {
			if path := filepath.Join(folder, name); IsProgram(path) {
				return path
			}
		}
	}
	return ""
}

// IsProgram reports whether path is a file that can be run.
func IsProgram(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && (runtime.GOOS == "windows" || info.Mode()&0o111 != 0)
}
