// Package agents defines named agents: from variables, from a TOML file, and
// as new configuration.
package agents

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// The names of an agent's further tools end in these.
const (
	ReplySuffix = "_reply"
	EditSuffix  = "_edit"
)

// FactoryTool is the name of the tool that designs agents.
const FactoryTool = "create_codex_mcp"

// maxNameLength leaves room for a suffix in the 64 characters that clients allow.
const maxNameLength = 64 - len(ReplySuffix)

// builtInTools are served beside the agents.
var builtInTools = []string{"ping", "get-usage-stats", "wait-for-codex", FactoryTool}

// Agent is a specialist with tools of its own. It has no way to ask for a write.
type Agent struct {
	Name               string           `toml:"-"`
	Description        string           `toml:"description,omitempty"`
	Model              schema.Model     `toml:"model,omitempty"`
	Effort             schema.Effort    `toml:"effort,omitempty"`
	Cwd                string           `toml:"cwd,omitempty"`
	AdditionalDirs     []string         `toml:"additional_dirs,omitempty"`
	WebSearch          schema.WebSearch `toml:"web_search,omitempty"`
	Instructions       string           `toml:"instructions,omitempty"`
	AppendInstructions string           `toml:"append_instructions,omitempty"`
	Persist            *bool            `toml:"persist,omitempty"`
	APIKeyEnv          string           `toml:"api_key_env,omitempty"`
	Edits              bool             `toml:"edits,omitempty"`

	apiKey string
}

// Persists reports whether the agent saves its threads.
func (a Agent) Persists() bool { return a.Persist == nil || *a.Persist }

// ToolNames lists the agent's tools.
func (a Agent) ToolNames() []string {
	names := []string{a.Name}
	if a.Persists() {
		names = append(names, a.Name+ReplySuffix)
	}
	if a.Edits {
		names = append(names, a.Name+EditSuffix)
	}
	return names
}

// Settings fills in what a call leaves to the agent.
func (a Agent) Settings(s consult.Settings) consult.Settings {
	s.Model, s.Effort = cmp.Or(s.Model, a.Model), cmp.Or(s.Effort, a.Effort)
	s.DefaultDir, s.Defaults, s.APIKey = a.Cwd, consult.FromCodexConfig, a.apiKey
	return s
}

// Request adds the agent's instructions and directories to a call's.
func (a Agent) Request(r consult.Request) consult.Request {
	r.Role, r.Instructions = a.Instructions, a.AppendInstructions+"\n"+r.Instructions
	r.WebSearch = cmp.Or(r.WebSearch, a.WebSearch)
	r.IncludeDirs = slices.Concat(a.AdditionalDirs, r.IncludeDirs)
	if a.Cwd != "" {
		r.IncludeDirs = append(r.IncludeDirs, a.Cwd)
	}
	return r
}

// check returns the first fault, with the TOML key that has it: "" for the name.
func (a Agent) check() (key string, err error) {
	var searchErr error
	if a.Effort == schema.Minimal && cmp.Or(a.WebSearch, schema.NoSearch) != schema.NoSearch {
		searchErr = fmt.Errorf("the API does not allow web search at minimal effort. "+
			"Use low or more, or %s", schema.NoSearch)
	}
	for _, fault := range []struct {
		key string
		err error
	}{
		{"", checkName(a.Name)}, {"model", a.Model.Validate()}, {"effort", a.Effort.Validate()},
		{"web_search", cmp.Or(a.WebSearch.Validate(), searchErr)},
	} {
		if fault.err != nil {
			return fault.key, fault.err
		}
	}
	return "", nil
}

func checkName(name string) error {
	if slices.Contains(builtInTools, name) {
		return fmt.Errorf("%q is the name of a built-in tool. Use another, such as %s_agent", name, toolName(name))
	}
	if !regexp.MustCompile(`^[\w-]+$`).MatchString(name) || len(name) > maxNameLength {
		return fmt.Errorf("%.80q is not a tool name. Use up to %d letters, digits and underscores, as in %s",
			name, maxNameLength, toolName(name))
	}
	return nil
}

// toolName makes a valid tool name of any text.
func toolName(text string) string {
	name := regexp.MustCompile(`\W+`).ReplaceAllString(text, "_")
	return cmp.Or(strings.Trim(name[:min(len(name), maxNameLength)], "_"), "agent")
}
