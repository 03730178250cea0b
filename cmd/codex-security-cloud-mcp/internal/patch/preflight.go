package patch

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// checkIdle refuses a repository in the middle of an operation, which a new
// commit would conclude or derail.
func checkIdle(ctx context.Context, g git, gitDir string) error {
	for _, op := range []struct {
		marker, name string
		// isRef marks what some ref backends do not keep as a file.
		isRef bool
	}{
		{"rebase-apply/applying", "git am", false},
		{"rebase-apply", "rebase", false},
		{"rebase-merge", "rebase", false},
		{"MERGE_HEAD", "merge", false},
		{"CHERRY_PICK_HEAD", "cherry-pick", true},
		{"REVERT_HEAD", "revert", true},
		{"sequencer", "cherry-pick or revert", false},
		{"BISECT_LOG", "bisect", false},
	} {
		var err error
		if op.isRef {
			_, err = g.resolve(ctx, op.marker)
		} else {
			_, err = os.Lstat(filepath.Join(gitDir, op.marker))
		}
		if err == nil {
			return fmt.Errorf("a %s is in progress; finish or abort it first", op.name)
		}
	}
	return nil
}

func checkNothingStaged(ctx context.Context, g git) error {
	staged, err := g.staged(ctx)
	if len(staged) > 0 {
		return fmt.Errorf("there are staged changes in %s; commit, stash or unstage them first", firstFew(staged))
	}
	return err
}

// tracked is what the index says about a path.
type tracked struct {
	submodule bool
	// unwatched means that git does not look at the file, so cannot see changes.
	unwatched bool
}

// readTracked returns the index's entries for the paths in s.
func readTracked(ctx context.Context, g git, s snapshot) (map[string]tracked, error) {
	records, err := g.records(ctx, "", "ls-files", "--stage", "-v", "-z")
	entries := map[string]tracked{}
	for _, record := range records {
		// A record is "TAG MODE HASH STAGE\tPATH", where H tags an ordinary entry.
		about, name, _ := strings.Cut(record, "\t")
		if _, wanted := s[name]; wanted {
			entries[name] = tracked{
				submodule: strings.Contains(about, " 160000 "),
				unwatched: !strings.HasPrefix(about, "H "),
			}
		}
	}
	return entries, err
}

// checkUnmodified refuses unless all that the patch could overwrite is in HEAD.
func (a *attempt) checkUnmodified(ctx context.Context) error {
	index, err := readTracked(ctx, a.git, a.before)
	if err != nil {
		return err
	}
	var modified []string
	for _, name := range a.before.topDown() {
		onDisk, touched := a.before[name], a.touches(name)
		indexed, isTracked := index[name]
		switch {
		case indexed.submodule || onDisk.isDir() && a.holdsRepository(name):
			return fmt.Errorf("the patch reaches into %q, which is a submodule or another repository; "+
				"make that change by hand", name)
		case !touched && (isTracked || onDisk.exists && !onDisk.isDir()):
			return fmt.Errorf("the patch needs %q to be a directory, but it is a file or a symbolic link; "+
				"move it away, or make the change by hand", name)
		case !touched:
		case indexed.unwatched:
			return fmt.Errorf("%q is marked assume-unchanged or skip-worktree, which hides local changes; "+
				"clear the mark with git update-index, or add it to the sparse checkout", name)
		case isTracked:
			if _, isDirty := a.dirty[name]; isDirty {
				modified = append(modified, name)
			}
		case onDisk.exists:
			if err := a.checkOutOfTheWay(name, index); err != nil {
				return err
			}
		}
	}
	if len(modified) > 0 {
		return fmt.Errorf("the patch touches files with local changes: %s; "+
			"commit or stash them first", firstFew(modified))
	}
	return nil
}

func (a *attempt) holdsRepository(dir string) bool {
	_, err := a.root.Lstat(dir + "/.git")
	return err == nil
}

// checkOutOfTheWay accepts an untracked name only if it is a directory that the
// patch itself empties.
func (a *attempt) checkOutOfTheWay(name string, index map[string]tracked) error {
	inTheWay := func(name string) error {
		return fmt.Errorf("%q is in the patch's way, and is untracked, ignored or not a part of it; "+
			"move it away first", name)
	}
	if !a.before[name].isDir() {
		return inTheWay(name)
	}
	return fs.WalkDir(a.root.FS(), name, func(inside string, d fs.DirEntry, err error) error {
		_, known := a.before[inside]
		_, isTracked := index[inside]
		if err == nil && (!known || !d.IsDir() && !isTracked) {
			return inTheWay(inside)
		}
		return err
	})
}

func (a *attempt) touches(name string) bool {
	_, found := slices.BinarySearch(a.report.Touched, name)
	return found
}
