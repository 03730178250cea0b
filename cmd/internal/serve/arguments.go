package serve

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/invopop/jsonschema"
)

// geminiOrdering is an argument that Gemini CLI adds to every tool, to order
// its own calls. It means nothing to a server.
const geminiOrdering = "wait_for_previous"

// decodeArguments repairs what models and clients commonly get wrong, checks
// the arguments against s, and decodes them.
func decodeArguments[In any](raw json.RawMessage, s *jsonschema.Schema) (in In, err error) {
	var args map[string]any
	if len(raw) > 0 && json.Unmarshal(raw, &args) != nil {
		return in, errors.New("the arguments must be a JSON object")
	}
	delete(args, geminiOrdering)
	if err := repairObject(args, s); err != nil {
		return in, err
	}
	repaired, err := json.Marshal(args)
	if err != nil {
		return in, err
	}
	err = json.Unmarshal(repaired, &in)
	return in, err
}

// repairObject repairs each value of args in place, and removes those that are unset.
func repairObject(args map[string]any, s *jsonschema.Schema) error {
	for _, name := range slices.Sorted(maps.Keys(args)) {
		property, known := s.Properties.Get(name)
		if !known {
			valid := slices.Collect(s.Properties.KeysFromOldest())
			if len(valid) == 0 {
				return fmt.Errorf("unknown argument %.80q; this tool takes none", name)
			}
			return fmt.Errorf("unknown argument %.80q; the valid names are %s", name, strings.Join(valid, ", "))
		}
		if isUnset(args[name], property) {
			delete(args, name)
			continue
		}
		value, err := repair(args[name], property)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		args[name] = value
	}
	for _, name := range s.Required {
		if _, given := args[name]; !given {
			return fmt.Errorf("%s is required", name)
		}
	}
	return nil
}

// isUnset reports whether v is a client's way to leave an option out. Free text
// keeps its empty string: a string field reads that as unset anyway, and a
// pointer field can give it a meaning.
func isUnset(v any, s *jsonschema.Schema) bool {
	isFreeText := s.Type == "string" && s.Enum == nil
	return v == nil || v == "" && !isFreeText
}

// repair returns v as the type that s asks for, or says what is wrong with it.
func repair(v any, s *jsonschema.Schema) (any, error) {
	if text, ok := v.(string); ok && s.Type != "string" {
		v = unquote(text, s)
	}
	switch v := v.(type) {
	case string:
		if s.Type == "string" {
			return v, checkEnum(v, s)
		}
	case bool:
		if s.Type == "boolean" {
			return v, nil
		}
	case float64:
		if s.Type == "integer" && v == float64(int64(v)) {
			return v, checkRange(v, s)
		}
	case []any:
		if s.Type == "array" {
			return repairItems(v, s.Items)
		}
	case map[string]any:
		if s.Type == "object" {
			return v, repairObject(v, s)
		}
	}
	return nil, fmt.Errorf("must be a JSON %s", s.Type)
}

// unquote reads a value that was sent as a string of JSON. Where a list is
// wanted, any other string is its one item.
func unquote(text string, s *jsonschema.Schema) any {
	var v any
	err := json.Unmarshal([]byte(text), &v)
	if _, isList := v.([]any); s.Type == "array" && !isList {
		return []any{text}
	}
	if err != nil {
		return text
	}
	return v
}

// repairItems drops the items that are blank, as in the [""] of an unset list.
func repairItems(items []any, s *jsonschema.Schema) ([]any, error) {
	var repaired []any
	for i, item := range items {
		if item == nil || item == "" {
			continue
		}
		value, err := repair(item, s)
		if err != nil {
			return nil, fmt.Errorf("item %d: %w", i+1, err)
		}
		repaired = append(repaired, value)
	}
	return repaired, nil
}

func checkEnum(v string, s *jsonschema.Schema) error {
	if s.Enum == nil || slices.Contains(s.Enum, any(v)) {
		return nil
	}
	names := make([]string, len(s.Enum))
	for i, name := range s.Enum {
		names[i] = fmt.Sprint(name)
	}
	return fmt.Errorf("%.80q is not one of %s", v, strings.Join(names, ", "))
}

func checkRange(v float64, s *jsonschema.Schema) error {
	if least, err := s.Minimum.Float64(); err == nil && v < least {
		return fmt.Errorf("must be at least %s", s.Minimum)
	}
	if most, err := s.Maximum.Float64(); err == nil && v > most {
		return fmt.Errorf("must be at most %s", s.Maximum)
	}
	return nil
}
