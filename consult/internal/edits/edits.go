// Package edits checks a model's proposed edits against the files, writing
// nothing, and turns those that apply into exact steps and one patch.
package edits

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/tree"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// Limits of [Verify].
const (
	// MaxEdits is how many edits are checked; any further ones are rejected.
	MaxEdits = 5000
	// MaxFileBytes is the size of the largest file, and of the largest newCode.
	MaxFileBytes = 8 << 20
)

var (
	errTooMany     = fmt.Errorf("only the first %d edits are checked; ask for the rest separately", MaxEdits)
	errNewTooLarge = fmt.Errorf("newCode is larger than %d bytes; ask for a smaller change", MaxFileBytes)
	errNotText     = errors.New("oldCode or newCode holds a NUL or is not UTF-8; only text can be edited")
)

// Result is a checked set of edits. Its slices are never nil.
type Result struct {
	// Edits apply in order: file by file, and down each file. Every OldCode is
	// the file's exact text and occurs once at its step, on line StartLine.
	// A create or a delete has neither.
	Edits []schema.Edit
	// Rejected holds the others, as given and in the order given.
	Rejected []schema.RejectedEdit
	// Patch, given to git apply in the tree's directory, does what Edits do.
	Patch string
}

// proposal is an edit under review.
type proposal struct {
	schema.Edit
	position int   // in the model's list
	rejected error // nil while the edit stands
}

// Verify checks edits whose OldCode and StartLine refer to the files as they
// are on disk, read with LF line endings and no byte order mark.
//
// prefix is the path of the tree's directory below the top of its git
// repository, such as "sub/dir/", and empty at the top or outside one. The
// patch's paths carry it, because git apply silently skips those that do not.
func Verify(files *tree.Tree, prefix string, proposed []schema.Edit) Result {
	proposals := make([]proposal, len(proposed))
	byFile := map[string][]*proposal{}
	for i, edit := range proposed {
		p := &proposals[i]
		*p = proposal{Edit: edit, position: i}
		if p.rejected = p.checkFields(); p.rejected != nil {
			continue
		}
		var name string
		if name, p.rejected = cleanName(files, prefix, edit.File); p.rejected == nil {
			byFile[name] = append(byFile[name], p)
		}
	}

	var plans []*plan
	for name, group := range byFile {
		if plan := planFile(files, name, group); plan != nil {
			plans = append(plans, plan)
		}
	}
	slices.SortFunc(plans, func(a, b *plan) int { return cmp.Compare(a.accepted[0].position, b.accepted[0].position) })

	result := Result{Edits: []schema.Edit{}, Rejected: []schema.RejectedEdit{}}
	var patch []string
	taken := newClaims()
	for _, plan := range plans {
		if err := taken.claim(plan); err != nil {
			reject(plan.accepted, err)
			continue
		}
		result.Edits = append(result.Edits, plan.edits...)
		patch = append(patch, fileHeader(prefix, plan), plan.hunks)
	}
	result.Patch = strings.Join(patch, "")
	for _, p := range proposals {
		if p.rejected != nil {
			result.Rejected = append(result.Rejected, schema.RejectedEdit{Edit: p.Edit, Reason: p.rejected.Error()})
		}
	}
	return result
}

// checkFields finds the faults that show without a look at any file.
func (p *proposal) checkFields() error {
	switch {
	case p.position >= MaxEdits:
		return errTooMany
	case p.Action != schema.Replace && p.Action != schema.Create && p.Action != schema.Delete:
		return fmt.Errorf("the action %q is unknown; use replace, create or delete", p.Action)
	case len(p.NewCode) > MaxFileBytes:
		return errNewTooLarge
	case !isText(p.OldCode) || !isText(p.NewCode):
		return errNotText
	}
	return nil
}

func isText(s string) bool { return utf8.ValidString(s) && !strings.Contains(s, "\x00") }

func reject(proposals []*proposal, reason error) {
	for _, p := range proposals {
		p.rejected = reason
	}
}
