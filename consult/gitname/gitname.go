// Package gitname recognises the paths that lead into git's own directory.
package gitname

import "strings"

// InsideGit reports whether a part of path means .git on some file system.
// NTFS has short names and streams, and drops trailing dots and spaces; HFS+
// ignores some invisible characters.
func InsideGit(path string) bool {
	path = strings.Map(func(r rune) rune {
		switch {
		case r == '\\':
			return '/'
		case 0x200c <= r && r <= 0x200f, 0x202a <= r && r <= 0x202e, 0x206a <= r && r <= 0x206f, r == 0xfeff:
			return -1
		}
		return r
	}, strings.ToLower(path))
	for part := range strings.SplitSeq(path, "/") {
		part, _, _ = strings.Cut(part, ":")
		if part = strings.TrimRight(part, ". "); part == ".git" || part == "git~1" {
			return true
		}
	}
	return false
}
