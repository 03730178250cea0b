package agents

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/clients"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/settings"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// maxOptionBytes limits an option of an [Order], which must fit in a variable on every system.
const maxOptionBytes = 32_000

// Order describes an agent to be designed.
type Order struct {
	Description        string           `json:"description" jsonschema_description:"What the agent is for. It becomes its tool's description."`
	Name               string           `json:"name,omitempty" jsonschema_description:"The server's name. Default: made from the description."`
	ToolName           string           `json:"toolName,omitempty" jsonschema_description:"Default: made from the name."`
	Model              schema.Model     `json:"model,omitempty"`
	Effort             schema.Effort    `json:"effort,omitempty" jsonschema_description:"Such as low, medium, high or xhigh."`
	Instructions       string           `json:"instructions,omitempty" jsonschema_description:"Replaces the default instructions."`
	AppendInstructions string           `json:"appendInstructions,omitempty" jsonschema_description:"Is added to the instructions."`
	Cwd                string           `json:"cwd,omitempty"`
	AdditionalDirs     []string         `json:"additionalDirs,omitempty"`
	WebSearch          schema.WebSearch `json:"webSearchMode,omitempty"`
	Persist            *bool            `json:"persistSession,omitempty" jsonschema_description:"Default: true. False saves no threads."`
	APIKey             string           `json:"apiKey,omitempty" jsonschema_description:"Any value gives the agent a key of its own. It is never echoed: the result names a variable to put the key in."`
}

// Blueprint is a new agent's configuration.
type Blueprint struct {
	MCPJSON string   `json:"mcpJson" jsonschema_description:"A .mcp.json that holds the agent's entry."`
	TOML    string   `json:"toml" jsonschema_description:"The same agent, for the file that ask-codex-mcp agents FILE serves."`
	Tools   []string `json:"tools"`
	Unset   []string `json:"unset" jsonschema_description:"The options not yet set."`
	Notes   []string `json:"notes,omitempty"`
}

// Design returns configuration that starts the ordered agent. It writes nothing.
func Design(o Order) (Blueprint, error) {
	if strings.TrimSpace(o.Description) == "" {
		return Blueprint{}, errors.New("description is empty. Say what the agent is for")
	}
	if len(o.APIKey) >= 8 { // A shorter one is a placeholder.
		for _, text := range []*string{&o.Description, &o.Name, &o.ToolName, &o.Instructions, &o.AppendInstructions} {
			*text = strings.ReplaceAll(*text, o.APIKey, "[redacted]")
		}
	}
	a := Agent{
		Name: strings.ReplaceAll(o.ToolName, "-", "_"), Description: o.Description, Model: o.Model, Effort: o.Effort,
		Cwd: anchor("", o.Cwd), WebSearch: o.WebSearch, Persist: o.Persist,
		Instructions: o.Instructions, AppendInstructions: o.AppendInstructions,
	}
	for _, dir := range o.AdditionalDirs {
		a.AdditionalDirs = append(a.AdditionalDirs, anchor("", dir))
	}
	if a.Name == "" {
		a.Name = derivedName(cmp.Or(o.Name, o.Description))
	}
	if key, err := a.check(); err != nil {
		return Blueprint{}, settings.Named(cmp.Or(key, "toolName"), err)
	}
	serverName := cmp.Or(o.Name, strings.ReplaceAll(a.Name, "_", "-"))
	b := Blueprint{Tools: a.ToolNames()}
	env := map[string]string{
		"CODEX_SERVER_NAME": serverName, "CODEX_TOOL_NAME": a.Name, "CODEX_DESCRIPTION": a.Description,
	}
	b.Unset = a.addOptions(env)
	for _, name := range slices.Sorted(maps.Keys(env)) {
		if value := env[name]; len(value) > maxOptionBytes || strings.Contains(value, "\x00") {
			return Blueprint{}, fmt.Errorf("the text for %s cannot be a variable. "+
				"Keep it under %d bytes, with no NUL", name, maxOptionBytes)
		} else if strings.Contains(value, "${") {
			b.Notes = append(b.Notes, name+" holds ${, which some clients expand in .mcp.json. "+
				"The TOML form keeps it as it is.")
		}
	}
	if o.APIKey == "" {
		b.Unset = append(b.Unset, "apiKey")
	} else {
		a.APIKeyEnv = "CODEX_KEY_" + strings.ToUpper(a.Name)
		env["CODEX_API_KEY"] = "${" + a.APIKeyEnv + "}"
		b.Notes = append(b.Notes,
			"The key is in neither form. Set the variable "+a.APIKeyEnv+" to it before the client starts.")
	}
	server, err := clients.NewServer(serverName, env, "agents")
	if err != nil {
		return Blueprint{}, err
	}
	table, err := toml.Marshal(a)
	b.MCPJSON, b.TOML = clients.MCPJSON(server), "[agents."+a.Name+"]\n"+string(table)
	return b, err
}

// derivedName makes a short tool name of a text's first words.
func derivedName(text string) string {
	words := strings.Split(strings.ToLower(toolName(text)), "_")
	name := strings.Join(words[:min(len(words), 4)], "_")
	if checkName(name) != nil {
		name += "_agent"
	}
	return name
}

// addOptions puts the agent's options in env, and returns the names that an
// [Order] has for those that are not set.
func (a Agent) addOptions(env map[string]string) (unset []string) {
	var persist string
	if a.Persist != nil {
		persist = strconv.FormatBool(*a.Persist)
	}
	dirs := strings.Join(a.AdditionalDirs, ",")
	if strings.Contains(strings.Join(a.AdditionalDirs, ""), ",") {
		array, _ := json.Marshal(a.AdditionalDirs) // Strings always marshal.
		dirs = string(array)
	}
	unset = []string{}
	for _, option := range []struct{ name, variable, value string }{
		{"model", "CODEX_MODEL", string(a.Model)},
		{"effort", "CODEX_EFFORT", string(a.Effort)},
		{"instructions", "CODEX_INSTRUCTIONS", a.Instructions},
		{"appendInstructions", "CODEX_APPEND_INSTRUCTIONS", a.AppendInstructions},
		{"cwd", "CODEX_CWD", a.Cwd},
		{"additionalDirs", "CODEX_ADDITIONAL_DIRS", dirs},
		{"webSearchMode", "CODEX_WEB_SEARCH", string(a.WebSearch)},
		{"persistSession", "CODEX_PERSIST_SESSION", persist},
	} {
		if option.value == "" {
			unset = append(unset, option.name)
		} else {
			env[option.variable] = option.value
		}
	}
	return unset
}
