package schema

import (
	"slices"
	"strings"

	"github.com/invopop/jsonschema"
)

// Severity is how much a finding matters.
type Severity string

// The severities.
const (
	Critical Severity = "critical"
	High     Severity = "high"
	Medium   Severity = "medium"
	Low      Severity = "low"
)

// Severities lists every [Severity], worst first.
var Severities = []Severity{Critical, High, Medium, Low}

// Rank orders severities: 0 is the worst. An unknown one has rank -1.
func (s Severity) Rank() int { return slices.Index(Severities, s) }

// ParseSeverity reads a severity in any case. An unknown one is [Low].
func ParseSeverity(text string) Severity {
	if s := Severity(strings.ToLower(strings.TrimSpace(text))); s.Rank() >= 0 {
		return s
	}
	return Low
}

// JSONSchema lists the valid severities.
func (Severity) JSONSchema() *jsonschema.Schema { return Enum(Severities...) }

// Claim is a finding as the model gave it, before its place is checked.
type Claim struct {
	Severity    Severity `json:"severity"`
	Title       string   `json:"title"`
	File        string   `json:"file" jsonschema_description:"Path relative to the repository's top."`
	Line        int      `json:"line"`
	Quote       string   `json:"quote"`
	Explanation string   `json:"explanation"`
	Suggestion  string   `json:"suggestion,omitempty"`
	// Replacement is nil if there is none. An empty one removes the lines.
	Replacement *string `json:"replacement,omitempty" jsonschema_description:"New text for the quoted lines, whole."`
}

// ReviewAnswer is the model's unchecked answer to a review request.
type ReviewAnswer struct {
	Summary  string  `json:"summary"`
	Findings []Claim `json:"findings"`
}

// Ruling is the model's word on a finding of an earlier review.
type Ruling struct {
	ID     string `json:"id"`
	Status string `json:"status" jsonschema:"enum=open,enum=fixed,enum=withdrawn"`
}

// SecondReviewAnswer is the model's unchecked answer to a request that lists earlier findings.
type SecondReviewAnswer struct {
	ReviewAnswer
	Earlier []Ruling `json:"earlier"`
}

// Finding is a claim whose quote was found, with its line corrected.
type Finding struct {
	Claim
	ID      string        `json:"id" jsonschema_description:"A fingerprint that survives lines moving."`
	Status  FindingStatus `json:"status,omitempty"`
	EndLine int           `json:"endLine"`
	InDiff  bool          `json:"inDiff" jsonschema_description:"Whether the quote touches a line that the change adds or removes."`
	Removed bool          `json:"removed,omitempty" jsonschema_description:"The quote is code that the change removes; line and endLine count in the old version."`
	// NearLine is 0 if the file is gone or empty.
	NearLine int `json:"nearLine,omitempty" jsonschema_description:"For removed code, the nearest line that is left."`
}

// FindingStatus says what became of a finding, in a review that follows an earlier one.
type FindingStatus string

// The statuses. New and Open findings stand; Fixed and Withdrawn ones are resolved.
const (
	New       FindingStatus = "new"
	Open      FindingStatus = "open"
	Fixed     FindingStatus = "fixed"
	Withdrawn FindingStatus = "withdrawn"
)

// JSONSchema lists the statuses.
func (FindingStatus) JSONSchema() *jsonschema.Schema { return Enum(New, Open, Fixed, Withdrawn) }

// UnverifiedFinding is a claim whose quote was not found.
type UnverifiedFinding struct {
	Claim
	ID     string        `json:"id"`
	Status FindingStatus `json:"status,omitempty"`
	Reason string        `json:"reason"`
}

// Coverage says which changed files were reviewed and which were not.
type Coverage struct {
	Target  string        `json:"target" jsonschema_description:"What was reviewed, in words."`
	Files   []string      `json:"files"`
	Skipped []SkippedFile `json:"skipped"`
	Base    string        `json:"base,omitempty" jsonschema_description:"The commit compared against; absent where there is none."`
	Head    string        `json:"head,omitempty" jsonschema_description:"The reviewed commit, or HEAD for changes not yet committed."`
	// Unchanged counts the Files that the previous review covered as they are, and that were not sent again.
	Unchanged int `json:"unchanged,omitempty" jsonschema_description:"How many files were not sent again."`
}

// SkippedFile is a changed file that Codex did not review.
type SkippedFile struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
}

// Verdict sums up a review. The consultant works it out, not the model.
type Verdict string

// The verdicts. A review gets the first that fits.
const (
	NoChanges      Verdict = "no_changes"
	Incomplete     Verdict = "incomplete"
	NeedsAttention Verdict = "needs_attention"
	Skipped        Verdict = "skipped"
	Approve        Verdict = "approve"
)

// JSONSchema lists the verdicts.
func (Verdict) JSONSchema() *jsonschema.Schema {
	return Enum(NoChanges, Incomplete, NeedsAttention, Skipped, Approve)
}

// ReviewResponse is a checked review. Its own fields are never nil in a
// finished call; they are optional on the wire only for a pending one.
type ReviewResponse struct {
	AskResponse
	Verdict    Verdict             `json:"verdict,omitempty"`
	Findings   []Finding           `json:"findings,omitzero" jsonschema_description:"Located in the reviewed code, worst first. The place is checked, not the reasoning."`
	Unverified []UnverifiedFinding `json:"unverified,omitzero"`
	Coverage   *Coverage           `json:"coverage,omitempty"`
	ReviewID   string              `json:"reviewId,omitempty" jsonschema_description:"Pass it as previous to review again after a fix."`
	Resolved   []Finding           `json:"resolved,omitzero" jsonschema_description:"Earlier findings that Codex ruled fixed or withdrawn."`
	Patch      string              `json:"patch,omitempty" jsonschema_description:"All replacements as one diff, for git apply at the repository's top."`
	// Record is what a later review needs of this one. A server keeps it to itself.
	Record *ReviewRecord `json:"record,omitempty" jsonschema:"-"`
}

// ReviewRecord says exactly what a review covered. It holds digests, and no code.
type ReviewRecord struct {
	// Options is a digest of the options that shape the findings.
	Options string `json:"options"`
	// DefaultBranch means that no target was given, and the branch was reviewed against the default branch.
	DefaultBranch bool `json:"defaultBranch,omitempty"`
	// Files maps each path that was reviewed or quoted to a digest of its content.
	Files map[string]string `json:"files"`
	// Diffs maps each reviewed path to the digests of the pieces of its diff, with spaces between them.
	Diffs map[string]string `json:"diffs,omitempty"`
	// Neighbors maps each finding's id to digests of the lines above and below it.
	Neighbors map[string][2]string `json:"neighbors,omitempty"`
}
