package config

// Docs says how Codex finds a project's instructions, such as AGENTS.md.
type Docs struct {
	// Dirs are searched from the project's root down. Of Names, the first that a directory has counts.
	Dirs, Names []string
	// MaxBytes limits them all together. It is 0 if the user has turned them off, or distrusts the project.
	MaxBytes int
}

// Docs returns the user's settings for project instructions. A project has no say in them.
func (c *Config) Docs() Docs {
	docs := Docs{Dirs: c.projectDirs(), MaxBytes: 32 << 10}
	var fallbacks []string
	for _, f := range c.user {
		if f.DocMaxBytes != nil {
			docs.MaxBytes = max(*f.DocMaxBytes, 0)
		}
		if f.DocFallbacks != nil {
			fallbacks = f.DocFallbacks
		}
	}
	docs.Names = append([]string{"AGENTS.override.md", "AGENTS.md"}, fallbacks...)
	if c.trust(docs.Dirs[len(docs.Dirs)-1], docs.Dirs[0]) == untrusted {
		docs.MaxBytes = 0
	}
	return docs
}
