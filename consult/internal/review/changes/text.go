package changes

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/access"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/git"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review/skip"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/snapshot"
)

// Why [Change.Text] has no text for a file.
var (
	ErrMissing  = errors.New("the file is not in the reviewed version of the repository")
	ErrWithheld = errors.New("the file is denied or may hold a secret, so it was not searched")
	ErrNotText  = errors.New("the file is binary or too large, so it was not searched")
)

// Text returns the reviewed version of any file, masked, and its digest. A file
// that the change leaves alone is read from git, where no later edit can reach it.
func (c *Change) Text(ctx context.Context, name string) (text, digest string, err error) {
	if f := c.File(name); f != nil && f.Skip == skip.None && f.New.Path == name {
		return f.After, f.Digest, nil
	}
	var v version
	switch e, changed := c.entries[name]; {
	case c.Withholds(name):
		return "", "", ErrWithheld
	case !changed && !c.Target.Whole:
		v, err = readFrom(ctx, c.Base, c.Path(name))
	case e.New.Path != name || e.New.Mode == git.Submodule:
		return "", "", ErrMissing
	default:
		var blob git.Object
		if blob, err = c.Repo.Object(ctx, e.New.ID, maxFileBytes); err == nil {
			v, err = c.read(ctx, &e.New, blob)
		}
	}
	switch {
	case errors.Is(err, snapshot.ErrMissing), errors.Is(err, snapshot.ErrDirectory):
		return "", "", ErrMissing
	case access.Refused(err):
		return "", "", ErrWithheld
	case err != nil:
		return "", "", fmt.Errorf("the file could not be searched: %w", err)
	case v.Cut || skip.IsBinary(name, v.Content):
		return "", "", ErrNotText
	}
	return c.Reviewed.Policy().Mask(v.text.Body), v.digest, nil
}

// Withholds reports whether nothing of a file may be quoted, to the model or in a finding.
func (c *Change) Withholds(name string) bool {
	if f := c.File(name); f != nil && (f.Skip == skip.None || f.Skip.Private()) {
		return f.Skip.Private()
	}
	refused := func(name string) bool { return c.Reviewed.Policy().Check(c.Path(name)) != nil }
	e, changed := c.entries[name]
	return access.LooksSecret(name) || refused(name) || changed && slices.ContainsFunc(e.Paths(), refused)
}
