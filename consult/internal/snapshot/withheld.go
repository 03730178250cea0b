package snapshot

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/paths"
)

// maxSecretBytes is the size of the largest file that is compared with what git records of it.
const maxSecretBytes = 1 << 20

// systemDirs hold what every command needs, and so can read.
var systemDirs = []string{"/bin", "/etc", "/lib", "/lib64", "/nix", "/sbin", "/usr", "/Library", "/private/etc"}

// Withheld lists what the policy refuses of all that a command could otherwise read on the disk: the roots, and the
// system's directories. Every path exists and is no link, and none lies inside another.
func (s *Snapshot) Withheld(ctx context.Context) ([]string, error) {
	var withheld []string
	disk := s.At(Disk)
	for _, root := range s.policy.Roots() {
		err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			// A link leads only to what is listed by itself, or is out of reach.
			if ctx.Err() != nil || entry == nil || entry.Type() == fs.ModeSymlink {
				return context.Cause(ctx)
			}
			// A directory that cannot be listed may hold a secret that can be opened.
			if err != nil || s.policy.Check(path) != nil || !entry.IsDir() && disk.withholds(ctx, path, entry) {
				if withheld = append(withheld, path); entry.IsDir() {
					return fs.SkipDir
				}
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	for _, path := range s.policy.DeniedBelow(systemDirs) {
		holdsRoot := slices.ContainsFunc(s.policy.Roots(), func(root string) bool { return paths.Within(path, root) })
		if info, err := os.Lstat(path); err == nil && info.Mode().Type() != fs.ModeSymlink && !holdsRoot {
			withheld = append(withheld, path)
		}
	}
	listed := map[string]bool{}
	for _, path := range withheld {
		listed[path] = true
	}
	slices.Sort(withheld)
	return slices.DeleteFunc(slices.Compact(withheld), func(path string) bool {
		return slices.ContainsFunc(slices.Collect(paths.Ancestors(path))[1:],
			func(dir string) bool { return listed[dir] })
	}), nil
}

// withholds reports whether a working file is refused, or is no regular file, such as a socket.
// It reads the content only if that can make a difference.
func (s *Snapshot) withholds(ctx context.Context, path string, entry fs.DirEntry) bool {
	if entry.Type().IsRegular() && s.suspect(ctx, path) == nil {
		return false
	}
	_, err := s.Read(ctx, path, maxSecretBytes)
	return err != nil && !errors.Is(err, ErrMissing)
}
