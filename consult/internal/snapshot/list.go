package snapshot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/access"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/git"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/paths"
)

// maxListed limits the files of one listing or search.
const maxListed = 1_000_000

// Reasons for which a listing leaves a path out, besides those of [Snapshot.Read]. They are worded to follow a name.
var (
	ErrIgnored   = errors.New("is ignored by git")
	ErrSubmodule = errors.New("is a submodule that is not checked out at this version")
)

var errTooMany = fmt.Errorf("there are more than %d files; name a smaller directory", maxListed)

// Selection chooses files.
type Selection struct {
	// Paths are files and directories. With none, it is the policy's directory. What git ignores is skipped, unless
	// it is named here or lies in an ignored directory that is. A link is followed only if it is named here.
	Paths []string
	// Keep, if set, chooses among the files in a directory, by their absolute paths.
	Keep func(path string) bool
}

// Entry is a file or a symbolic link.
type Entry struct {
	// Path is absolute. Below a link that was named, it starts with the link's target.
	Path string
	Link bool

	from source
	id   string // of the blob, unless from is the disk
}

// Omission is a path that was left out.
type Omission struct {
	// Path is absolute. Dir means that it is a directory, in which nothing was looked at or offered to Keep.
	Path string
	Dir  bool
	// Named means that it is one of the selection's own paths.
	Named bool
	// Reason is [ErrIgnored], [ErrSubmodule], or what [Snapshot.Read] would return, such as a refusal.
	Reason error
}

// Listing is the files that a selection chooses. Those of each path are in git's order, and none occurs twice.
type Listing struct {
	Files []Entry
	// LeftOut never holds a .git that was not named.
	LeftOut []Omission
}

// List returns the files that a selection chooses and the policy allows, in submodules too. A file behind a git
// filter is listed, although [Snapshot.Read] may refuse it. A path that is missing or refused is no error, but is
// left out.
func (s *Snapshot) List(ctx context.Context, selection Selection) (Listing, error) {
	l, err := s.list(ctx, selection, nil)
	l.Files = slices.DeleteFunc(l.Files, func(e Entry) bool {
		if e.from.version != Disk || !access.LooksSecret(e.Path) {
			return false
		}
		_, err := s.At(Disk).Read(ctx, e.Path, maxSearchedBytes)
		if access.Refused(err) {
			l.LeftOut = append(l.LeftOut, Omission{Path: e.Path, Named: l.named[e.Path], Reason: err})
		}
		return access.Refused(err)
	})
	return l.Listing, cmp.Or(err, context.Cause(ctx))
}

// lister gathers a listing. It goes by names alone, so a file on the disk has yet to pass [Snapshot.admit].
type lister struct {
	*Snapshot
	Listing
	keep func(path string) bool
	// named holds the selection's paths, with links resolved.
	named map[string]bool
	// literals, if there are any, let it drop the files of a commit that hold none of them.
	literals []string
}

func (s *Snapshot) list(ctx context.Context, selection Selection, literals []string) (*lister, error) {
	l := &lister{Snapshot: s, keep: selection.Keep, named: map[string]bool{}, literals: literals}
	if len(selection.Paths) == 0 {
		selection.Paths = []string{"."}
	}
	for _, path := range selection.Paths {
		if err := l.addNamed(ctx, s.policy.Abs(path)); err != nil {
			return l, err
		}
	}
	if len(selection.Paths) > 1 {
		seen := make(map[string]bool, len(l.Files))
		again := func(path string) bool {
			defer func() { seen[path] = true }()
			return seen[path]
		}
		l.Files = slices.DeleteFunc(l.Files, func(e Entry) bool { return again(e.Path) })
		l.LeftOut = slices.DeleteFunc(l.LeftOut, func(o Omission) bool {
			return l.named[o.Path] && !o.Named || again(o.Path)
		})
	}
	return l, nil
}

func (l *lister) addNamed(ctx context.Context, path string) error {
	l.named[path] = true
	if err := l.policy.Check(path); err != nil {
		l.omit(path, false, err)
		return nil
	}
	path, from, err := l.follow(ctx, path)
	if l.named[path] = true; err != nil {
		return err
	} else if from.version != Disk {
		return l.addStored(ctx, from, path)
	}
	target, err := l.resolve(path)
	var info fs.FileInfo
	if err == nil {
		info, err = l.Lstat(target)
	}
	if err != nil {
		l.omit(path, false, err)
		return nil
	}
	if l.named[target] = true; !info.IsDir() {
		l.addWorking(target, info.Mode())
		return nil
	}
	rules, err := l.ignoresAt(ctx, target)
	if err != nil {
		return err
	}
	return l.walk(ctx, target, rules)
}

// wanted reports whether the selection takes a file.
func (l *lister) wanted(path string) bool { return l.keep == nil || l.named[path] || l.keep(path) }

func (l *lister) omit(path string, dir bool, reason error) {
	if l.named[path] || !errors.Is(reason, access.ErrGitDir) && (dir || l.wanted(path)) {
		l.LeftOut = append(l.LeftOut, Omission{Path: path, Dir: dir, Named: l.named[path], Reason: reason})
	}
}

// addStored adds what the index or a commit has at or below a path.
func (l *lister) addStored(ctx context.Context, from source, path string) error {
	files, err := from.files(ctx, path)
	if err == nil && len(files) == 0 && path != from.checkout.top {
		l.omit(path, false, ErrMissing)
	}
	for _, file := range l.candidates(ctx, from, path, files) {
		path := from.abs(file.Path)
		switch refusal := l.policy.Check(path); {
		case refusal != nil:
			l.omit(path, file.Mode == git.Submodule, refusal)
		case file.Mode == git.Submodule:
			if !l.isCheckout(path) || l.addStored(ctx, source{l.checkoutOf(path), Version(file.ID)}, path) != nil {
				l.omit(path, true, ErrSubmodule)
			}
		case l.wanted(path):
			l.Files = append(l.Files, Entry{Path: path, Link: file.Mode == git.Symlink, from: from, id: file.ID})
		}
	}
	if len(l.Files) > maxListed {
		return errTooMany
	}
	return cmp.Or(err, context.Cause(ctx))
}

// addWorking adds what is on the disk at a path that the policy allows, and is no directory.
func (l *lister) addWorking(path string, mode fs.FileMode) {
	var refusal error
	if mode&fs.ModeSymlink != 0 {
		if _, err := l.resolve(path); access.Refused(err) {
			refusal = err
		}
	} else if !mode.IsRegular() {
		refusal = ErrNotRegular
	}
	if refusal != nil {
		l.omit(path, false, refusal)
	} else if l.wanted(path) {
		l.Files = append(l.Files, Entry{Path: path, Link: !mode.IsRegular()})
	}
}

// ignores says what git ignores in one checkout. The zero value ignores nothing.
type ignores struct {
	top  string
	kept map[string]bool
}

func (i ignores) skips(path string) bool {
	return i.kept != nil && !i.kept[paths.Fold(strings.TrimLeft(path[len(i.top):], string(filepath.Separator)))]
}

// ignoresAt returns what git ignores below a directory. If that is the directory itself, nothing in it is skipped.
func (l *lister) ignoresAt(ctx context.Context, dir string) (ignores, error) {
	c := l.checkoutOf(dir)
	if c == nil {
		return ignores{}, nil
	}
	kept, err := c.notIgnored(ctx, dir)
	if len(kept) == 0 && dir != c.top {
		kept = nil
	}
	return ignores{c.top, kept}, err
}

// walk adds the files below the directory at an absolute path.
func (l *lister) walk(ctx context.Context, path string, rules ignores) error {
	if len(l.Files)+len(l.LeftOut) > maxListed {
		return errTooMany
	} else if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	entries, err := readDir(path)
	if err != nil {
		l.omit(path, true, unreadable(err))
		return nil
	}
	if path != rules.top && slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == ".git" }) &&
		l.isCheckout(path) {
		if rules, err = l.ignoresAt(ctx, path); err != nil {
			return err
		}
	}
	dir := strings.TrimSuffix(path, string(filepath.Separator)) + string(filepath.Separator)
	for _, entry := range entries {
		path := dir + entry.Name()
		if refusal := l.policy.Check(path); refusal != nil {
			l.omit(path, entry.IsDir(), refusal)
		} else if rules.skips(path) {
			l.omitIgnored(path, entry.IsDir())
		} else if !entry.IsDir() {
			l.addWorking(path, entry.Type())
		} else if err := l.walk(ctx, path, rules); err != nil {
			return err
		}
	}
	return nil
}

// omitIgnored passes over an empty directory, which git does not list either.
func (l *lister) omitIgnored(path string, dir bool) {
	if dir {
		if entries, _ := readDir(path); len(entries) == 0 {
			return
		}
	}
	if !l.named[path] {
		l.omit(path, dir, ErrIgnored)
	}
}

// readDir returns a directory's entries in git's order, in which a directory's name ends with a slash. It does not
// go through an [os.Root], which would look up each entry on its own; no file's content is read here.
func readDir(path string) ([]fs.DirEntry, error) {
	entries, err := os.ReadDir(path)
	key := func(e fs.DirEntry) string {
		if e.IsDir() {
			return e.Name() + "/"
		}
		return e.Name()
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(key(a), key(b)) })
	return entries, err
}
