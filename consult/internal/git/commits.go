package git

import (
	"context"
	"regexp"
	"strings"
)

// Commit is a resolved revision. The zero value is one that names no commit.
type Commit struct {
	ID string
	// Parent is the first parent; it is empty for a root commit.
	Parent string
	// Shallow is whether a shallow clone's history ends before Parent.
	Shallow bool
}

var firstParent = regexp.MustCompile(`^tree \w+\nparent (\w+)\n`)

// Resolve finds the commit that each revision names. A revision may be any
// text: it never reaches git's command line.
func (c *Client) Resolve(ctx context.Context, revisions ...string) ([]Commit, error) {
	var names []string
	for _, revision := range revisions {
		names = append(names, revision+"^{commit}", revision+"^{commit}^")
	}
	objects, err := c.Lookup(ctx, names, cutBytes)
	if err != nil {
		return nil, err
	}
	commits := make([]Commit, len(revisions))
	for i := range commits {
		object, parent := objects[2*i], objects[2*i+1]
		if object.Type != "commit" {
			continue
		}
		commits[i].ID = object.ID
		// The object names its parent even where git's history hides it.
		if match := firstParent.FindSubmatch(object.Data); match != nil {
			commits[i].Parent, commits[i].Shallow = string(match[1]), parent.ID == ""
		}
	}
	return commits, nil
}

// MergeBase returns the best common ancestor of revision and HEAD, or "" if
// they have none.
func (c *Client) MergeBase(ctx context.Context, revision string) (string, error) {
	out, err := c.output(ctx, "merge-base", "--end-of-options", revision, "HEAD")
	if foundNothing(err) {
		return "", nil
	}
	return strings.TrimSpace(out), err
}
