// Package gitname recognises the paths that lead into git's own directory.
package gitname

import (
	"strings"
	"unicode"
)

// InsideGit reports whether a part of path means .git on some file system. Some
// ignore case. NTFS has short names and streams, and drops trailing dots and
// spaces. HFS+ ignores invisible characters.
func InsideGit(path string) bool {
	path = strings.Map(func(r rune) rune {
		switch {
		case r == '\\':
			return '/'
		case r > unicode.MaxASCII && unicode.Is(unicode.Cf, r):
			return -1
		}
		return unicode.ToLower(r)
	}, path)
	for part := range strings.SplitSeq(path, "/") {
		part, _, _ = strings.Cut(part, ":")
		if part = strings.TrimRight(part, ". "); part == ".git" || part == "git~1" {
			return true
		}
	}
	return false
}
