package edits

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"strings"
	"time"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/access"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/match"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/snapshot"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

var (
	errMissing    = errors.New("the file does not exist; correct the path, or put a new file's text in one create")
	errExists     = errors.New("the path already exists; change a file with replace")
	errRepeated   = errors.New("the edit conflicts with an earlier one of the same action and path; keep one of them")
	errDeleteKept = errors.New("the delete conflicts with another edit that keeps the file; " +
		"either delete it, or change it with replace")
	errDeletePartial = errors.New("delete removes the whole file, but oldCode is not its whole text or newCode is " +
		"set; remove text with a replace whose newCode is empty")
	errDeleteChanged = errors.New("the file changed during the call, so it is not deleted; ask again")
	errBinary        = errors.New("is binary or not UTF-8")
	errMask          = errors.New("the edit holds " + access.Redacted + ", which may stand for a key; " +
		"write that line by hand")
	errNearKey = errors.New("the edits of this file are so near a key that the result would show it; make them by hand")
)

// plan is what is to happen to one file.
type plan struct {
	name     string
	info     fs.FileInfo // nil if the file is not on the disk
	accepted []*proposal // in the model's order; all have one action
	edits    []schema.Edit
	hunks    string
}

func (p *plan) action() schema.Action { return p.accepted[0].Action }

// planFile judges all the proposals for one file. It returns nil if none stands.
func (v verifier) planFile(ctx context.Context, name string, group []*proposal) *plan {
	info, err := v.inspect(name)
	if err != nil {
		reject(group, err)
		return nil
	}
	p := &plan{name: name, info: info}
	replaces, creates := withAction(group, schema.Replace), withAction(group, schema.Create)
	deletes := withAction(group, schema.Delete)
	switch src, err := v.read(ctx, p); {
	case errors.Is(err, snapshot.ErrMissing):
		reject(append(replaces, deletes...), errMissing)
		p.create(creates, v.NothingMasked)
	case err != nil:
		reject(group, unusable(err))
		reject(creates, errExists)
	default:
		reject(creates, errExists)
		if p.replace(src, replaces); len(replaces)+len(creates) > 0 {
			reject(deletes, errDeleteKept)
		} else {
			p.delete(src, deletes)
		}
	}
	if p.accepted = standing(group); len(p.accepted) == 0 {
		return nil
	}
	return p
}

// read returns a plan's file, with what is known of how the model saw it.
func (v verifier) read(ctx context.Context, p *plan) (*source, error) {
	file, err := v.files.Read(ctx, v.abs(p.name), MaxFileBytes)
	if err != nil {
		return nil, err
	}
	raw := string(file.Data)
	if !isText(raw) {
		return nil, errBinary
	}
	src := newSource(raw)
	src.name, src.policy = p.name, v.files.Policy()
	src.keys = src.keyLines(raw)
	src.nothingMasked = v.NothingMasked && len(src.keys) == 0
	if sent, attached := v.Attached[file.Path]; attached {
		if src.changed = !bytes.Equal(sent, file.Data); src.changed {
			src.sent = match.New(snapshot.File{Data: sent}.Text().Body)
		}
	} else if p.info != nil && !v.Began.IsZero() && v.files.Version() == snapshot.Disk {
		// A time that is still to come was set by a wrong clock, and says nothing.
		src.changed = p.info.ModTime().After(v.Began) && time.Until(p.info.ModTime()) < time.Second
	}
	return src, nil
}

func (p *plan) create(creates []*proposal, nothingMasked bool) {
	if len(creates) == 0 {
		return
	}
	first := creates[0]
	reject(creates[1:], errRepeated)
	text := unfenced(p.name, first.NewCode)
	if text != first.NewCode {
		text += "\n"
	}
	if _, number := match.Unnumber(text); number == 1 && !isTable(p.name) {
		first.rejected = errNumbers
	} else if !nothingMasked && strings.Contains(text, access.Redacted) {
		first.rejected = errMask
	}
	p.edits = []schema.Edit{{Action: schema.Create, File: p.name, NewCode: text, Description: first.Description}}
	p.hunks, _ = hunks("", text, nil)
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
	var err error
	if p.edits, err = r.steps(); err == nil {
		p.hunks, err = hunks(src.raw, r.after, src.keys)
	}
	reject(standing(replaces), err)
}

func (p *plan) delete(src *source, deletes []*proposal) {
	whole := strings.TrimSpace(src.view.String())
	for _, d := range deletes {
		switch {
		case src.changed:
			d.rejected = errDeleteChanged
		case d.NewCode != "", d.OldCode != "" && strings.TrimSpace(src.asSeen(d.OldCode)) != whole:
			d.rejected = errDeletePartial
		case len(p.edits) > 0:
			d.rejected = errRepeated
		default:
			p.edits = []schema.Edit{{Action: schema.Delete, File: p.name, Description: d.Description}}
			p.hunks, d.rejected = hunks(src.raw, "", src.keys)
		}
	}
}
