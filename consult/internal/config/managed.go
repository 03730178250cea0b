package config

import (
	"path/filepath"
	"runtime"
	"strings"
)

// Managed is the config that an administrator installed.
type Managed struct {
	// File holds Settings, which outrank Codex's command line.
	File     string
	Settings map[string]any
	// deniedReads are paths and patterns that Codex denies under any profile.
	deniedReads []string
}

// Setting returns the value of a dotted key, if the administrator set it.
func (m Managed) Setting(key string) (value any, set bool) {
	value = m.Settings
	for name := range strings.SplitSeq(key, ".") {
		table, _ := value.(map[string]any)
		if value, set = table[name]; !set {
			return nil, false
		}
	}
	return value, true
}

func loadManaged(env Env) (m Managed, err error) {
	m.File = filepath.Join(systemDir(env), "managed_config.toml")
	if runtime.GOOS == "windows" {
		m.File = filepath.Join(env.CodexHome(), "managed_config.toml")
	}
	if m.Settings, err = readTOML[map[string]any](m.File); err != nil {
		return m, err
	}
	requirements, err := readTOML[struct {
		Permissions struct {
			Filesystem struct {
				DenyRead []string `toml:"deny_read"`
			} `toml:"filesystem"`
		} `toml:"permissions"`
	}](filepath.Join(systemDir(env), "requirements.toml"))
	m.deniedReads = requirements.Permissions.Filesystem.DenyRead
	return m, err
}
