package render

import (
	"bytes"
	"encoding/json"
)

// JSON renders a result as indented JSON that is safe on a terminal.
func JSON[T any](v T) string {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(v); err != nil {
		panic(err) // results hold nothing that JSON cannot
	}
	// The controls that the encoder leaves are all inside strings, where the same escapes hold.
	return escapeControls(b.String())
}
