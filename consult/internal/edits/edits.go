// Package edits checks a model's proposed edits against the files, writing
// nothing, and turns those that apply into exact steps and one patch.
//
// A difference between a quote and its file is forgiven only where exactly one
// reading fits, and text that an edit does not change keeps the file's bytes.
package edits

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/paths"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/snapshot"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

const (
	// maxEdits is how many edits are checked; any further ones are rejected.
	maxEdits = 5000
	// MaxFileBytes is the size of the largest file, and of the largest oldCode or newCode.
	MaxFileBytes = 8 << 20
)

var (
	errTooMany  = fmt.Errorf("only the first %d edits are checked; ask for the rest separately", maxEdits)
	errTooLarge = fmt.Errorf("oldCode or newCode is larger than %d bytes; ask for a smaller change", MaxFileBytes)
	errNotText  = errors.New("oldCode or newCode holds a NUL or is not UTF-8; only text can be edited")
	errKey      = errors.New("newCode holds one of Codex's own keys, which is never returned; write that line by hand")
	errHalfMove = errors.New("no file is deleted while another edit is rejected, since the two may be halves of a move")
)

// Options says how the model saw the files. The zero value is valid.
type Options struct {
	// Dir is the absolute directory where relative paths start, and where the
	// patch is applied. The default is the policy's directory.
	Dir string
	// Began is when the model could first read the disk. In a file that has changed
	// since then, line numbers are not trusted. If it is zero, no file has changed.
	Began time.Time
	// Attached holds the bytes that were sent of each attached file, by its absolute path.
	Attached map[string][]byte
	// NothingMasked says that no key was masked in any file that the model read.
	// Only then may new code hold the mask's text, as the model's own words.
	NothingMasked bool
}

// Result is a checked set of edits. Edits and Rejected are never nil.
type Result struct {
	// Edits apply in order: file by file, and down each file. Every OldCode is
	// the file's exact text and occurs once at its step, on line StartLine.
	// A create or a delete has neither.
	Edits []schema.Edit
	// Rejected holds the others, as given but for Codex's keys, and in the order given.
	Rejected []schema.RejectedEdit
	// Accepted maps the index of each proposed edit that stands to its new code as it was understood, which is
	// without any fence or line numbers. That code is empty for a create or a delete.
	Accepted map[int]string
	// Patch, given to git apply in the options' directory, does what Edits do.
	Patch string
}

// proposal is an edit that is being checked.
type proposal struct {
	schema.Edit
	position   int    // in the model's list
	rejected   error  // nil while the edit stands
	understood string // the new code of a replacement, in the view's terms
}

// verifier checks one set of edits.
type verifier struct {
	Options
	files *snapshot.Snapshot
	// prefix is the path of Dir below the top of its repository, such as "sub/dir/".
	// The patch's paths carry it, because git apply silently skips those that do not.
	prefix string
}

// Verify checks edits whose OldCode and StartLine refer to the snapshot's
// version of the files, read with LF line endings and no byte order mark.
func Verify(ctx context.Context, files *snapshot.Snapshot, proposed []schema.Edit, options Options) Result {
	v := verifier{Options: options, files: files}
	v.Dir = paths.Resolve(cmp.Or(v.Dir, files.Policy().Dir()))
	if top, found := paths.RepositoryTop(v.Dir); found && top != v.Dir {
		v.prefix = paths.Rel(top, v.Dir) + "/"
	}
	keys := files.Policy().Keys()

	proposals := make([]*proposal, len(proposed))
	byFile := map[string][]*proposal{}
	for i, edit := range proposed {
		p := &proposal{Edit: edit, position: i}
		proposals[i], p.Description = p, keys.Hide(edit.Description)
		if p.rejected = v.checkFields(p); p.rejected != nil {
			continue
		}
		var name string
		if name, p.rejected = v.fileOf(edit); p.rejected == nil {
			byFile[name] = append(byFile[name], p)
		}
	}
	plans := v.plan(ctx, byFile)

	result := Result{Edits: []schema.Edit{}, Rejected: []schema.RejectedEdit{}, Accepted: map[int]string{}}
	complete := len(standing(proposals)) == len(proposals)
	var patch strings.Builder
	for _, plan := range plans {
		if plan.action() == schema.Delete && !complete {
			reject(plan.accepted, errHalfMove)
			continue
		}
		result.Edits = append(result.Edits, plan.edits...)
		patch.WriteString(fileHeader(v.prefix, plan))
		patch.WriteString(plan.hunks)
	}
	result.Patch = patch.String()
	for i, p := range proposals {
		if p.rejected == nil {
			result.Accepted[i] = p.understood
			continue
		}
		p.File, p.OldCode, p.NewCode = keys.Hide(p.File), keys.Hide(p.OldCode), keys.Hide(p.NewCode)
		reason := keys.Hide(p.rejected.Error())
		result.Rejected = append(result.Rejected, schema.RejectedEdit{Edit: p.Edit, Reason: reason})
	}
	return result
}

// plan returns the plans that can all be carried out, in the model's order.
func (v verifier) plan(ctx context.Context, byFile map[string][]*proposal) []*plan {
	var plans []*plan
	for name, group := range byFile {
		if plan := v.planFile(ctx, name, group); plan != nil {
			plans = append(plans, plan)
		}
	}
	slices.SortFunc(plans, func(a, b *plan) int { return a.accepted[0].position - b.accepted[0].position })
	taken := newClaims()
	return slices.DeleteFunc(plans, func(p *plan) bool {
		err := taken.claim(p)
		reject(p.accepted, err)
		return err != nil
	})
}

// checkFields finds the faults that show without a look at any file.
func (v verifier) checkFields(p *proposal) error {
	switch keys := v.files.Policy().Keys(); {
	case p.position >= maxEdits:
		return errTooMany
	case p.Action != schema.Replace && p.Action != schema.Create && p.Action != schema.Delete:
		return fmt.Errorf("the action %q is unknown; use replace, create or delete", p.Action)
	case max(len(p.OldCode), len(p.NewCode)) > MaxFileBytes:
		return errTooLarge
	case !isText(p.OldCode) || !isText(p.NewCode):
		return errNotText
	case keys.Hide(p.NewCode) != p.NewCode:
		return errKey
	case keys.Hide(p.File) != p.File:
		return errNoName
	}
	return nil
}

func isText(s string) bool { return utf8.ValidString(s) && !strings.Contains(s, "\x00") }

func reject(proposals []*proposal, reason error) {
	for _, p := range proposals {
		p.rejected = reason
	}
}

func standing(group []*proposal) []*proposal {
	return slices.DeleteFunc(slices.Clone(group), func(p *proposal) bool { return p.rejected != nil })
}

func withAction(group []*proposal, action schema.Action) []*proposal {
	return slices.DeleteFunc(slices.Clone(group), func(p *proposal) bool { return p.Action != action })
}
