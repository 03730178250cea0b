package git

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/paths"
)

// Mode is the kind of a file, as git writes it.
type Mode string

// The modes. Absent is the zero value.
const (
	Absent     Mode = ""
	Regular    Mode = "100644"
	Executable Mode = "100755"
	Symlink    Mode = "120000"
	Submodule  Mode = "160000"
)

// Version is a file on one side of a change. The zero value is no file.
type Version struct {
	Path string
	Mode Mode
	// ID is empty for content that is only in the working tree.
	ID string
}

// Exists reports whether there is a file.
func (v Version) Exists() bool { return v.Mode != Absent }

// OnDisk reports whether the content must be read from the working tree.
func (v Version) OnDisk() bool { return v.Exists() && v.ID == "" }

func version(path, mode, id string) Version {
	if mode == "000000" {
		return Version{}
	}
	return Version{Path: path, Mode: Mode(mode), ID: id}
}

// Entry is a changed file.
type Entry struct {
	// Path is New's path or, failing that, Old's.
	Path      string
	Old, New  Version
	Untracked bool
	// Unmerged is whether the file has an unresolved conflict.
	Unmerged bool
}

// Paths returns the one or two paths that e touches.
func (e Entry) Paths() []string {
	if e.Old.Exists() && e.Old.Path != e.Path {
		return []string{e.Old.Path, e.Path}
	}
	return []string{e.Path}
}

// Between lists the changes from one commit or tree to another, both by ID.
func (r *Repo) Between(ctx context.Context, from, to string) ([]Entry, error) {
	return r.diff(ctx, "diff-tree", "-r", "--end-of-options", from, to)
}

// Staged lists the changes from a commit or tree, by ID, to the index. An
// unmerged entry has no New.
func (r *Repo) Staged(ctx context.Context, from string) ([]Entry, error) {
	// Unlike diff-index, diff does not expand a sparse index, which would touch objects.
	return r.diff(ctx, "diff", "--cached", "--no-ext-diff", "--no-relative", "--ita-invisible-in-index",
		"--end-of-options", from)
}

// diff asks for names and IDs alone, so no diff driver or setting applies.
func (r *Repo) diff(ctx context.Context, command string, args ...string) (_ []Entry, err error) {
	// Finding a file that was both renamed and edited takes its content, which a partial clone may lack.
	for _, renames := range []string{"--find-renames", "--find-renames=100%"} {
		var out string
		options := []string{command, "--raw", "-z", "--no-abbrev", renames, "-l1000", "--ignore-submodules=none"}
		if out, err = r.output(ctx, slices.Concat(options, args, []string{"--"})...); err == nil {
			return parseRaw(out)
		}
	}
	return nil, err
}

// Working lists the changes from a commit or tree, by ID, to the working tree,
// untracked files included. An edit that undoes a staged one is still listed.
// An untracked repository, and a submodule with edits inside, is listed as one submodule.
func (r *Repo) Working(ctx context.Context, from string) ([]Entry, error) {
	var staged, unstaged, submodules []Entry
	var group errgroup.Group
	group.Go(func() (err error) {
		staged, err = r.Staged(ctx, from)
		return err
	})
	group.Go(func() (err error) {
		submodules, err = r.editedSubmodules(ctx)
		return err
	})
	group.Go(func() error {
		// Unlike diff, status tells a touched file from a changed one without writing the index.
		out, err := r.output(ctx, slices.Concat(statusQuery, []string{"--porcelain=v2", "--untracked-files=all"})...)
		if err == nil {
			unstaged, err = parseStatus(out)
		}
		return err
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return compose(staged, append(submodules, unstaged...)), nil
}

// editedSubmodules looks into each submodule that is checked out. Git's own
// status would do so under the submodule's configuration, and run its filters.
func (r *Repo) editedSubmodules(ctx context.Context) (edited []Entry, _ error) {
	args := []string{"ls-files", "--stage", "-z"}
	if r.sparse {
		args = append(args, "--sparse")
	}
	out, err := r.output(ctx, args...)
	for _, record := range records(out) { // MODE ID STAGE, a tab, PATH
		if !strings.HasPrefix(record, string(Submodule)) {
			continue
		}
		_, path, _ := strings.Cut(record, "\t")
		dir := filepath.Join(r.Top, path)
		if top, _ := paths.RepositoryTop(dir); top == dir && paths.Resolve(dir) == dir && hasEdits(ctx, dir, r.env) {
			link := Version{Path: path, Mode: Submodule}
			edited = append(edited, Entry{Path: path, Old: link, New: link})
		}
	}
	return edited, err
}

// hasEdits reports whether the checkout at top differs from its HEAD, or may do so for all that git can tell.
func hasEdits(ctx context.Context, top string, env []string) bool {
	repo, err := Open(ctx, top, env)
	if err != nil || repo.Top != top {
		return true
	}
	defer repo.Close()
	entries, err := repo.Working(ctx, "HEAD")
	return err != nil || len(entries) > 0
}

// compose joins changes to the index with changes from it, in no set order.
func compose(staged, unstaged []Entry) []Entry {
	byPath := make(map[string]Entry, len(staged)+len(unstaged))
	for _, e := range staged {
		byPath[e.Path] = e
	}
	for _, e := range unstaged {
		if first, ok := byPath[e.Path]; ok {
			e.Old = first.Old
			delete(byPath, e.Path)
		}
		if !e.New.Exists() {
			if !e.Old.Exists() {
				continue
			}
			e.Path = e.Old.Path
		}
		byPath[e.Path] = e
	}
	return slices.Collect(maps.Values(byPath))
}

// parseRaw reads records ":MODE MODE ID ID STATUS", each followed by a path
// or, for a rename, two.
func parseRaw(output string) ([]Entry, error) {
	var entries []Entry
	for rest := records(output); len(rest) > 0; {
		header, ok := strings.CutPrefix(rest[0], ":")
		f := strings.Fields(header)
		if !ok || len(f) != 5 {
			return nil, malformed(rest[0])
		}
		last := 1
		if f[4][0] == 'R' {
			last = 2
		}
		if len(rest) <= last || rest[1] == "" || rest[last] == "" {
			return nil, malformed(rest[0])
		}
		entries = append(entries, Entry{
			Path:     rest[last],
			Old:      version(rest[1], f[0], f[2]),
			New:      version(rest[last], f[1], f[3]),
			Unmerged: f[4] == "U",
		})
		rest = rest[last+1:]
	}
	return entries, nil
}

// parseStatus reads the changes from the index to the working tree out of
// status's second porcelain format.
func parseStatus(output string) ([]Entry, error) {
	var entries []Entry
	for _, record := range records(output) {
		var e Entry
		switch kind, rest, _ := strings.Cut(record, " "); kind {
		case "#":
			continue
		case "?":
			path, repository := strings.CutSuffix(rest, "/")
			e = Entry{Path: path, New: Version{Path: path, Mode: Regular}, Untracked: true}
			if repository {
				e.New.Mode = Submodule
			}
		case "1": // XY SUB HEADMODE INDEXMODE MODE HEADID INDEXID PATH
			if f := strings.SplitN(rest, " ", 8); len(f) == 8 {
				if strings.HasSuffix(f[0], ".") {
					continue
				}
				e = Entry{Path: f[7], Old: version(f[7], f[3], f[6]), New: version(f[7], f[4], "")}
			}
		case "u": // XY SUB MODE1 MODE2 MODE3 MODE ID1 ID2 ID3 PATH
			if f := strings.SplitN(rest, " ", 10); len(f) == 10 {
				e = Entry{Path: f[9], New: version(f[9], f[5], ""), Unmerged: true}
			}
		}
		if e.Path == "" {
			return nil, malformed(record)
		}
		entries = append(entries, e)
	}
	return entries, nil
}
