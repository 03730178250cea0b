package config

import (
	"cmp"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/paths"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// Config is Codex's configuration as it applies in one directory. It never changes once it is loaded.
type Config struct {
	Env Env
	// Model and Effort are empty where no config file names one.
	Model  schema.Model
	Effort schema.Effort
	// Provider is nil for OpenAI's own.
	Provider *Provider
	// Servers are the MCP servers in the user's config. Codex may know of more.
	Servers map[string]Server
	// Managed is an administrator's managed_config.toml, which outranks Codex's command line.
	Managed Managed
	// LoginInKeyring means that the login may be kept where its expiry cannot be read.
	LoginInKeyring bool

	dir string
	// replacedKey is the key that [Config.WithKey] took out of Env.
	replacedKey string
	// user holds the system's config.toml and then the user's. A later file outranks an earlier one.
	user []file
	// administrator holds managed_config.toml and requirements.toml.
	administrator []file
	// project holds the config files of a trusted project, outermost first, and earlier what they
	// were before a change under review. Codex itself is never given either.
	project, earlier []file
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

// Managed is what an administrator has set that the consultant cannot undo.
type Managed struct {
	Path string
	// Model answers whatever model is asked for, if it is set.
	Model schema.Model
	// Unsafe is a key that lets Codex run a program or obey the project, or "".
	Unsafe string
}

// Load reads the config for the absolute directory dir. A file that it cannot
// read is an error, since that file may deny paths.
func Load(env Env, dir string) (*Config, error) {
	c := &Config{Env: env, dir: dir, Servers: map[string]Server{}}
	managed := filepath.Join(env.SystemDir(), "managed_config.toml")
	if runtime.GOOS == "windows" {
		managed = filepath.Join(env.CodexHome(), "managed_config.toml")
	}
	var err error
	if c.user, err = readFiles(filepath.Join(env.SystemDir(), "config.toml"), c.UserFile()); err != nil {
		return nil, err
	}
	if c.administrator, err = readFiles(managed, filepath.Join(env.SystemDir(), "requirements.toml")); err != nil {
		return nil, err
	}
	if c.project, err = readFiles(c.ProjectFiles()...); err != nil {
		return nil, err
	}
	for _, f := range c.user {
		for name, server := range f.Servers {
			c.Servers[name] = cmp.Or(c.Servers[name], server)
		}
		c.LoginInKeyring = c.LoginInKeyring || f.LoginStore == "keyring" || f.LoginStore == "auto"
	}
	c.Provider, c.Managed = c.provider(), c.managed(c.administrator[0])
	return c, c.chooseModel(c.project)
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

// WithKey returns a config in which Codex gives the provider this key.
func (c *Config) WithKey(key string) *Config {
	keyed := *c
	keyed.Env, keyed.replacedKey = c.Env.With(c.KeyVariable(), key), c.Env.Get(c.KeyVariable())
	return &keyed
}

// chooseModel takes the model and the effort from the user's files, and then from a project's.
func (c *Config) chooseModel(project []file) error {
	c.Model, c.Effort = "", ""
	for _, f := range slices.Concat(c.user, project) {
		if err := cmp.Or(f.Model.Validate(), f.Effort.Validate()); err != nil {
			return unreadable(f.path, err)
		}
		c.Model, c.Effort = cmp.Or(f.Model, c.Model), cmp.Or(f.Effort, c.Effort)
	}
	return nil
}

func (c *Config) provider() *Provider {
	files := slices.Concat(c.user, c.administrator)
	var id string
	for _, f := range files {
		id = cmp.Or(f.Provider, id)
	}
	if id == "" || id == "openai" {
		return nil
	}
	var provider Provider
	for _, f := range files {
		provider = cmp.Or(f.Providers[id], provider)
	}
	provider.ID = id
	return &provider
}

func (c *Config) managed(f file) Managed {
	m := Managed{Path: f.path, Model: f.Model}
	if len(f.Notify) > 0 {
		m.Unsafe = "notify"
	}
	for _, dir := range c.ProjectKeys() {
		for path, project := range f.Projects {
			if project.Trust == trusted && paths.Fold(path) == paths.Fold(dir) {
				m.Unsafe = "projects"
			}
		}
	}
	return m
}
