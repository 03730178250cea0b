package schema

import (
	"encoding/json"
	"errors"
	"strconv"
	"strings"

	"github.com/invopop/jsonschema"
)

// Action is what an [Edit] does to its file.
type Action string

// The actions. Delete removes the whole file; text is removed by a Replace
// with empty new code.
const (
	Replace Action = "replace"
	Create  Action = "create"
	Delete  Action = "delete"
)

// JSONSchema lists the valid actions.
func (Action) JSONSchema() *jsonschema.Schema { return Enum(Replace, Create, Delete) }

// Edit is one proposed change to one file.
type Edit struct {
	Action      Action `json:"action" jsonschema_description:"delete removes the whole file."`
	File        string `json:"file" jsonschema_description:"Path relative to the working directory."`
	StartLine   int    `json:"startLine,omitempty" jsonschema_description:"The line, counted from 1, where oldCode starts."`
	OldCode     string `json:"oldCode" jsonschema_description:"The file's exact text to replace."`
	NewCode     string `json:"newCode" jsonschema_description:"The replacement, or a created file's whole text."`
	Description string `json:"description"`
}

// EditAnswer is the model's unchecked answer to an edit request.
type EditAnswer struct {
	Summary string `json:"summary"`
	Edits   []Edit `json:"edits"`
}

// UnmarshalJSON reads an answer from a model that may not have kept to the schema. It takes an action in
// any case and a line number in quotes. It refuses an edit with no newCode, which would pass for a removal.
func (a *EditAnswer) UnmarshalJSON(data []byte) error {
	var given struct {
		Summary string
		Edits   []struct {
			Edit
			StartLine json.Number `json:"startLine"`
			NewCode   *string     `json:"newCode"`
		}
	}
	if err := json.Unmarshal(data, &given); err != nil {
		return err
	}
	if *a = (EditAnswer{Summary: given.Summary}); given.Edits != nil {
		a.Edits = make([]Edit, len(given.Edits))
	}
	for i, e := range given.Edits {
		edit := e.Edit
		edit.Action = Action(strings.ToLower(string(edit.Action)))
		edit.StartLine, _ = strconv.Atoi(string(e.StartLine)) // anything else is no help, and is not needed
		if e.NewCode != nil {
			edit.NewCode = *e.NewCode
		} else if edit.Action == Replace || edit.Action == Create {
			return errors.New("an edit has no newCode")
		}
		a.Edits[i] = edit
	}
	return nil
}

// RejectedEdit is an edit that does not apply, as the model gave it.
type RejectedEdit struct {
	Edit
	Reason string `json:"reason"`
}

// JSONSchemaExtend allows any action, since an unknown one is a reason to reject.
func (RejectedEdit) JSONSchemaExtend(s *jsonschema.Schema) {
	s.Properties.Value("action").Enum = nil
}

// EditResponse is a checked set of edits. Its own fields are never nil in a
// finished call; they are optional on the wire only for a pending one.
type EditResponse struct {
	AskResponse
	Edits    []Edit         `json:"edits,omitzero" jsonschema_description:"Apply in order. Each oldCode is the file's exact text and occurs once at that step."`
	Rejected []RejectedEdit `json:"rejected,omitzero"`
	Patch    string         `json:"patch" jsonschema_description:"The edits as one unified diff, for git apply in cwd."`
}

// JSONSchemaExtend makes patch optional, for a pending call.
func (EditResponse) JSONSchemaExtend(s *jsonschema.Schema) {
	s.Required = For[AskResponse]().Required
}
