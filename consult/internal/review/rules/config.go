package rules

import (
	"bytes"
	"context"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/paths"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review/changes"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/snapshot"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// ConfigBefore returns the base's content of each of a project's config files, by
// absolute path, that the change adds, edits or removes. The content is nil where the base has none.
func ConfigBefore(ctx context.Context, c *changes.Change, files []string) (map[string][]byte, error) {
	before := map[string][]byte{}
	for _, file := range files {
		if !paths.Within(c.Top, file) || c.Target.Whole {
			continue
		}
		// The file may be a link, or lie behind one.
		name, target := paths.Rel(c.Top, file), paths.Rel(c.Top, paths.Resolve(file))
		data, err := stored(ctx, c, name)
		if data == nil && err == nil {
			data, err = stored(ctx, c, target)
		}
		if err != nil {
			return nil, schema.Failf(schema.InvalidInput, "cannot read %q as it was before the change: %v", name, err).
				WithFix(changes.FetchAdvice)
		}
		touched := c.Touches(func(changed string) bool {
			changed = strings.ToLower(changed) // some disks ignore case
			return paths.Within(changed, strings.ToLower(name)) || paths.Within(changed, strings.ToLower(target))
		})
		// A file that the change both adds and ignores is not listed as changed.
		_, absent := os.Lstat(file)
		hidden := data == nil && absent == nil && c.Target.Version == snapshot.Disk && !belongsToUser(ctx, c, name)
		if touched || hidden {
			before[file] = data
		}
	}
	return before, nil
}

// stored returns the base's copy of a config file, or nil. None of it reaches the
// model, so the policy, which that very file may set, has no say.
func stored(ctx context.Context, c *changes.Change, name string) ([]byte, error) {
	for range maxLinks {
		if !filepath.IsLocal(name) {
			break
		}
		object, err := c.Repo.Object(ctx, string(c.Base.Version())+":"+name, maxFileBytes)
		if err != nil || object.Type != "blob" {
			return nil, err
		}
		// Git stores a link as its target's name, which no TOML looks like.
		if len(object.Data) == 0 || bytes.ContainsAny(object.Data, "\n=#") {
			return object.Data, nil
		}
		name = path.Join(path.Dir(name), string(object.Data))
	}
	return nil, nil
}
