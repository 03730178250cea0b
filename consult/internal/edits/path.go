package edits

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/access"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/paths"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/snapshot"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// The longest path, and part of one, that every supported system can create.
const (
	maxPathBytes = 1023
	maxPartBytes = 255
)

var (
	errNoName   = errors.New("the path does not name a file; give a file's path, relative to the working directory")
	errLongName = fmt.Errorf("the path is longer than %d bytes, or a part of it than %d; use a shorter one",
		maxPathBytes, maxPartBytes)
	errOutside = errors.New("the file is outside the working directory, where git apply would skip it; " +
		"work from a directory that holds it")
)

// fileOf returns the name of an edit's file, relative to the directory. The a/ or b/
// with which git starts a path in a diff is dropped where the path can mean nothing else.
func (v verifier) fileOf(edit schema.Edit) (string, error) {
	name, err := v.clean(edit.File)
	side, rest, _ := strings.Cut(edit.File, "/")
	if err != nil || side != "a" && side != "b" || v.exists(name) {
		return name, err
	}
	bare, err := v.clean(rest)
	switch creates := edit.Action == schema.Create; {
	case err != nil:
	case edit.Action == schema.Replace && v.exists(bare):
		return bare, nil
	case v.exists(side):
	case v.exists(bare), creates && path.Dir(bare) != "." && v.exists(path.Dir(bare)):
		return bare, nil
	case creates && (side == "b" || path.Dir(bare) == "."):
		return "", fmt.Errorf("the path may mean %q, or a new directory %s; write ./%s for the second",
			bare, side, name)
	}
	return name, nil
}

// clean turns the model's path into a name that the policy allows and that git apply accepts.
func (v verifier) clean(spelling string) (string, error) {
	if spelling == "" || !isText(spelling) || os.IsPathSeparator(spelling[len(spelling)-1]) {
		return "", errNoName
	}
	if !filepath.IsAbs(spelling) {
		spelling = v.abs(spelling)
	}
	tooLong := func(part string) bool { return len(part) > maxPartBytes }
	if len(spelling) > len(v.Dir)+2*maxPathBytes {
		return "", errLongName
	}
	abs := v.files.Policy().Abs(spelling)
	name := paths.Rel(v.Dir, abs)
	switch {
	case !paths.Within(v.Dir, abs):
		return "", errOutside
	case name == ".":
		return "", errNoName
	case len(v.prefix+name) > maxPathBytes, slices.ContainsFunc(strings.Split(name, "/"), tooLong):
		return "", errLongName
	}
	if err := v.files.Policy().Check(abs); err != nil {
		return "", unusable(err)
	}
	return name, nil
}

func (v verifier) abs(name string) string { return filepath.Join(v.Dir, name) }

func (v verifier) exists(name string) bool {
	_, err := v.files.Lstat(v.abs(name))
	return err == nil
}

// unusable is the reason for a file that no edit can touch.
func unusable(cause error) error {
	if errors.Is(cause, access.ErrSecret) || errors.Is(cause, access.ErrFiltered) {
		return fmt.Errorf("the file %w; attach it by its name to allow an edit", cause)
	}
	return fmt.Errorf("the file %w; change it by other means", cause)
}

// inspect describes what is on the disk at name: nil if nothing is, but a file could be.
func (v verifier) inspect(name string) (info fs.FileInfo, err error) {
	for _, step := range slices.Backward(slices.Collect(paths.Ancestors(name))) {
		if step == "." {
			continue
		}
		switch info, err = v.files.Lstat(v.abs(step)); {
		case errors.Is(err, snapshot.ErrMissing):
			return nil, nil
		case err != nil:
			return nil, unusable(err)
		case info.Mode()&fs.ModeSymlink != 0:
			return nil, fmt.Errorf("%q exists as a symbolic link, which git apply does not follow; "+
				"use the path that it leads to", step)
		case step != name && !info.IsDir():
			return nil, fmt.Errorf("%q is a file, so nothing can be under it; use another path", step)
		}
	}
	return info, nil
}
