// Package access decides what of a user's files may reach the model. One
// [Policy] is fixed at the start of a call, and holds for attached files, the
// reading tools, edits and reviews alike.
package access

import (
	"errors"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/gitname"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/paths"
)

// The reasons for a refusal, worded to follow a file's name.
var (
	ErrOutside   = errors.New("is outside the project")
	ErrGitDir    = errors.New("is inside .git, which is never read")
	ErrCodexHome = errors.New("is in Codex's home, which is never read")
	ErrDenied    = errors.New("is denied by a Codex permission profile")
	ErrSecret    = errors.New("looks like a secret, and is neither staged nor committed")
	ErrFiltered  = errors.New("is behind a git filter, which may have decrypted it")
)

// Refused reports whether err is one of the policy's refusals.
func Refused(err error) bool {
	refusals := []error{ErrOutside, ErrGitDir, ErrCodexHome, ErrDenied, ErrSecret, ErrFiltered}
	return slices.ContainsFunc(refusals, func(refusal error) bool { return errors.Is(err, refusal) })
}

// Spec is what a [Policy] is made from. Its paths are absolute.
type Spec struct {
	// Dir is where relative paths start.
	Dir string
	// Roots are the directories that may be read, the project's first. With none, nothing may be.
	Roots []string
	// CodexHome is never read, apart from the checkouts that Codex keeps in it.
	CodexHome string
	// Profiles each deny something. A path must pass them all.
	Profiles []Profile
	// Named are the files that the caller attached. They may be read although they look like secrets.
	Named []string
	// Keys are masked wherever they occur.
	Keys Keys
}

// Policy says which paths may be read. It never changes, and is safe for concurrent use.
type Policy struct {
	spec Spec // with links resolved
	// gitDirs are the roots' git directories, which need not be named .git.
	gitDirs []string
	// masked is a record and no rule. It is shared with the policies that are made from this one.
	masked *atomic.Bool
}

// New fixes a policy. It follows the links in spec's paths now, and never again.
func New(spec Spec) *Policy {
	resolved := func(names []string) (all []string) {
		for _, name := range names {
			all = append(all, paths.Resolve(name))
		}
		return all
	}
	p := &Policy{spec: spec, masked: new(atomic.Bool)}
	p.spec.Dir, p.spec.Roots, p.spec.Named = paths.Resolve(spec.Dir), resolved(spec.Roots), resolved(spec.Named)
	if spec.CodexHome != "" {
		p.spec.CodexHome = paths.Resolve(spec.CodexHome)
	}
	for _, root := range p.spec.Roots {
		if top, found := paths.RepositoryTop(root); found {
			p.gitDirs = append(p.gitDirs, paths.GitDir(top), paths.CommonGitDir(top))
		}
	}
	return p
}

// Naming returns a policy like p, in which the caller has also named these files.
func (p *Policy) Naming(files ...string) *Policy {
	named := *p
	named.spec.Named = slices.Clone(p.spec.Named)
	for _, file := range files {
		named.spec.Named = append(named.spec.Named, paths.Resolve(p.Abs(file)))
	}
	return &named
}

// Dir returns the directory where relative paths start, with links resolved.
func (p *Policy) Dir() string { return p.spec.Dir }

// Roots returns the directories that may be read, with links resolved and the project's first.
func (p *Policy) Roots() []string { return slices.Clone(p.spec.Roots) }

// Keys returns the keys that are masked.
func (p *Policy) Keys() Keys { return p.spec.Keys }

// Abs returns the clean, absolute form of a path that is absolute or relative
// to [Policy.Dir]. A path that reaches a root through a link is spelt from that root.
func (p *Policy) Abs(path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(p.spec.Dir, path)
	}
	path = filepath.Clean(path)
	if p.Root(path) != "" {
		return path
	}
	// The outermost link is enough. Those inside a root are part of the project.
	for _, dir := range slices.Backward(slices.Collect(paths.Ancestors(path))) {
		resolved, err := filepath.EvalSymlinks(dir)
		if err != nil {
			break
		} else if p.Root(resolved) != "" {
			return filepath.Join(resolved, path[len(dir):])
		}
	}
	return path
}

// Name returns how an absolute path is shown: relative to [Policy.Dir] if it is
// in the project, else whole. Either way it has slashes, and [Policy.Abs] takes it back.
func (p *Policy) Name(path string) string {
	if len(p.spec.Roots) > 0 && paths.Within(p.spec.Roots[0], path) {
		return paths.Rel(p.spec.Dir, path)
	}
	return filepath.ToSlash(path)
}

// Root returns the first root that holds an absolute path, or "".
func (p *Policy) Root(path string) string {
	for _, root := range p.spec.Roots {
		if paths.Within(root, path) {
			return root
		}
	}
	return ""
}

// Check says why a clean, absolute path may never be read, in any version. It
// looks at the name alone, so the caller must check a link's target too.
// Whether a file is a secret depends on git, and is the snapshot's to decide.
func (p *Policy) Check(path string) error {
	holds := func(dir string) bool { return paths.Within(dir, path) }
	switch home := p.spec.CodexHome; {
	case home != "" && holds(home) && !holds(filepath.Join(home, "worktrees")):
		return ErrCodexHome
	case p.Root(path) == "":
		return ErrOutside
	case gitname.InsideGit(path[len(filepath.VolumeName(path)):]), slices.ContainsFunc(p.gitDirs, holds):
		return ErrGitDir
	case slices.ContainsFunc(p.spec.Profiles, func(profile Profile) bool { return profile.denies(path) }):
		return ErrDenied
	}
	return nil
}

// Named reports whether the caller attached the file at an absolute path, with links resolved.
func (p *Policy) Named(path string) bool { return slices.Contains(p.spec.Named, path) }
