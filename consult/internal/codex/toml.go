package codex

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// table writes an inline TOML table of values that are TOML already.
func table(values map[string]string) string {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(values)) {
		pairs = append(pairs, quote(key)+"="+values[key])
	}
	return "{" + strings.Join(pairs, ",") + "}"
}

// quote writes a TOML string.
func quote(s string) string {
	var b strings.Builder
	for _, r := range s {
		if r < ' ' || r == 0x7f || r == '"' || r == '\\' {
			fmt.Fprintf(&b, `\u%04X`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return `"` + b.String() + `"`
}
