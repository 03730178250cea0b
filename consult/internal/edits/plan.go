package edits

import (
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/tree"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

var (
	errMissing       = errors.New("the file does not exist; correct the path, or put a new file's whole text in one create")
	errExists        = errors.New("the path already exists; change a file with replace")
	errRepeated      = errors.New("the edit conflicts with an earlier one of the same action and path; keep one of them")
	errDeleteKept    = errors.New("the delete conflicts with another edit that keeps the file; either delete it, or change it with replace")
	errDeletePartial = errors.New("delete removes the whole file, but oldCode is not its whole text or newCode is set; remove text with a replace whose newCode is empty")
	errBinary        = errors.New("is binary or not UTF-8")
)

// plan is what is to happen to one file.
type plan struct {
	name     string
	info     fs.FileInfo // nil for a new file
	accepted []*proposal // in the model's order; all have one action
	edits    []schema.Edit
	hunks    string
}

// planFile judges all the proposals for one file. It returns nil if none stands.
func planFile(files *tree.Tree, name string, group []*proposal) *plan {
	info, err := inspect(files, name)
	if err != nil {
		reject(group, err)
		return nil
	}
	p := &plan{name: name, info: info}
	if info == nil {
		reject(group, errMissing)
		p.create(withAction(group, schema.Create))
	} else {
		p.alter(files, group)
	}
	if p.accepted = standing(group); len(p.accepted) == 0 {
		return nil
	}
	return p
}

func (p *plan) create(creates []*proposal) {
	if len(creates) == 0 {
		return
	}
	first := creates[0]
	first.rejected = nil
	reject(creates[1:], errRepeated)
	p.edits = []schema.Edit{{Action: schema.Create, File: p.name, NewCode: first.NewCode, Description: first.Description}}
	p.hunks = hunks("", first.NewCode, nil)
}

// alter plans for a path that exists.
func (p *plan) alter(files *tree.Tree, group []*proposal) {
	creates, deletes := withAction(group, schema.Create), withAction(group, schema.Delete)
	src, err := readSource(files, p.name)
	if err != nil {
		reject(group, unusable(err))
	} else {
		p.replace(src, withAction(group, schema.Replace))
		// A delete beside a create is half of a rewrite, and alone would lose the file.
		if len(p.edits) > 0 || len(creates) > 0 {
			reject(deletes, errDeleteKept)
		} else {
			p.delete(src, deletes)
		}
	}
	reject(creates, errExists)
}

func (p *plan) replace(src *source, replaces []*proposal) {
	changes := src.changes(replaces)
	if len(changes) == 0 {
		return
	}
	r := newRewrite(src, changes)
	if r.after == src.raw {
		reject(standing(replaces), errNoChange)
		return
	}
	p.edits = r.steps(p.name)
	p.hunks = hunks(src.raw, r.after, r.unchanged())
}

func (p *plan) delete(src *source, deletes []*proposal) {
	whole := strings.TrimSpace(src.view.text)
	for _, d := range deletes {
		switch {
		case d.NewCode != "", d.OldCode != "" && strings.TrimSpace(src.asSeen(d.OldCode)) != whole:
			d.rejected = errDeletePartial
		case len(p.edits) > 0:
			d.rejected = errRepeated
		default:
			p.edits = []schema.Edit{{Action: schema.Delete, File: p.name, Description: d.Description}}
			p.hunks = hunks(src.raw, "", nil)
		}
	}
}

func readSource(files *tree.Tree, name string) (*source, error) {
	data, err := files.Read(name, MaxFileBytes)
	if err != nil {
		return nil, err
	}
	raw := string(data)
	if !isText(raw) {
		return nil, errBinary
	}
	return newSource(raw), nil
}

func withAction(group []*proposal, action schema.Action) []*proposal {
	return slices.DeleteFunc(slices.Clone(group), func(p *proposal) bool { return p.Action != action })
}

func standing(group []*proposal) []*proposal {
	return slices.DeleteFunc(slices.Clone(group), func(p *proposal) bool { return p.rejected != nil })
}
