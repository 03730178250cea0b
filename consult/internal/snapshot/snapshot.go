// Package snapshot reads one version of a project, behind an [access.Policy]:
// the disk, the index or a commit. Every byte of a user's files that reaches
// the model comes through it. It writes nothing.
//
// A path is absolute, or relative to the policy's directory. Only the project's
// own repository and its submodules have versions; any other root is always read from the disk.
package snapshot

import (
	"context"
	"errors"
	"os"
	"sync"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/access"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/git"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/paths"
)

// ErrNoRepository reports a question for git about a project that is not in a repository.
var ErrNoRepository = errors.New("the project is not in a git repository")

// Version names a version of a project: [Disk], [Index], or a commit's full ID.
type Version string

// The versions that are not commits. Index is spelt as git spells a staged file's revision.
const (
	Disk  Version = ""
	Index Version = git.Index
)

// Snapshot is one version of a project. It is safe for concurrent use.
type Snapshot struct {
	policy  *access.Policy
	version Version
	// withIgnored is whether what git ignores is read from the disk, whatever the version.
	withIgnored bool
	*handles
}

// handles are the directories and repositories that a snapshot and its other
// versions have opened. Each is opened when it is first needed.
type handles struct {
	env []string

	mu    sync.Mutex
	roots map[string]*os.Root
	// checkouts maps a directory to the checkout that holds it, or to nil.
	checkouts map[string]*checkout
}

// Open returns the project as it is on the disk. env is git's whole
// environment. The caller closes the result.
func Open(policy *access.Policy, env []string) *Snapshot {
	return &Snapshot{
		policy:  policy,
		handles: &handles{env: env, roots: map[string]*os.Root{}, checkouts: map[string]*checkout{}},
	}
}

// At returns another version of the same project. It needs no closing of its own.
func (s *Snapshot) At(version Version) *Snapshot {
	return &Snapshot{policy: s.policy, version: version, handles: s.handles}
}

// Naming returns the same version, in which the caller has named these files.
// They can then be read although they look like secrets.
func (s *Snapshot) Naming(files ...string) *Snapshot {
	named := *s
	named.policy = s.policy.Naming(files...)
	return &named
}

// WithIgnored returns the same version, in which a path that the version lacks and git ignores is read from the
// disk. Installed dependencies are in no commit, and yet belong to the code in it.
func (s *Snapshot) WithIgnored() *Snapshot {
	with := *s
	with.withIgnored = true
	return &with
}

// Policy returns the policy behind which the snapshot reads.
func (s *Snapshot) Policy() *access.Policy { return s.policy }

// Version returns the version that the snapshot shows.
func (s *Snapshot) Version() Version { return s.version }

// Repo returns the repository that holds the policy's directory, or
// [ErrNoRepository]. The snapshot closes it. What git itself returns has not
// passed the policy, so check each path in it.
func (s *Snapshot) Repo(ctx context.Context) (*git.Repo, error) {
	if c := s.checkoutOf(s.policy.Dir()); c != nil {
		return c.open(ctx)
	}
	return nil, ErrNoRepository
}

// Close releases what the snapshot and its other versions hold. Call it once nothing reads any more.
func (s *Snapshot) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, root := range s.roots {
		_ = root.Close()
	}
	for _, c := range s.checkouts {
		if c != nil && c.repo != nil {
			c.repo.Close()
		}
	}
	clear(s.roots)
	clear(s.checkouts)
}

// rooted returns the open root that holds an absolute path, and the path's name below it.
func (s *Snapshot) rooted(path string) (root *os.Root, name string, err error) {
	dir := s.policy.Root(path)
	if dir == "" {
		return nil, "", access.ErrOutside
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if root = s.roots[dir]; root == nil {
		if root, err = os.OpenRoot(dir); err != nil {
			return nil, "", err
		}
		s.roots[dir] = root
	}
	return root, paths.Rel(dir, path), nil
}

// checkoutOf returns the nearest checkout at or above an absolute directory, or nil.
func (s *Snapshot) checkoutOf(dir string) *checkout {
	s.mu.Lock()
	defer s.mu.Unlock()
	c, known := s.checkouts[dir]
	if known {
		return c
	}
	if top, found := paths.RepositoryTop(dir); found {
		if s.checkouts[top] == nil {
			s.checkouts[top] = &checkout{top: top, env: s.env, attributes: map[Version]*git.Attributes{}}
		}
		c = s.checkouts[top]
	}
	s.checkouts[dir] = c
	return c
}
