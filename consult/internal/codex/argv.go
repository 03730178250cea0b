package codex

import (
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
	// Codex would follow an AGENTS.md that links to those variables, so the prompt carries that file.
	{"project_doc_max_bytes", "0"},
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

// argv is the one place where a turn's command line is made: first runs,
// resumes and retries alike.
func (c *CLI) argv(t Turn, servers map[string]config.Server, files scratch) []string {
	settings := slices.Concat(lockSettings(t.Config, servers), []setting{
		{"model", quote(string(t.Model))},
		{"model_reasoning_effort", quote(string(t.Effort))},
		{"web_search", quote(string(t.WebSearch))},
	})
	if files.instructions != "" {
		settings = append(settings, setting{"model_instructions_file", quote(files.instructions)})
	}
	for _, s := range economies {
		if _, rejected := c.rejected.Load(s.key); !rejected {
			settings = append(settings, s)
		}
	}
	// Saved allow rules would run a command unsandboxed.
	args := append([]string{"exec", "--json", "--ignore-rules", "--skip-git-repo-check", "--cd=" + t.Config.Dir}, flags(settings)...)
	if files.schema != "" {
		args = append(args, "--output-schema="+files.schema)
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

func lockSettings(cfg *config.Config, servers map[string]config.Server) []setting {
	return slices.Concat(lock, profileSettings(cfg.Reads), []setting{
		serversOff(servers),
		// A project's config could move these into the project.
		{"sqlite_home", quote(cfg.StateDir)},
		{"log_dir", quote(cfg.LogDir)},
	})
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
