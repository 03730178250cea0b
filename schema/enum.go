package schema

import (
	"fmt"
	"slices"
	"strings"

	"github.com/invopop/jsonschema"
)

// Enum describes a string type that takes one of values. It is the body of
// such a type's JSONSchema method.
func Enum[T ~string](values ...T) *jsonschema.Schema {
	s := &jsonschema.Schema{Type: "string"}
	for _, v := range values {
		s.Enum = append(s.Enum, string(v))
	}
	return s
}

// checkEnum accepts one of values, or the empty string, which means unset.
func checkEnum[T ~string](v T, values []T) error {
	if v == "" || slices.Contains(values, v) {
		return nil
	}
	names := make([]string, len(values))
	for i, value := range values {
		names[i] = string(value)
	}
	return fmt.Errorf("%q is not one of %s", string(v), strings.Join(names, ", "))
}
