// Package schema holds the values that cross the consultant's edges: options,
// results and failures. It also makes the JSON Schemas that describe them.
package schema

import (
	"slices"

	"github.com/invopop/jsonschema"
)

// For describes T to an MCP client. The schema has single types and no $ref,
// since several clients reject anything else. Fields tagged omitempty or
// omitzero are optional.
func For[T any]() *jsonschema.Schema {
	reflector := jsonschema.Reflector{Anonymous: true, DoNotReference: true}
	s := reflector.Reflect(new(T))
	s.Version = ""
	return s
}

// Strict describes T to the model, in the strict form of OpenAI's structured
// outputs: every property is required, and an optional one may be null.
func Strict[T any]() *jsonschema.Schema {
	s := For[T]()
	requireAll(s)
	return s
}

func requireAll(s *jsonschema.Schema) {
	if s.Items != nil {
		requireAll(s.Items)
	}
	if s.Properties == nil {
		return
	}
	for name, property := range s.Properties.FromOldest() {
		requireAll(property)
		if slices.Contains(s.Required, name) {
			continue
		}
		s.Required = append(s.Required, name)
		property.AnyOf = []*jsonschema.Schema{{Type: property.Type}, {Type: "null"}}
		property.Type = ""
	}
}
