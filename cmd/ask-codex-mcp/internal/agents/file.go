package agents

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxFileBytes limits a file of agents.
const maxFileBytes = 1 << 20

type document struct {
	Agents map[string]Agent `toml:"agents"`
}

// file is a TOML file of agents. Its errors name a line and never quote it,
// since someone may have put a key there.
type file struct {
	path string
	data []byte
}

// readFile returns the agents of a file, sorted by name.
func readFile(path string, getenv func(string) string) ([]Agent, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > maxFileBytes {
		return nil, fmt.Errorf("%s is over the limit of %d MiB for a file of agents", path, maxFileBytes>>20)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	f := file{path: path}
	f.data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || !utf8.Valid(f.data) || bytes.IndexByte(f.data, 0) >= 0 {
		return nil, fmt.Errorf("%s is neither UTF-8 text nor UTF-16 with a byte order mark. Save it as UTF-8", path)
	}
	var doc document
	if err := toml.NewDecoder(bytes.NewReader(f.data)).DisallowUnknownFields().Decode(&doc); err != nil {
		return nil, f.explain(err)
	}
	if len(doc.Agents) == 0 {
		return nil, fmt.Errorf("%s defines no agent. Add a table such as [agents.reviewer]", path)
	}
	var agents []Agent
	owners := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(doc.Agents)) {
		a := doc.Agents[name]
		a.Name = name
		if key, err := a.check(); err != nil {
			return nil, f.errorAt(name, key, err)
		}
		for _, tool := range a.ToolNames() {
			if owner, taken := owners[tool]; taken {
				return nil, f.errorAt(name, "",
					fmt.Errorf("the tool %s already belongs to the agent %s. Rename one of them", tool, owner))
			}
			owners[tool] = name
		}
		if a.apiKey = getenv(a.APIKeyEnv); a.APIKeyEnv != "" && a.apiKey == "" {
			return nil, f.errorAt(name, "api_key_env", missingKey(a.APIKeyEnv))
		}
		a.Cwd = anchor(filepath.Dir(path), a.Cwd)
		for i, dir := range a.AdditionalDirs {
			a.AdditionalDirs[i] = anchor(filepath.Dir(path), dir)
		}
		agents = append(agents, a)
	}
	return agents, nil
}

// missingKey says that a variable is not set. It quotes only what looks like a variable's name.
func missingKey(variable string) error {
	if !regexp.MustCompile(`^[A-Z0-9_]+$`).MatchString(variable) {
		return errors.New("no such variable is set. Give the name of a variable that holds the key, not the key itself")
	}
	return fmt.Errorf("the variable %s is not set. Set it to this agent's key, or remove this line", variable)
}

// explain turns the decoder's error into one with a line and a fix.
func (f file) explain(err error) error {
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		first := &unknown.Errors[0]
		line, _ := first.Position()
		key := first.Key()
		return fmt.Errorf("%s:%d: unknown key %q. %s", f.path, line, strings.Join(key, "."), keyAdvice(key))
	}
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := syntax.Position()
		return fmt.Errorf("%s:%d:%d: %w. Use plain spaces and straight quotes: "+
			"double ones for text, single ones for a Windows path, none for true and false",
			f.path, line, column, err)
	}
	return fmt.Errorf("%s: %w", f.path, err)
}

// keyAdvice says what to write in place of an unknown key.
func keyAdvice(key []string) string {
	switch last := strings.ToLower(key[len(key)-1]); {
	case strings.Contains(last, "sandbox"), strings.Contains(last, "network"), strings.Contains(last, "approval"):
		return "Remove it: every agent is read-only. " + writeAdvice
	case strings.Contains(last, "key"):
		return "Use api_key_env, with the name of a variable that holds the key"
	case key[0] != "agents":
		return "Put each agent in a table such as [agents.reviewer]"
	}
	return "The valid keys are " + strings.Join(Keys(), ", ")
}

// Keys lists the keys of an agent's table.
func Keys() []string {
	var keys []string
	for field := range reflect.TypeFor[Agent]().Fields() {
		if key, _, ok := strings.Cut(field.Tag.Get("toml"), ","); ok {
			keys = append(keys, key)
		}
	}
	return keys
}

// errorAt places err at the line that sets an agent's key or, if key is empty
// or is not on a line of its own, at the line that first names the agent.
func (f file) errorAt(agent, key string, err error) error {
	var parser unstable.Parser
	var table []string
	var agentLine, keyLine int
	for parser.Reset(f.data); parser.NextExpression(); {
		expression, path, offset := parser.Expression(), slices.Clip(table), 0
		if expression.Kind != unstable.KeyValue {
			path = nil
		}
		for parts := expression.Key(); parts.Next(); {
			path, offset = append(path, string(parts.Node().Data)), int(parts.Node().Raw.Offset)
		}
		if expression.Kind != unstable.KeyValue {
			table = path
		}
		if len(path) > 1 && path[1] == agent {
			line := 1 + bytes.Count(f.data[:offset], []byte("\n"))
			if agentLine = cmp.Or(agentLine, line); len(path) > 2 && path[2] == key {
				keyLine = line
			}
		}
	}
	return fmt.Errorf("%s:%d: %s: %w", f.path, cmp.Or(keyLine, agentLine, 1), cmp.Or(key, "the agent's name"), err)
}
