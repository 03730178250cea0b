package patch

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
)

// entry is what stands at a path. The zero value is nothing.
type entry struct {
	exists bool
	mode   fs.FileMode
	// content is a file's bytes or a link's target.
	content string
}

func (e entry) isDir() bool { return e.mode.IsDir() }

// snapshot holds some paths and every directory above them, exactly as they are
// on disk. Git could not bring that back: it converts line endings, and knows
// only one permission bit.
type snapshot map[string]entry

// takeSnapshot follows no link: what lies beyond one counts as absent.
func takeSnapshot(root *os.Root, paths []string) (snapshot, error) {
	s := snapshot{}
	for _, name := range paths {
		for _, each := range append(parents(name), name) {
			s[each] = entry{}
		}
	}
	for _, name := range s.topDown() {
		if dir := path.Dir(name); dir != "." && !s[dir].isDir() {
			continue
		}
		found, err := readEntry(root, name)
		if err != nil {
			return nil, err
		}
		s[name] = found
	}
	return s, nil
}

// topDown lists each directory before what it holds.
func (s snapshot) topDown() []string { return slices.Sorted(maps.Keys(s)) }

func readEntry(root *os.Root, name string) (entry, error) {
	info, err := root.Lstat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return entry{}, nil
	} else if err != nil {
		return entry{}, err
	}
	e := entry{exists: true, mode: info.Mode()}
	switch e.mode.Type() {
	case 0:
		var data []byte
		data, err = root.ReadFile(name)
		e.content = string(data)
	case fs.ModeSymlink:
		e.content, err = root.Readlink(name)
	}
	return e, err
}

// restore turns the paths from their state in now back to their state in s. It
// goes on after an error, and removes a directory only if it is empty.
func (s snapshot) restore(root *os.Root, now snapshot) error {
	changed := slices.DeleteFunc(s.topDown(), func(name string) bool { return s[name] == now[name] })
	var errs []error
	for _, name := range slices.Backward(changed) {
		if !now[name].exists || now[name].isDir() && s[name].isDir() {
			continue
		}
		// A new directory in which someone else has put a file is theirs to keep.
		if err := root.Remove(name); err != nil && !now[name].isDir() {
			errs = append(errs, err)
		}
	}
	for _, name := range changed {
		if err := writeEntry(root, name, s[name]); err != nil {
			errs = append(errs, fmt.Errorf("restoring %q: %w", name, err))
		}
	}
	return errors.Join(errs...)
}

func writeEntry(root *os.Root, name string, e entry) (err error) {
	switch {
	case !e.exists:
		return nil
	case e.mode.Type() == fs.ModeSymlink:
		return root.Symlink(e.content, name)
	case e.isDir():
		err = root.MkdirAll(name, e.mode.Perm())
	default:
		err = root.WriteFile(name, []byte(e.content), e.mode.Perm())
	}
	if err != nil {
		return err
	}
	return root.Chmod(name, e.mode) // creation is subject to the umask
}
