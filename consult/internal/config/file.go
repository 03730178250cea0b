package config

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"syscall"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/paths"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

const maxFileBytes = 8 << 20

// file is the part of one of Codex's TOML files that matters here.
type file struct {
	path string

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
	LoginStore   string              `toml:"cli_auth_credentials_store"`
	Notify       []string            `toml:"notify"`
	Projects     map[string]struct {
		Trust string `toml:"trust_level"`
	} `toml:"projects"`
}

// readFiles returns one file for each path. One that does not exist is empty.
func readFiles(names ...string) ([]file, error) {
	files := make([]file, len(names))
	for i, path := range names {
		data, err := paths.ReadSmall(path, maxFileBytes)
		if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
			return nil, unreadable(path, err)
		}
		if files[i], err = parse(path, data); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// parse gives the position of an error and never the text there, which may be a key.
func parse(path string, data []byte) (file, error) {
	f := file{path: path}
	if !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 {
		return f, unreadable(path, errors.New("it is not UTF-8, which is all that Codex reads")).
			WithFix("Save it as UTF-8")
	}
	err := toml.Unmarshal(bytes.TrimPrefix(data, []byte("\uFEFF")), &f)
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := syntax.Position()
		err = fmt.Errorf("line %d, column %d: %w", line, column, err)
	}
	if err != nil {
		return f, unreadable(path, err)
	}
	return f, nil
}

func unreadable(path string, err error) *schema.Failure {
	return schema.Failf(schema.CodexFailed, "cannot read Codex's config %s: %v", path, err).WithFix("Correct that file")
}
