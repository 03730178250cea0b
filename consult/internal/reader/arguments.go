package reader

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// maxListItems limits a list among the arguments, and maxTextBytes each of its items.
const (
	maxListItems = 200
	maxTextBytes = 32 << 10
)

// arguments are those of any tool, which uses the ones that its definition names.
type arguments struct {
	Path, Rev, Pattern, Command, Search, Cmd text
	Paths, Globs, Revs                       list
	Start, End, Context, Limit, Depth        number
	Fixed, IgnoreCase, Stat                  flag
}

func (a *arguments) byName() map[string]json.Unmarshaler {
	return map[string]json.Unmarshaler{
		"path": &a.Path, "rev": &a.Rev, "pattern": &a.Pattern, "command": &a.Command, "search": &a.Search,
		"cmd": &a.Cmd, "paths": &a.Paths, "globs": &a.Globs, "revs": &a.Revs, "start": &a.Start, "end": &a.End,
		"context": &a.Context, "limit": &a.Limit, "depth": &a.Depth, "fixed": &a.Fixed,
		"ignore_case": &a.IgnoreCase, "stat": &a.Stat,
	}
}

// parseArguments forgives whatever has only one reading, since an error costs the model a round trip: null, a
// string for a list, a number in quotes, and the singular of a list's name.
func parseArguments(t tool, raw json.RawMessage) (arguments, error) {
	var a arguments
	var given, known map[string]json.RawMessage
	_ = json.Unmarshal([]byte("{"+t.properties+"}"), &known) // a test holds that it parses
	takes := t.name + " takes an object with " + strings.Join(slices.Sorted(maps.Keys(known)), ", ")
	if len(raw) > 0 && json.Unmarshal(raw, &given) != nil {
		return a, errors.New(takes)
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		value := given[name]
		if known[name+"s"] != nil {
			name += "s"
		}
		if string(value) == "null" {
			continue
		} else if known[name] == nil {
			return a, fmt.Errorf("%.40q is not an argument: %s", name, takes)
		} else if err := a.byName()[name].UnmarshalJSON(value); err != nil {
			return a, fmt.Errorf("%s %w", name, err)
		}
	}
	if required, ok := a.byName()[t.required].(*text); ok && *required == "" {
		return a, fmt.Errorf("%s is required: %s", t.required, takes)
	}
	return a, nil
}

// text is a string. A number stands for its digits, as in a revision.
type text string

func (t *text) UnmarshalJSON(data []byte) error {
	if _, err := strconv.ParseFloat(string(data), 64); err == nil {
		data = []byte(`"` + string(data) + `"`)
	}
	switch {
	case json.Unmarshal(data, (*string)(t)) != nil:
		return errors.New("must be a string")
	case len(*t) > maxTextBytes:
		return fmt.Errorf("is longer than %d bytes", maxTextBytes)
	case strings.ContainsRune(string(*t), 0):
		return errors.New("must not hold a NUL character")
	}
	return nil
}

// list is a list of strings, none of them empty. One string stands for a list of one.
type list []string

func (l *list) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	var items []text
	if err := json.Unmarshal(data, &items); err != nil {
		return fmt.Errorf("is a list, each item of which %w", err)
	} else if len(items) > maxListItems {
		return fmt.Errorf("has more than %d items. Name a directory, or make several calls", maxListItems)
	}
	for _, item := range items {
		if item != "" {
			*l = append(*l, string(item))
		}
	}
	return nil
}

// number is a whole number. Zero stands for the default.
type number int

func (n *number) UnmarshalJSON(data []byte) error {
	value, err := strconv.ParseFloat(cmp.Or(strings.Trim(string(data), `" `), "0"), 64)
	if err != nil || math.IsNaN(value) {
		return errors.New("must be a number")
	}
	*n = number(max(-1e9, min(value, 1e9)))
	return nil
}

// or returns the number if it is positive, else a default.
func (n number) or(fallback int) int {
	if n > 0 {
		return int(n)
	}
	return fallback
}

type flag bool

func (f *flag) UnmarshalJSON(data []byte) error {
	value, err := strconv.ParseBool(cmp.Or(strings.Trim(string(data), `" `), "false"))
	if err != nil {
		return errors.New("must be true or false")
	}
	*f = flag(value)
	return nil
}
