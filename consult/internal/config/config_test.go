//go:build unix

package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/alecthomas/assert/v2"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/access"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/paths"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// account is a home directory with a trusted project in it.
type account struct {
	t             *testing.T
	home, project string
}

func newAccount(t *testing.T, userConfig string) account {
	a := account{t: t, home: paths.Resolve(t.TempDir())}
	a.project = filepath.Dir(a.write("project/README", ""))
	a.write(".codex/config.toml", fmt.Sprintf("projects.%q.trust_level = 'trusted'\n%s", a.project, userConfig))
	return a
}

func (a account) write(name, text string) string {
	path := filepath.Join(a.home, name)
	assert.NoError(a.t, os.MkdirAll(filepath.Dir(path), 0o755))
	assert.NoError(a.t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func (a account) load() (*Config, error) {
	return Load(Env{"HOME=" + a.home, "TMPDIR=" + a.home + "/tmp"}, a.project)
}

// denied returns those of names, each a path below the home, that c denies.
func (a account) denied(c *Config, names string) string {
	profiles, err := c.Profiles(a.project, a.home+"/lib")
	assert.NoError(a.t, err)
	policy := access.New(access.Spec{Dir: a.home, Roots: []string{a.home}, Profiles: profiles})
	var denied []string
	for name := range strings.FieldsSeq(names) {
		if policy.Check(policy.Abs(name)) != nil {
			denied = append(denied, name)
		}
	}
	return strings.Join(denied, " ")
}

func selecting(profile string) string {
	return "default_permissions = 'p'\npermissions.p = {" + profile + "}\n"
}

func TestProfiles(t *testing.T) {
	const names = "project/a project/private/k project/x/k.vault lib/a lib/private/k tmp/a"
	const outside = "lib/a lib/private/k tmp/a"
	for _, c := range []struct{ profile, want string }{
		{`extends = ":read-only"`, ""},
		{`extends = ":workspace", filesystem = {":root" = "deny"}`, outside},
		{`extends = ":workspace", filesystem = {"~" = "deny", "~/lib" = "read"}`, "tmp/a"},
		{`extends = ":read-only", filesystem = {":root" = "deny"}`, names},
		{`extends = ":read-only", filesystem = {":tmpdir" = "deny"}`, "tmp/a"},
		{`filesystem = {":minimal" = "read", ":project_roots" = {"." = "write"}}`, outside},
		{`filesystem = {":workspace_roots" = {"./private" = "deny"}}`, "project/private/k lib/private/k"},
		{`filesystem = {glob_scan_max_depth = 3, "~/**/*.vault" = "deny"}`, "project/x/k.vault"},
		{`filesystem = {"~/project" = {x = "deny"}, "~/tmp" = "none"}`, "project/x/k.vault tmp/a"},
	} {
		a := newAccount(t, selecting(c.profile))
		config, err := a.load()
		assert.NoError(t, err)
		assert.Equal(t, c.want, a.denied(config, names), c.profile)
	}
}

func TestAProjectCanOnlyAddDenials(t *testing.T) {
	a := newAccount(t, "model = 'users'\n"+selecting(`filesystem = {"~/project/a" = "deny"}`))
	file := a.write("project/.codex/config.toml", "model = 'changed'\nmodel_reasoning_effort = 'low'\n"+
		selecting(`extends = ":read-only", filesystem = {"~/project/a" = "read", "~/project/b" = "deny"}`))
	const names = "project/a project/b project/c project/d"
	now, err := a.load()
	assert.NoError(t, err)
	assert.Equal(t, "project/a project/b", a.denied(now, names))
	assert.Equal(t, "changed", now.Model)

	before, err := now.Before(map[string][]byte{file: []byte(selecting(`filesystem = {"~/project/c" = "deny"}`))})
	assert.NoError(t, err)
	assert.Equal(t, "project/a project/b project/c", a.denied(before, names))
	assert.Equal(t, "users", before.Model)
	assert.Equal(t, "", before.Effort)
}

func TestKeyFilesAreDeniedWhereTheyReallyAre(t *testing.T) {
	a := newAccount(t, "")
	assert.NoError(t,
		os.Symlink(a.write("project/login", `{"OPENAI_API_KEY":"the stored key"}`), a.home+"/.codex/auth.json"))
	c, err := a.load()
	assert.NoError(t, err)
	assert.Equal(t, "project/login", a.denied(c, "project/login project/README"))
	assert.SliceContains(t, c.Keys(), "the stored key")
}

func TestAKeyIsMaskedWithoutTheBlanksAroundIt(t *testing.T) {
	const key = "sk-made-up-0123456789abcdef"
	c, err := newAccount(t, "").load()
	assert.NoError(t, err)
	for _, given := range []string{key + "\n", key + "\r\n", " " + key + " "} {
		masked := c.WithKey(given).Keys().Hide("a = '" + key + "'\n" + key + "\nb\n")
		assert.Equal(t, "a = '[redacted]'\n[redacted]\nb\n", masked)
	}
}

func TestFilesAsEditorsSaveThem(t *testing.T) {
	a := newAccount(t, "")
	for text, want := range map[string]string{
		"\uFEFF# café\r\nmodel = 'm'\r\n": "",
		"\xff\xfem\x00=\x00":              "not UTF-8, which is all that Codex reads. Save it as UTF-8",
		"# caf\xe9\nmodel = 'm'":          "not UTF-8",
		"\nmodel = \u201chunter2\u201d":   "line 2",
		"model = '--oss'":                 "not a model name",
	} {
		a.write(".codex/config.toml", text)
		c, err := a.load()
		if want == "" {
			assert.NoError(t, err)
			assert.Equal(t, "m", c.Model)
			continue
		}
		assert.Equal(t, schema.CodexFailed, schema.KindOf(err))
		assert.Contains(t, err.Error(), want)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

// Opening a named pipe blocks, so this test hangs if one is read.
func TestOnlyRegularFilesAreRead(t *testing.T) {
	a := newAccount(t, "")
	config := a.write("project/.codex/config.toml", "")
	assert.NoError(t, os.Remove(config))
	for _, path := range []string{config, a.project + "/.git"} {
		assert.NoError(t, syscall.Mkfifo(path, 0o600))
	}
	_, err := a.load()
	assert.Contains(t, err.Error(), "not a regular file")
}
