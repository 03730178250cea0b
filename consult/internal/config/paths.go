package config

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// ancestors lists the absolute path and the directories above it, nearest first.
func ancestors(path string) []string {
	list := []string{path}
	for parent := filepath.Dir(path); parent != path; path, parent = parent, filepath.Dir(parent) {
		list = append(list, parent)
	}
	return list
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// resolve follows symbolic links where the path exists.
func resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// fold spells a path so that two names of one file compare equal, also on the
// systems whose disks ignore case.
func fold(path string) string {
	if runtime.GOOS == "windows" || runtime.GOOS == "darwin" {
		path = strings.ToLower(path)
	}
	return filepath.ToSlash(path)
}

// within reports whether the clean path is dir or lies below it.
func within(dir, path string) bool {
	rest, ok := strings.CutPrefix(fold(path), strings.TrimSuffix(fold(dir), "/"))
	return ok && (rest == "" || rest[0] == '/')
}
