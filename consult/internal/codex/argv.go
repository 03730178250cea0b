package codex

import (
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/config"
)

// setting overrides a key of Codex's config with a TOML value.
type setting struct{ key, value string }

func off(feature string) setting { return setting{"features." + feature, "false"} }

// lock closes the ways in which Codex can write from outside its sandbox. A
// Codex that rejects any of them is not used.
var lock = []setting{
	// An escalated command runs unsandboxed, and an automatic reviewer can approve it.
	{"approval_policy", `"never"`},
	{"approvals_reviewer", `"user"`},
	// These run the user's programs, or remote tools that write.
	{"notify", "[]"},
	off("hooks"), off("shell_snapshot"),
	off("apps"), off("plugins"), off("skill_mcp_dependency_install"),
	// These save files of their own, or spend tokens that are not reported.
	off("image_generation"), off("memories"), off("goals"), off("multi_agent_v2"),
	{"agents.enabled", "false"},
	// The shell would see every variable, keys included.
	{"shell_environment_policy.inherit", `"core"`},
}

// economies only save tokens or time, so one that Codex rejects is left out.
var economies = []setting{
	{"skills.bundled.enabled", "false"},
	{"skills.include_instructions", "false"},
	{"tools.experimental_request_user_input.enabled", "false"},
	off("tool_suggest"), off("sleep_tool"),
	// Without this, Codex retries an unreachable endpoint for ever.
	off("unbounded_connection_retries"),
}

// noProjectDocs stops the search for AGENTS.md, for which Codex starts its
// sandbox when any path is denied.
var noProjectDocs = setting{"project_doc_max_bytes", "0"}

// profileName is random, since Codex would merge into our profile any of the
// same name in a config file, along with its writes.
var profileName = "ask-codex-" + strings.ToLower(rand.Text()[:12])

// launch is what can differ between two starts of one [Turn].
type launch struct {
	servers         map[string]config.Server
	skipProjectDocs bool
	scratch         scratch
}

// argv is the one place where a turn's command line is made: first runs,
// resumes and retries alike.
func (c *CLI) argv(t Turn, l launch) []string {
	settings := slices.Concat(lockSettings(t.Config.Reads, l.servers), []setting{
		{"model", quote(string(t.Model))},
		{"model_reasoning_effort", quote(string(t.Effort))},
		{"web_search", quote(string(t.WebSearch))},
	})
	if l.scratch.instructions != "" {
		settings = append(settings, setting{"model_instructions_file", quote(l.scratch.instructions)})
	}
	optional := slices.Clone(economies)
	if l.skipProjectDocs {
		optional = append(optional, noProjectDocs)
	}
	for _, s := range optional {
		if _, rejected := c.rejected.Load(s.key); !rejected {
			settings = append(settings, s)
		}
	}
	// Saved allow rules would run a command unsandboxed.
	args := append([]string{"exec", "--json", "--ignore-rules", "--skip-git-repo-check", "--cd=" + t.Config.Dir}, flags(settings)...)
	if l.scratch.schema != "" {
		args = append(args, "--output-schema="+l.scratch.schema)
	}
	// Every option stands before resume: after it, some are refused, and on
	// older versions one discards all the others.
	switch {
	case t.Resume != "":
		args = append(args, "resume", string(t.Resume))
	case !t.Save:
		args = append(args, "--ephemeral")
	}
	return append(args, "-")
}

func lockSettings(reads config.Reads, servers map[string]config.Server) []setting {
	return slices.Concat(lock, sandboxSettings(reads), []setting{serversOff(servers)})
}

func flags(settings []setting) []string {
	var args []string
	for _, s := range settings {
		// Every version refuses an unknown feature here; some ignore an unknown -c.
		if feature, ok := strings.CutPrefix(s.key, "features."); ok {
			args = append(args, "--disable", feature)
		} else {
			args = append(args, "-c", s.key+"="+s.value)
		}
	}
	return args
}

// sandboxSettings select a profile that reads what the user's does and writes
// nothing. The --sandbox flag would drop the user's denials.
func sandboxSettings(reads config.Reads) []setting {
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

// serversOff disables MCP servers, which run outside the sandbox. Codex refuses
// an entry that has no transport, so one is given in case it does not load the
// file that named the server.
func serversOff(servers map[string]config.Server) setting {
	entries := map[string]string{}
	for name, server := range servers {
		entry := map[string]string{"enabled": "false"}
		switch {
		case server.URL != "":
			entry["url"] = `"http://127.0.0.1:0/"`
		case server.Command != "":
			entry["command"] = `"false"`
		}
		entries[name] = table(entry)
	}
	return setting{"mcp_servers", table(entries)}
}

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
