package git

import (
	"bufio"
	"context"
	"slices"
	"strings"
)

// Index stands for the index where a revision is wanted.
const Index = ":0"

// directory is the mode of an entry of a sparse index that stands for a whole tree.
const directory Mode = "040000"

// File is a file, a symbolic link or a submodule in a commit or the index.
type File struct {
	Path string
	Mode Mode
	ID   string
}

// Files lists what a commit or [Index] has at or below a path, in git's order. The path "." is the top.
func (r *Repo) Files(ctx context.Context, revision, path string) ([]File, error) {
	out, err := r.listFiles(ctx, revision, path)
	if err != nil {
		return nil, err
	}
	listed := records(out)
	files := make([]File, 0, len(listed))
	for _, record := range listed {
		// A record is "MODE TYPE ID\tPATH" in a tree, and "MODE ID STAGE\tPATH" in the index.
		header, name, _ := strings.Cut(record, "\t")
		mode, rest, _ := strings.Cut(header, " ")
		second, third, ok := strings.Cut(rest, " ")
		switch {
		case !ok || name == "":
			return nil, malformed(record)
		case revision != Index:
			files = append(files, File{Path: name, Mode: Mode(mode), ID: third})
		case Mode(mode) == directory && (within(path, name) || within(name[:len(name)-1], path)):
			inner, err := r.Files(ctx, second, ".")
			if err != nil {
				return nil, err
			}
			for _, file := range inner {
				files = append(files, File{Path: name + file.Path, Mode: file.Mode, ID: file.ID})
			}
		case third == "0": // the other stages are the sides of a conflict
			files = append(files, File{Path: name, Mode: Mode(mode), ID: second})
		}
	}
	return slices.DeleteFunc(files, func(file File) bool { return !within(path, file.Path) }), nil
}

func (r *Repo) listFiles(ctx context.Context, revision, path string) (string, error) {
	switch {
	case revision != Index:
		return r.output(ctx, "ls-tree", "-r", "-z", "--end-of-options", revision, path)
	case !r.sparse:
		return r.output(ctx, "ls-files", "--stage", "-z", "--", path)
	}
	// A path could make git expand a sparse index. So all of it is listed, once, since every look-up needs it.
	if listed := r.sparseIndex.Load(); listed != nil {
		return *listed, nil
	}
	listed, err := r.output(ctx, "ls-files", "--stage", "-z", "--sparse")
	if err == nil {
		r.sparseIndex.Store(&listed)
	}
	return listed, err
}

func within(dir, path string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	return dir == "." || ok && (rest == "" || rest[0] == '/')
}

// NotIgnored lists the paths at or below a path that are tracked, or are on the disk and not ignored. A submodule
// or a nested repository is listed, but not what is in it.
func (r *Repo) NotIgnored(ctx context.Context, path string) ([]string, error) {
	args := []string{"ls-files", "-z", "--cached", "--others", "--exclude-standard"}
	if r.sparse {
		args = append(args, "--sparse")
	}
	out, err := r.output(ctx, append(args, "--", path)...)
	return records(out), err
}

// Holding lists the first files of a commit, at or below a path, whose bytes hold one of some texts. It ignores the
// case of ASCII letters, and stops after limit files.
func (r *Repo) Holding(ctx context.Context, commit, path string, texts []string, limit int) ([]string, error) {
	args := []string{
		"grep", "-z", "--files-with-matches", "--text", "--fixed-strings", "--ignore-case",
		"--no-color", "--no-textconv", "--no-recurse-submodules",
	}
	for _, text := range texts {
		args = append(args, "-e", text)
	}
	var names []string
	err := r.stream(ctx, nil, func(out *bufio.Reader) error {
		for len(names) < limit {
			record, err := out.ReadString(0)
			if err != nil {
				return nil // git's exit tells whether that was all
			}
			names = append(names, strings.TrimPrefix(record[:len(record)-1], commit+":"))
		}
		return errEnough
	}, append(args, commit, "--", path)...)
	if foundNothing(err) {
		err = nil
	}
	return names, err
}

// IgnoredBy returns the path of the list that makes git ignore a file, or "" if none does.
func (r *Repo) IgnoredBy(ctx context.Context, path string) (source string, err error) {
	// This command refuses to take paths literally. The "./" keeps one from starting with magic.
	git := r.runner
	git.env = append(slices.Clip(git.env), "GIT_LITERAL_PATHSPECS=0")
	var out strings.Builder
	err = git.run(ctx, strings.NewReader("./"+path+"\x00"), &out, "check-ignore", "--verbose", "-z", "--stdin")
	if fields := records(out.String()); len(fields) == 4 && !strings.HasPrefix(fields[2], "!") {
		return fields[0], nil
	} else if foundNothing(err) {
		err = nil
	}
	return "", err
}

// Holds reports, for each path, whether a commit or tree, given by ID, has a
// file or directory there.
func (r *Repo) Holds(ctx context.Context, tree string, names []string) (map[string]bool, error) {
	query := []string{"ls-tree", "-z", "-t", "--name-only", "--end-of-options", tree}
	out, err := r.output(ctx, append(query, names...)...)
	held := map[string]bool{}
	for _, path := range records(out) {
		held[path] = true
	}
	return held, err
}
