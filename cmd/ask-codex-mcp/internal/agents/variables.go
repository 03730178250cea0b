package agents

import (
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/settings"
)

// writeAdvice is what to use in place of a write mode.
const writeAdvice = "For changes, give the agent `edits = true` in a TOML file, and it proposes checked patches"

// Team is what one server serves.
type Team struct {
	ServerName string
	// FactoryOnly means that there are no agents.
	FactoryOnly bool
	Agents      []Agent
}

// Load reads the agents in file or, if that is empty, one agent from the variables.
func Load(file string, getenv func(string) string) (Team, error) {
	var team Team
	err := settings.Read(getenv, team.Variables())
	switch {
	case err != nil || team.FactoryOnly:
	case file != "":
		team.Agents, err = readFile(file, getenv)
	default:
		agent := Agent{Name: "codex"}
		err = agent.read(getenv)
		team.Agents = []Agent{agent}
	}
	return team, err
}

// WithoutKeys removes the agents' own keys from an environment, so that each
// reaches only its agent's runs. CODEX_API_KEY stays, being everyone's default.
func (t Team) WithoutKeys(env []string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		holdsKey := func(a Agent) bool { return a.APIKeyEnv != "" && a.APIKeyEnv == name }
		return name != "CODEX_API_KEY" && slices.ContainsFunc(t.Agents, holdsKey)
	})
}

// Keys returns the agents' own keys.
func (t Team) Keys() (keys []string) {
	for _, a := range t.Agents {
		keys = append(keys, a.apiKey)
	}
	return keys
}

// Variables lists the variables that hold with or without a file.
func (t *Team) Variables() []settings.Variable {
	return []settings.Variable{
		{Name: "CODEX_SERVER_NAME", Set: settings.Text(&t.ServerName)},
		{Name: "CODEX_FACTORY_ONLY", Set: settings.Bool(&t.FactoryOnly)},
		{Name: "CODEX_SANDBOX_MODE", Set: func(value string) error {
			return settings.CheckSandbox(value, writeAdvice)
		}},
		{Name: "CODEX_APPROVAL_POLICY", Set: settings.CheckApproval},
		{Name: "CODEX_NETWORK_ACCESS", Set: func(value string) error {
			if allowed, err := strconv.ParseBool(value); err != nil || allowed {
				return errors.New("an agent never gets the network. Set it to false; " +
					"CODEX_WEB_SEARCH allows web searches")
			}
			return nil
		}},
	}
}

// Variables lists the variables that define an agent where there is no file.
func (a *Agent) Variables() []settings.Variable {
	return []settings.Variable{
		// codex-octopus serves a hyphen as an underscore, and clients know the tools by those names.
		{Name: "CODEX_TOOL_NAME", Set: func(value string) error {
			if err := checkName(value); err != nil {
				return err
			}
			a.Name = strings.ReplaceAll(value, "-", "_")
			return checkName(a.Name)
		}},
		{Name: "CODEX_DESCRIPTION", Set: settings.Text(&a.Description)},
		{Name: "CODEX_MODEL", Set: settings.Valid(&a.Model)},
		{Name: "CODEX_EFFORT", Set: settings.Valid(&a.Effort)},
		{Name: "CODEX_CWD", Set: func(value string) error {
			a.Cwd = anchor("", value)
			return nil
		}},
		{Name: "CODEX_ADDITIONAL_DIRS", Set: a.setDirs},
		{Name: "CODEX_WEB_SEARCH", Set: settings.Valid(&a.WebSearch)},
		{Name: "CODEX_INSTRUCTIONS", Set: settings.Text(&a.Instructions)},
		{Name: "CODEX_APPEND_INSTRUCTIONS", Set: settings.Text(&a.AppendInstructions)},
		{Name: "CODEX_PERSIST_SESSION", Set: func(value string) error {
			a.Persist = new(bool)
			return settings.Bool(a.Persist)(value)
		}},
	}
}

// read fills in the agent from the variables.
func (a *Agent) read(getenv func(string) string) error {
	if err := settings.Read(getenv, a.Variables()); err != nil {
		return err
	}
	key, err := a.check()
	return settings.Named("CODEX_"+strings.ToUpper(key), err)
}

// setDirs takes paths between commas or, for those that hold one, a JSON array.
func (a *Agent) setDirs(value string) error {
	var dirs []string
	if json.Unmarshal([]byte(value), &dirs) != nil {
		dirs = strings.Split(value, ",")
	}
	for _, dir := range dirs {
		if dir = strings.TrimSpace(dir); dir != "" {
			a.AdditionalDirs = append(a.AdditionalDirs, dir)
		}
	}
	return nil
}

// anchor makes a path independent of a call's directory. An empty one stays
// empty, and the consultant expands ~.
func anchor(base, path string) string {
	if path == "" || filepath.IsAbs(path) || strings.HasPrefix(path, "~") {
		return path
	}
	if abs, err := filepath.Abs(filepath.Join(base, path)); err == nil {
		return abs
	}
	return path
}
