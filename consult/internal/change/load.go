package change

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/git"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/tree"
)

// file is a changed file, and what became of it. One that is neither skipped
// nor has a diff turned out not to differ.
type file struct {
	git.Entry
	skip          reason
	diff          string
	before, after text
	edits         []edit
}

// content is the bytes of one version of a file.
type content struct {
	data []byte
	// cut is whether the file is over MaxFileBytes, and data at most its start.
	cut bool
}

// stored reports whether v's content is a blob.
func stored(v git.Version) bool { return v.ID != "" && v.Mode != git.Submodule }

// load decides the fate of each entry. Blobs come from one git process and are
// compared as they arrive, so only what is reviewed stays in memory.
func (c *Change) load(ctx context.Context, entries []git.Entry) ([]*file, error) {
	files := make([]*file, len(entries))
	var wanted []*file
	var blobs []string
	for i, e := range entries {
		files[i] = &file{Entry: e, skip: c.skipByName(e)}
		if files[i].skip != keep {
			continue
		}
		wanted = append(wanted, files[i])
		for _, v := range []git.Version{e.Old, e.New} {
			if stored(v) {
				blobs = append(blobs, v.ID)
			}
		}
	}
	dirs := attributeDirs(wanted)
	var names []string
	for _, dir := range dirs {
		names = append(names, c.from+":"+attributeFile(dir))
	}
	return files, c.repo.Objects(ctx, append(names, blobs...), MaxFileBytes, func(next func() (git.Object, error)) error {
		rules := attributes{}
		for _, dir := range dirs {
			object, err := next()
			if err != nil {
				return err
			}
			if object.Type == "blob" && !object.Cut {
				rules[dir] = parseAttributes(string(object.Data))
			}
		}
		return c.compareAll(ctx, wanted, rules, next)
	})
}

func (c *Change) compareAll(ctx context.Context, files []*file, rules attributes, next func() (git.Object, error)) error {
	read := func(v git.Version) (content, error) {
		if v.Mode == git.Submodule {
			return content{data: fmt.Appendf(nil, "Subproject commit %s\n", v.ID)}, nil
		} else if !stored(v) {
			return content{}, nil
		}
		object, err := next()
		if err == nil && object.ID == "" {
			err = fmt.Errorf("%w, %q", errMissingObject, v.Path)
		}
		return content{object.Data, object.Cut}, err
	}
	var diffBytes, heldBytes atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(runtime.GOMAXPROCS(0), 4))
	var readErr error
	for _, f := range files {
		before, beforeErr := read(f.Old)
		after, afterErr := read(f.New)
		if readErr = cmp.Or(beforeErr, afterErr, ctx.Err()); readErr != nil {
			break
		}
		group.Go(func() error {
			c.compare(f, before, after, rules)
			const advice = "; review it in pieces with `paths`"
			if diffBytes.Add(int64(len(f.diff))) > MaxDiffBytes {
				return invalid("the change has more than %d MiB of diff"+advice, MaxDiffBytes>>20)
			}
			if heldBytes.Add(int64(len(f.before.body)+len(f.after.body))) > MaxHeldBytes {
				return invalid("the changed files hold more than %d MiB of text"+advice, MaxHeldBytes>>20)
			}
			return nil
		})
	}
	return cmp.Or(group.Wait(), readErr)
}

// compare skips or renders f. It reads the new version if that is on disk.
func (c *Change) compare(f *file, before, after content, rules attributes) {
	if f.skip = skipByAttributes(f.Entry, rules); f.skip != keep {
		return
	}
	if f.New.OnDisk() && f.New.Mode != git.Submodule {
		var err error
		if after, err = c.readWorking(&f.New); err != nil {
			f.skip = unreadable
			return
		}
		if rules.normalizes(f.Path, c.repo.AutoCRLF) && !bytes.Contains(before.data, crlf) && !hasNUL(after.data) {
			after.data = bytes.ReplaceAll(after.data, crlf, crlf[1:])
		}
		same := !before.cut && !after.cut && bytes.Equal(before.data, after.data) || pointsTo(before.data, after.data)
		if same && f.Old.Path == f.Path && f.Old.Mode == f.New.Mode && !f.Untracked && !f.Unmerged {
			return
		}
	}
	if f.skip = skipByContent(f.Entry, before, after); f.skip != keep {
		return
	}
	f.render(before, after)
}

// readWorking reads v as git would store it, a link as its target's name. It
// marks v if it is a link, which git does not say of an untracked file.
func (c *Change) readWorking(v *git.Version) (content, error) {
	info, err := c.tree.Lstat(v.Path)
	if err != nil {
		return content{}, err
	}
	if info.Mode().Type() == fs.ModeSymlink {
		v.Mode = git.Symlink
		target, err := c.tree.ReadLink(v.Path)
		return content{data: []byte(target)}, err
	}
	data, err := c.tree.Read(v.Path, MaxFileBytes)
	if errors.Is(err, tree.ErrTooLarge) {
		return content{data, true}, nil
	}
	return content{data: data}, err
}
