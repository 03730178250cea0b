package cloud

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"strings"
)

// Finding is a finding as the service sends it. Any field may be absent, and
// its status and criticality are strings because the service may add values.
type Finding struct {
	HID               string                  `json:"hid"`
	BackendID         Text                    `json:"id"`
	Version           Optional[int64]         `json:"version"`
	RepoURL           string                  `json:"repo_url"`
	Status            string                  `json:"status"`
	Criticality       string                  `json:"criticality"`
	CriticalityReason string                  `json:"criticality_reason"`
	ResolutionReason  string                  `json:"resolution_reason"`
	UpdatedAt         Text                    `json:"updated_at"`
	Analysis          Analysis                `json:"commit_analysis"`
	Proposal          Optional[proposedPatch] `json:"proposed_patch"`
}

// Analysis is what the scan found.
type Analysis struct {
	Title             string          `json:"title"`
	Description       string          `json:"description"`
	CommitHash        string          `json:"commit_hash"`
	StillExistsInHead Text            `json:"still_exists_in_head"`
	ValidationReport  Text            `json:"validation_report"`
	ValidationStr     Text            `json:"validation_str"`
	FixCheckReport    Text            `json:"last_fix_check_report"`
	AttackPath        json.RawMessage `json:"attack_path_analysis"`
	RelevantLines     []Lines         `json:"relevant_lines"`
}

// Lines is a place in the code. The service names its file in either field.
type Lines struct {
	Path     string `json:"path"`
	FilePath string `json:"file_path"`
	Start    int    `json:"start_line_number"`
	End      int    `json:"end_line_number"`
	Comment  string `json:"comment"`
	Content  string `json:"content"`
}

// Patch is a fix that the service generated.
type Patch struct {
	Diff          string        `json:"diff"`
	BaseCommit    string        `json:"base_commit_sha"`
	FilesModified Optional[int] `json:"files_modified"`
	LinesAdded    Optional[int] `json:"lines_added"`
	LinesRemoved  Optional[int] `json:"lines_removed"`
	CommitMessage string        `json:"commit_message"`
}

// PullRequest is one that the service opened for a finding.
type PullRequest struct {
	Number int    `json:"number,omitempty"`
	URL    string `json:"url,omitempty"`
	State  string `json:"state,omitempty"`
	Title  string `json:"title,omitempty"`
}

type proposedPatch struct {
	LatestTask struct {
		TaskTurn struct {
			Turn turn `json:"turn"`
		} `json:"codex_task_turn"`
	} `json:"latest_task"`
}

type turn struct {
	PullRequest PullRequest `json:"pull_request_data"`
	OutputItems []struct {
		Type  string `json:"type"`
		Patch Patch  `json:"output_diff"`
	} `json:"output_items"`
}

// ID is the name under which the finding is fetched and changed.
func (f Finding) ID() string { return cmp.Or(f.HID, string(f.BackendID)) }

// Patch returns the generated fix, or nil if there is no diff.
func (f Finding) Patch() *Patch {
	for _, item := range f.turn().OutputItems {
		if item.Type == "pr" && strings.TrimSpace(item.Patch.Diff) != "" {
			return &item.Patch
		}
	}
	return nil
}

// PullRequest returns the service's pull request, or nil.
func (f Finding) PullRequest() *PullRequest {
	if pr := f.turn().PullRequest; pr != (PullRequest{}) {
		return &pr
	}
	return nil
}

func (f Finding) turn() turn {
	if f.Proposal.Value == nil {
		return turn{}
	}
	return f.Proposal.Value.LatestTask.TaskTurn.Turn
}

// recognised tells a finding from some other object, such as a bare status.
func (f Finding) recognised() bool {
	return cmp.Or(f.ID(), f.RepoURL, f.Criticality, f.Analysis.Title, f.Analysis.Description) != "" ||
		f.Version.Value != nil || f.Proposal.Value != nil
}

// isAcknowledgement reports whether the reply to a write only confirms it, as
// {"id":"f1","status":"success"} does, and so says nothing of the finding's state.
func (f Finding) isAcknowledgement() bool {
	return !f.recognised() || !Open.Holds(f.Status) && !Closed.Holds(f.Status)
}

// Optional is a value whose zero has a meaning, so that its absence must be told apart.
type Optional[T any] struct {
	// Value is nil if the service sent nothing, null or a value of another type.
	Value *T
}

// UnmarshalJSON implements [json.Unmarshaler].
func (o *Optional[T]) UnmarshalJSON(data []byte) error {
	// An error that names a field is about a part of the value, and the rest of it stands.
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](json.Unmarshal(data, &o.Value)); ok && wrong.Field == "" {
		o.Value = nil
	}
	return nil
}

// Text is a value that is only passed on, so its JSON type does not matter: a
// string is itself, null is empty, and anything else is its JSON.
type Text string

// UnmarshalJSON implements [json.Unmarshaler].
func (t *Text) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(t)) == nil {
		return nil
	}
	var compact bytes.Buffer
	err := json.Compact(&compact, data)
	*t = Text(compact.String())
	return err
}
