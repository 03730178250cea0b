package edits

import (
	"fmt"
	"os"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/paths"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// claims finds conflicts between plans whose paths are spelt differently.
type claims struct {
	existing map[int64][]*plan // by the file's size
	created  map[string]*plan  // by the file's path and each directory above it, in lower case
}

func newClaims() claims { return claims{existing: map[int64][]*plan{}, created: map[string]*plan{}} }

// claim reserves a plan's file, unless an earlier plan is in the way.
func (c claims) claim(p *plan) error {
	if p.action() == schema.Create {
		return c.claimNew(p)
	}
	if p.info == nil {
		return nil // the file is only in the index or a commit
	}
	size := p.info.Size()
	for _, other := range c.existing[size] {
		if os.SameFile(p.info, other.info) {
			return fmt.Errorf("the edit conflicts with one of %q, which is the same file; use that path for both",
				other.name)
		}
	}
	c.existing[size] = append(c.existing[size], p)
	return nil
}

// claimNew ignores case, as many file systems do. Two new files may share
// directories and nothing else.
func (c claims) claimNew(p *plan) error {
	name := strings.ToLower(p.name)
	for path := range paths.Ancestors(name) {
		if other := c.created[path]; other != nil && (path == name || path == strings.ToLower(other.name)) {
			return fmt.Errorf("the edit conflicts with the creation of %q, as both cannot exist on every file system; "+
				"use another path", other.name)
		}
	}
	for path := range paths.Ancestors(name) {
		c.created[path] = p
	}
	return nil
}
