package render

import (
	"bytes"
	"encoding/json"
)

// JSON renders a result as indented JSON that is safe on a terminal and in a CI log.
func JSON[T any](v T) string {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(v); err != nil {
		panic(err) // results hold nothing that JSON cannot
	}
	// All that is left to escape is inside strings, where the escapes decode to the same text.
	return escapeMarkers(escapeControls(b.String()))
}
