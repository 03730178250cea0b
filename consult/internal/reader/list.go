package reader

import (
	"context"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/paths"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/snapshot"
)

func listTool() tool {
	return tool{
		name:        "list_files",
		description: "List the files under paths, chosen as for rg. depth 1 is like ls; the default is all that fits.",
		properties:  selectionProperties + `,"depth":{"type":"integer"}`,
		run:         listFiles,
	}
}

func listFiles(ctx context.Context, c *call) error {
	c.report("listing %s", strings.Join(slices.Concat(c.pathsOrDir(), c.Globs), " "))
	selection, err := c.selection()
	if err != nil {
		return err
	}
	listing, err := c.files.List(ctx, selection)
	if err != nil {
		return err
	}
	starts := startsOf(selection)
	c.printTree(listing.Files, starts, c.Depth.or(math.MaxInt))
	// The top of a large tree says more than the first of its files. A search by glob wants the files themselves.
	if c.full && c.Depth <= 0 && selection.Keep == nil {
		depth := 1
		for c.output = (output{}); c.printTree(listing.Files, starts, depth+1); depth++ {
			c.output = output{}
		}
		c.output = output{}
		if c.printTree(listing.Files, starts, depth) {
			c.note("%d files do not fit in %d KB, so this is depth %d. For more, name a directory or add globs.",
				len(listing.Files), maxOutputBytes/1000, depth)
		}
	}
	if c.full {
		c.note("Cut at %d KB, of %d files. For the rest, narrow paths, globs or depth.",
			maxOutputBytes/1000, len(listing.Files))
	} else if c.count == 0 {
		c.note("No files.")
	}
	if policy := c.files.Policy(); len(c.Paths) == 0 {
		others := slices.DeleteFunc(policy.Roots(), func(root string) bool { return root == policy.Dir() })
		if len(others) > 0 {
			c.note("You can also name %s.", firstFew(others))
		}
	}
	return c.explainOmissions(selection, listing.LeftOut)
}

// printTree writes the files down to a depth below their starts, and the directories at that depth. It reports
// whether they fit.
func (c *call) printTree(files []snapshot.Entry, starts []string, depth int) bool {
	last := ""
	for _, file := range files {
		if last != "" && paths.Within(last, file.Path) {
			continue
		}
		// Of two starts that hold the file, the inner one shows more.
		start := ""
		for _, s := range starts {
			if len(s) > len(start) && paths.Within(s, file.Path) {
				start = s
			}
		}
		parts := strings.Split(strings.TrimPrefix(filepath.ToSlash(file.Path[len(start):]), "/"), "/")
		name := c.name(file.Path)
		if start != "" && len(parts) > depth {
			last = filepath.Join(start, filepath.Join(parts[:depth]...))
			name = c.name(last) + "/"
		}
		if !c.line(name) {
			return false
		}
	}
	return true
}
