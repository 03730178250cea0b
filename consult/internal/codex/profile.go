package codex

import (
	"crypto/rand"
	"fmt"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/config"
)

// profileName is random, since Codex would merge into our profile any of the
// same name in a config file, along with its writes.
var profileName = "ask-codex-" + strings.ToLower(rand.Text()[:12])

// profileSettings select a profile that reads what the user's does and writes
// nothing. The --sandbox flag would drop the user's denials.
func profileSettings(reads config.Reads) []setting {
	access := map[bool]string{true: `"read"`, false: `"deny"`}
	below := map[string]map[string]string{}
	for place, readable := range reads.Entries {
		if below[place.Base] == nil {
			below[place.Base] = map[string]string{}
		}
		below[place.Base][place.Sub] = access[readable]
	}
	filesystem := map[string]string{}
	for base, subs := range below {
		if own, ok := subs[""]; ok {
			if len(subs) == 1 {
				filesystem[base] = own
				continue
			}
			delete(subs, "")
			subs["."] = own
		}
		filesystem[base] = table(subs)
	}
	if reads.GlobDepth > 0 {
		filesystem["glob_scan_max_depth"] = fmt.Sprint(reads.GlobDepth)
	}
	profile := map[string]string{"filesystem": table(filesystem)}
	if reads.Everywhere {
		profile["extends"] = `":read-only"`
	}
	if len(reads.Roots) > 0 {
		roots := map[string]string{}
		for _, root := range reads.Roots {
			roots[root] = "true"
		}
		profile["workspace_roots"] = table(roots)
	}
	return []setting{{"default_permissions", quote(profileName)}, {"permissions." + profileName, table(profile)}}
}
