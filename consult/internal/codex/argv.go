package codex

import (
	"crypto/rand"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/config"
)

// setting overrides a key of Codex's config with a TOML value.
type setting struct{ key, value string }

func off(feature string) setting { return setting{"features." + feature, "false"} }

// lock holds the settings that keep Codex from writing or reading by itself. The main wall is not among them:
// it is the variable that leaves Codex with no place to run a command (see [binary.command]).
// A Codex that rejects any of them is not used.
var lock = []setting{
	// These take away the tools that need such a place, and would stop a write if it had one.
	off("shell_tool"), off("view_image"), {"default_permissions", `":read-only"`}, {"approval_policy", `"never"`},
	// These run the user's programs, or remote tools.
	{"notify", "[]"}, off("hooks"), off("apps"), off("plugins"), off("skill_mcp_dependency_install"),
	// These save files of their own, or spend tokens that are not reported.
	off("image_generation"), off("memories"), off("goals"), off("multi_agent_v2"), {"agents.enabled", "false"},
}

// optional holds the settings that only save tokens or time, so one that Codex rejects is left out.
var optional = []setting{
	{"include_permissions_instructions", "false"}, {"include_environment_context", "false"},
	{"skills.bundled.enabled", "false"}, {"skills.include_instructions", "false"},
	{"orchestrator.skills.enabled", "false"}, {"tools.experimental_request_user_input.enabled", "false"},
	// Codex would cut the middle out of a long result, or out of several that were asked for at once.
	{"tool_output_token_limit", "50000"},
	off("tool_suggest"), off("sleep_tool"),
	// Without this, Codex retries an unreachable endpoint for ever.
	off("unbounded_connection_retries"),
}

// Codex spends a sixth of its start on opening databases, of which a turn that is not saved needs none. It does
// without them if their directory cannot be made, so such a turn names one inside a file. This too is optional.
const (
	databaseKey = "sqlite_home"
	noDatabase  = "no-database-wanted"
)

// argv is the one place where a turn's command line is made: first runs, resumes and retries alike.
func (b *binary) argv(t Turn, locked []setting, files scratch) []string {
	settings := slices.Concat(locked, skillsOff(t.Config.Env, t.wholePrompt), []setting{
		{"model", quote(string(t.Model))},
		{"model_reasoning_effort", quote(string(t.Effort))},
		{"web_search", quote(string(t.WebSearch))},
		{"model_instructions_file", quote(files.instructions)},
	})
	wanted := optional
	if t.Resume == "" && !t.Save {
		wanted = append(slices.Clip(wanted), setting{databaseKey, quote(filepath.Join(files.instructions, noDatabase))})
	}
	for _, s := range wanted {
		if _, rejected := b.rejected.Load(s.key); !rejected {
			settings = append(settings, s)
		}
	}
	// No command runs, so a broken file of rules for commands need not fail the call.
	args := append([]string{"exec", "--json", "--ignore-rules", "--skip-git-repo-check", "--cd=" + t.Dir},
		flags(settings)...)
	if files.schema != "" {
		args = append(args, "--output-schema="+files.schema)
	}
	for _, image := range files.images {
		args = append(args, "--image="+image)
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

// lockSettings is the whole lock for one project: no MCP server but ours, and nothing of the project's own config.
func lockSettings(cfg *config.Config, others map[string]config.Server, ours *toolServer) []setting {
	projects := map[string]string{}
	for _, dir := range cfg.ProjectKeys() {
		projects[dir] = `{trust_level="untrusted"}`
	}
	servers := map[string]string{ours.name: ours.entry()}
	for name, server := range others {
		// Codex refuses an entry that has no transport, so one is given in case
		// it does not load the file that named the server.
		entry := map[string]string{"enabled": "false"}
		switch {
		case server.URL != "":
			entry["url"] = `"http://127.0.0.1:0/"`
		case server.Command != "":
			entry["command"] = `"false"`
		}
		servers[name] = table(entry)
	}
	return append(slices.Clip(lock), setting{"projects", table(projects)}, setting{"mcp_servers", table(servers)})
}

// offline selects a provider that cannot be reached, for a probe that must contact nobody.
func offline() []setting {
	name := "offline-" + strings.ToLower(rand.Text())
	return []setting{{"model_provider", quote(name)},
		{"model_providers." + name, `{name="none",base_url="http://127.0.0.1:0"}`}}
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
