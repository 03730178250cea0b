package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/pelletier/go-toml/v2"

	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// Config is Codex's configuration as it applies in one directory.
type Config struct {
	Env Env
	Dir string
	// Model and Effort are empty where the config names none.
	Model  schema.Model
	Effort schema.Effort
	// Provider is nil for OpenAI's own.
	Provider *Provider
	// Servers are the configured MCP servers. Codex may know of more.
	Servers map[string]Server
	Reads   Reads
	// Managed is an administrator's config, which outranks Codex's command line.
	Managed Managed
	// StateDir and LogDir are where Codex writes for itself, whatever a project says.
	StateDir, LogDir string

	layers  []layer
	project []string // see projectDirs
}

// Provider is a custom model provider.
type Provider struct {
	ID          string `toml:"-"`
	EnvKey      string `toml:"env_key"`
	NeedsLogin  bool   `toml:"requires_openai_auth"`
	BearerToken string `toml:"experimental_bearer_token"`
}

// Server is an MCP server in Codex's config.
type Server struct {
	URL     string `toml:"url"`
	Command string `toml:"command"`
}

// layer is the part of one config.toml that matters here.
type layer struct {
	Model        schema.Model        `toml:"model"`
	Effort       schema.Effort       `toml:"model_reasoning_effort"`
	Provider     string              `toml:"model_provider"`
	Providers    map[string]Provider `toml:"model_providers"`
	Servers      map[string]Server   `toml:"mcp_servers"`
	Profile      string              `toml:"default_permissions"`
	Profiles     map[string]profile  `toml:"permissions"`
	DocFallbacks []string            `toml:"project_doc_fallback_filenames"`
	DocMaxBytes  *int                `toml:"project_doc_max_bytes"`
	RootMarkers  *[]string           `toml:"project_root_markers"`
	StateDir     string              `toml:"sqlite_home"`
	LogDir       string              `toml:"log_dir"`
	Projects     map[string]struct {
		Trust string `toml:"trust_level"`
	} `toml:"projects"`
}

// Load reads the config for the absolute directory dir, afresh. A file that it
// cannot read is an error, since that file may deny paths.
func Load(env Env, dir string) (*Config, error) {
	c := &Config{Env: env, Dir: dir, Servers: map[string]Server{}}
	if err := c.readLayers(filepath.Join(systemDir(env), "config.toml"), c.UserFile()); err != nil {
		return nil, err
	}
	// A project has no say in these, so they come before its layers.
	c.Provider, c.project = c.provider(), c.projectDirs()
	state, log := env.Get("CODEX_SQLITE_HOME"), "log"
	for _, l := range c.layers {
		state, log = cmp.Or(l.StateDir, state), cmp.Or(l.LogDir, log)
	}
	c.StateDir, c.LogDir = env.Abs(env.CodexHome(), state), env.Abs(env.CodexHome(), log)
	if err := c.readLayers(c.trustedProjectFiles()...); err != nil {
		return nil, err
	}
	for _, l := range c.layers {
		c.Model, c.Effort = cmp.Or(l.Model, c.Model), cmp.Or(l.Effort, c.Effort)
		for name, server := range l.Servers {
			c.Servers[name] = cmp.Or(c.Servers[name], server)
		}
	}
	var err error
	if c.Managed, err = loadManaged(env); err != nil {
		return nil, err
	}
	if c.Reads, err = c.reads(); err != nil {
		return nil, err
	}
	c.denyKeyFiles()
	return c, nil
}

// UserFile returns the path of the user's config.toml.
func (c *Config) UserFile() string { return filepath.Join(c.Env.CodexHome(), "config.toml") }

// KeyVariable names the environment variable from which Codex takes the provider's key.
func (c *Config) KeyVariable() string {
	if c.Provider != nil && c.Provider.EnvKey != "" {
		return c.Provider.EnvKey
	}
	return "CODEX_API_KEY"
}

func systemDir(env Env) string {
	if runtime.GOOS == "windows" {
		return filepath.Join(cmp.Or(env.Get("ProgramData"), `C:\ProgramData`), "OpenAI", "Codex")
	}
	return "/etc/codex"
}

func (c *Config) readLayers(paths ...string) error {
	for _, path := range paths {
		l, err := readTOML[layer](path)
		if err != nil {
			return err
		}
		c.layers = append(c.layers, l)
	}
	return nil
}

func (c *Config) provider() *Provider {
	var p Provider
	for _, l := range c.layers {
		p.ID = cmp.Or(l.Provider, p.ID)
	}
	if p.ID == "" || p.ID == "openai" {
		return nil
	}
	for _, l := range slices.Backward(c.layers) {
		if defined, ok := l.Providers[p.ID]; ok {
			defined.ID = p.ID
			return &defined
		}
	}
	return &p
}

// readTOML returns the zero T for a file that does not exist. Its errors give
// a position and never the text there, which may be a key.
func readTOML[T any](path string) (T, error) {
	var v T
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return v, nil
	}
	if err == nil {
		err = toml.Unmarshal(bytes.TrimPrefix(data, []byte("\uFEFF")), &v)
	}
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := syntax.Position()
		err = fmt.Errorf("line %d, column %d: %w", line, column, err)
	}
	if err != nil {
		return v, schema.Failf(schema.CodexFailed, "cannot read Codex's config %s: %v. Correct that file", path, err)
	}
	return v, nil
}
