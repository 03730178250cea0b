package schema

import (
	"testing"

	"github.com/alecthomas/assert/v2"
)

func TestGate(t *testing.T) {
	high := Claim{Severity: High}
	located := ReviewResponse{Verdict: NeedsAttention, Findings: []Finding{{Claim: high, Status: Open}}}
	unverified := ReviewResponse{Verdict: NeedsAttention, Unverified: []UnverifiedFinding{{Claim: high}}}
	resolved := ReviewResponse{Verdict: Approve, Resolved: []Finding{{Claim: high, Status: Fixed}}}
	incomplete := ReviewResponse{Verdict: Incomplete, Findings: located.Findings}
	empty := ReviewResponse{Verdict: NoChanges}
	for name, c := range map[string]struct {
		gate   Gate
		review ReviewResponse
		want   error
	}{
		"no threshold":             {Gate{NeedsChanges: true}, incomplete, nil},
		"at the threshold":         {Gate{FailOn: High}, located, ErrFindings},
		"above it":                 {Gate{FailOn: Low}, located, ErrFindings},
		"below it":                 {Gate{FailOn: Critical}, located, nil},
		"unverified":               {Gate{FailOn: High}, unverified, ErrFindings},
		"resolved":                 {Gate{FailOn: Low}, resolved, nil},
		"incomplete":               {Gate{FailOn: Low}, incomplete, ErrIncomplete},
		"no changes in the target": {Gate{FailOn: Low}, empty, nil},
		"no changes and no target": {Gate{FailOn: Low, NeedsChanges: true}, empty, ErrNoChanges},
	} {
		assert.IsError(t, c.gate.Check(c.review), c.want, name)
	}
}
