package serve

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// Result is a tool's answer in both of its forms, since clients show their
// model one or the other. A tool can return another's Result as its own answer.
type Result struct {
	Value any
	Text  string
}

// MarshalJSON returns the JSON of the result's value.
func (r Result) MarshalJSON() ([]byte, error) { return json.Marshal(r.Value) }

// escapingNote goes with an answer that holds any of the three characters.
// Claude Code moves a call to the background after two minutes, and then shows
// its model the structured result with XML entities in their place. A server
// cannot tell when that happens, so the note carries a sample for the model to check.
const escapingNote = "If you see XML entities here: < > & (less-than, greater-than, ampersand), " +
	"your client has escaped this whole result. Then decode them once before you use its code or patch."

// consultation is a pointer to any type that embeds [schema.AskResponse].
type consultation interface{ Common() *schema.AskResponse }

// newResult renders out with text or, if that is nil, as JSON. The answer of a
// consultation first gets the call's warnings and, if it needs one, a note.
func newResult[Out any](out Out, warnings []string, text func(Out) string) (Result, error) {
	var asJSON strings.Builder
	encoder := json.NewEncoder(&asJSON)
	encoder.SetEscapeHTML(false) // A model may read this, and code is full of < and &.
	if err := encoder.Encode(out); err != nil {
		return Result{}, err
	}
	if text == nil {
		return Result{Value: out, Text: asJSON.String()}, nil
	}
	if answer, ok := any(&out).(consultation); ok {
		common := answer.Common()
		common.Warnings = slices.Concat(common.Warnings, warnings)
		if strings.ContainsAny(asJSON.String(), "<>&") {
			common.Note = escapingNote
		}
	}
	return Result{Value: out, Text: text(out)}, nil
}

// withWarnings adds warnings to err, if it is a [*schema.Failure].
func withWarnings(err error, warnings []string) error {
	failure, ok := errors.AsType[*schema.Failure](err)
	if !ok || len(warnings) == 0 {
		return err
	}
	warned := *failure
	warned.Warnings = slices.Concat(failure.Warnings, warnings)
	return &warned
}
