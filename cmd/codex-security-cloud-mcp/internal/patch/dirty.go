package patch

import (
	"context"
	"maps"
	"slices"
)

// stamp tells one version of a file from the next. It is zero for a missing file.
type stamp struct{ size, modified int64 }

// readDirty stamps the files that differ from the index, and the untracked ones
// that are not ignored.
func (a *attempt) readDirty(ctx context.Context) (map[string]stamp, error) {
	names, err := a.git.records(ctx, "", "ls-files", "--modified", "--others", "--exclude-standard", "-z")
	dirty := make(map[string]stamp, len(names))
	for _, name := range names {
		dirty[name] = stamp{}
		if info, err := a.root.Lstat(name); err == nil {
			dirty[name] = stamp{info.Size(), info.ModTime().UnixNano()}
		}
	}
	return dirty, err
}

// editedElsewhere lists the untouched files that changed during the attempt, as
// far as that can be found out.
func (a *attempt) editedElsewhere(ctx context.Context) []string {
	a.git.index = ""
	now, err := a.readDirty(ctx)
	if err != nil {
		return nil
	}
	either := maps.Clone(now)
	maps.Copy(either, a.dirty)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(either)), func(name string) bool {
		was, wasDirty := a.dirty[name]
		is, isDirty := now[name]
		return a.touches(name) || wasDirty == isDirty && was == is
	})
}
