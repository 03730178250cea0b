// Package config reads what the consultant must know of a user's Codex set-up:
// its home, model, provider, keys, MCP servers and the paths that it denies.
package config

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// Env is a process environment. Of two entries for a name, the last counts.
type Env []string

// Get returns a variable's value, or "".
func (e Env) Get(name string) string {
	for _, entry := range slices.Backward(e) {
		key, value, _ := strings.Cut(entry, "=")
		if key == name || runtime.GOOS == "windows" && strings.EqualFold(key, name) {
			return value
		}
	}
	return ""
}

// With returns a copy of e with a variable set.
func (e Env) With(name, value string) Env {
	return append(slices.Clip(e), name+"="+value)
}

// Home returns the user's home directory.
func (e Env) Home() string {
	name := "HOME"
	if runtime.GOOS == "windows" {
		name = "USERPROFILE"
	}
	if home := e.Get(name); home != "" {
		return home
	}
	home, _ := os.UserHomeDir()
	return home
}

// CodexHome returns the absolute directory of Codex's config, login and threads.
func (e Env) CodexHome() string {
	if dir := e.Get("CODEX_HOME"); dir != "" {
		return e.Abs("", dir)
	}
	return filepath.Join(e.Home(), ".codex")
}

// Abs expands a leading ~, and resolves a relative path against base, or
// against this process's directory if base is empty.
func (e Env) Abs(base, path string) string {
	if rest, ok := strings.CutPrefix(path, "~"); ok && (rest == "" || os.IsPathSeparator(rest[0])) {
		return filepath.Join(e.Home(), rest)
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(base, path)
	}
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}

// SystemDir returns the directory of the config that holds for every user of the machine.
func (e Env) SystemDir() string {
	if runtime.GOOS == "windows" {
		return filepath.Join(cmp.Or(e.Get("ProgramData"), `C:\ProgramData`), "OpenAI", "Codex")
	}
	return "/etc/codex"
}
