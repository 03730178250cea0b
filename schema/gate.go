package schema

import (
	"errors"
	"fmt"
)

// AtLeast reports whether s is as bad as threshold, or worse.
func (s Severity) AtLeast(threshold Severity) bool { return s.Rank() <= threshold.Rank() }

// Gate decides whether a reviewed change may pass, as in CI or before a commit.
type Gate struct {
	// FailOn is the least severity that fails the gate. If it is empty, every review passes.
	FailOn Severity
	// NeedsChanges fails a review that found no changes. Set it where no target was named, since a job that
	// forgot its base would otherwise always pass.
	NeedsChanges bool
}

// The reasons for which a review fails a [Gate].
var (
	ErrIncomplete = errors.New("the review is incomplete, so it cannot pass")
	ErrNoChanges  = errors.New("there are no changes, so nothing was reviewed")
	ErrFindings   = errors.New("findings")
)

// Check returns nil if r passes, and otherwise an error that wraps [ErrIncomplete], [ErrNoChanges] or
// [ErrFindings]. Unverified findings count, and so do earlier ones that are still open.
func (g Gate) Check(r ReviewResponse) error {
	switch {
	case g.FailOn == "":
		return nil
	case r.Verdict == Incomplete:
		return ErrIncomplete
	case r.Verdict == NoChanges && g.NeedsChanges:
		return ErrNoChanges
	}
	failing := 0
	for _, f := range r.Findings {
		if f.Severity.AtLeast(g.FailOn) {
			failing++
		}
	}
	for _, f := range r.Unverified {
		if f.Severity.AtLeast(g.FailOn) {
			failing++
		}
	}
	if failing > 0 {
		return fmt.Errorf("%w at or above %s: %d", ErrFindings, g.FailOn, failing)
	}
	return nil
}
