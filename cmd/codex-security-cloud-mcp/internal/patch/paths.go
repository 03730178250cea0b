package patch

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/gitname"
)

// touchedPaths lists, sorted, every path that the diff reads or writes. It asks
// git, since no other parser is sure to read the same names. Git lists only the
// new name of a rename, so the reversed patch supplies the old one.
func touchedPaths(ctx context.Context, g git, diff string) ([]string, error) {
	var paths []string
	for _, direction := range []string{"--no-reverse", "--reverse"} {
		records, err := g.apply(ctx, diff, "--numstat", "-z", direction)
		if err != nil {
			return nil, fmt.Errorf("the generated patch is not a diff that git can read (%w); "+
				"make the change by hand", err)
		}
		for _, record := range records {
			if fields := strings.SplitN(record, "\t", 3); len(fields) == 3 {
				paths = append(paths, fields[2])
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths), nil
}

// checkConfined refuses a patch that names anything but files of the working tree.
func checkConfined(diff string, paths []string) error {
	// Git reads /etc/passwd as etc/passwd, which is not what the patch says.
	headers := regexp.MustCompile(`(?m)^--- "?([^\t\r\n]*).*\n\+\+\+ "?([^\t\r\n]*).*\n@@ `)
	for _, header := range headers.FindAllStringSubmatch(diff, -1) {
		for _, name := range header[1:] {
			if path.IsAbs(name) && name != "/dev/null" {
				paths = append(slices.Clip(paths), name)
			}
		}
	}
	for _, name := range paths {
		if !fs.ValidPath(strings.ToValidUTF8(name, "_")) || name == "." || !filepath.IsLocal(name) {
			return fmt.Errorf("the patch names %q, which is outside the repository; do not apply it", name)
		}
		if gitname.InsideGit(name) {
			return fmt.Errorf("the patch names %q, which is inside .git; do not apply it", name)
		}
	}
	return nil
}

// parents lists the directories above a path, from the nearest one up.
func parents(name string) []string {
	var dirs []string
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		dirs = append(dirs, dir)
	}
	return dirs
}

// firstFew names the first few paths, for a message.
func firstFew(paths []string) string {
	const most = 10
	if len(paths) > most {
		return fmt.Sprintf("%q and %d more", paths[:most], len(paths)-most)
	}
	return fmt.Sprintf("%q", paths)
}
