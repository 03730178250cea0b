package config

import (
	"path/filepath"
	"slices"
)

// ProjectDocs are the AGENTS.md files that Codex would load.
type ProjectDocs struct {
	// Root is the project's, and Files lie below it, outermost first.
	Root  string
	Files []string
	// MaxBytes limits them all together.
	MaxBytes int
}

// ProjectDocs finds the first such file in each directory from the project's root down to ours.
func (c *Config) ProjectDocs() ProjectDocs {
	docs := ProjectDocs{Root: c.project[0], MaxBytes: 32 << 10}
	var fallbacks []string
	for _, l := range c.layers {
		if l.DocMaxBytes != nil {
			docs.MaxBytes = *l.DocMaxBytes
		}
		if l.DocFallbacks != nil {
			fallbacks = l.DocFallbacks
		}
	}
	if docs.MaxBytes <= 0 || c.trust(c.project[len(c.project)-1]) == "untrusted" {
		return docs
	}
	names := append([]string{"AGENTS.override.md", "AGENTS.md"}, fallbacks...)
	for _, dir := range c.project {
		if i := slices.IndexFunc(names, func(name string) bool { return exists(filepath.Join(dir, name)) }); i >= 0 {
			docs.Files = append(docs.Files, filepath.Join(dir, names[i]))
		}
	}
	return docs
}
