package main

import (
	"strings"
	"testing"

	"github.com/alecthomas/assert/v2"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
)

// savedOnWindows returns text with CRLF, in each encoding that Notepad and PowerShell offer for all of Unicode.
func savedOnWindows(t *testing.T, text string) (forms []string) {
	for _, form := range []encoding.Encoding{
		unicode.UTF8, unicode.UTF8BOM,
		unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		saved, err := form.NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
		assert.NoError(t, err)
		forms = append(forms, saved)
	}
	return forms
}

func TestAgentsFileAsWindowsSavesIt(t *testing.T) {
	r := newRig(t, parrot)
	for _, file := range savedOnWindows(t, "[agents.a]\ndescription = '''\nCafé\n審査 😀'''\n") {
		s := r.serve("agents", r.Write("my agents.toml", file))
		assert.Equal(t, []string{"Café", "審査", "😀"}, strings.Fields(s.Tools["a"].Description))
	}
	for _, file := range savedOnWindows(t, "# Café\n[agents.a]\nefort = 'low'\n") {
		said, err := r.command("ask-codex-mcp", "agents", r.Write("bad.toml", file)).CombinedOutput()
		assert.Error(t, err)
		ct.Contains(t, string(said), `bad.toml:3: unknown key "agents.a.efort"`)
	}
}

func TestPromptOnStdinAsWindowsSavesIt(t *testing.T) {
	r := newRig(t, parrot)
	ask := func(stdin string) (string, error) {
		cmd := r.command("ask-codex-mcp", "ask", "-")
		cmd.Stdin = strings.NewReader(stdin)
		said, err := cmd.CombinedOutput()
		return string(said), err
	}
	for _, prompt := range savedOnWindows(t, "Café\n審査 😀\n") {
		said, err := ask(prompt)
		assert.NoError(t, err, said)
		assert.HasPrefix(t, r.Model.Last().Prompt, "Café\r\n審査 😀")
	}
	said, err := ask("Caf\xe9")
	assert.Error(t, err)
	ct.Contains(t, said, "invalid_input", "UTF-8")
	assert.Equal(t, 4, len(r.Model.Requests()))
}
