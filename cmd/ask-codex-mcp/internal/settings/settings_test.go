package settings_test

import (
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/alecthomas/assert/v2"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/settings"
)

func only(name, value string) func(string) string {
	return func(asked string) string { return map[string]string{name: value}[asked] }
}

func TestIncludedDirectoriesAreAbsolute(t *testing.T) {
	home, start, other := t.TempDir(), t.TempDir(), filepath.Join(t.TempDir(), "my café")
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	t.Chdir(start)
	list := strings.Join([]string{other, "", "~/specs/", " lib", "~x", ""}, string(filepath.ListSeparator))
	got, err := settings.Load(only("ASK_CODEX_INCLUDE_DIRS", list), io.Discard)
	assert.NoError(t, err)
	want := []string{other, filepath.Join(home, "specs"), filepath.Join(start, "lib"), filepath.Join(start, "~x")}
	assert.Equal(t, want, got.IncludeDirs)
}

func TestCommandsAreOffUnlessTurnedOn(t *testing.T) {
	for value, want := range map[string]bool{"": false, "false": false, "0": false, "true": true, "1": true} {
		got, err := settings.Load(only("ASK_CODEX_COMMANDS", value), io.Discard)
		assert.NoError(t, err)
		assert.Equal(t, want, got.Commands, value)
	}
	_, err := settings.Load(only("ASK_CODEX_COMMANDS", "sure"), io.Discard)
	assert.EqualError(t, err, `ASK_CODEX_COMMANDS: "sure" is not true or false`)
}
