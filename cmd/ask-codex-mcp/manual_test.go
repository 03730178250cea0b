package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/assert/v2"
	"github.com/spf13/pflag"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/agents"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/settings"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/internal/servetest"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult"
	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
)

// quoted lists, sorted, the code spans of a text that match pattern.
func quoted(text, pattern string) string {
	var names []string
	for _, match := range regexp.MustCompile("`("+pattern+")`").FindAllStringSubmatch(text, -1) {
		names = append(names, match[1])
	}
	return sorted(names)
}

func sorted(names []string) string {
	slices.Sort(names)
	return strings.Join(slices.Compact(names), " ")
}

func names(variables ...settings.Variable) (list []string) {
	for _, v := range variables {
		list = append(list, v.Name)
	}
	return list
}

func TestManualHasEveryToolArgumentAndField(t *testing.T) {
	r := newRig(t, parrot, "ASK_CODEX_WAIT_MS=1000")
	check := func(s *servetest.Session, tool, page, name string) {
		_, row, _ := strings.Cut(ct.Page(t, page), "\n| `"+name+"` |")
		row, _, _ = strings.Cut(row, "\n")
		arguments := sorted(servetest.Properties(s.Tools[tool].InputSchema))
		assert.Equal(t, arguments, quoted(row, `[\w-]+`), "%s: the arguments of %s", page, name)
		manual := ct.Page(t, page) + ct.Page(t, "tools.md") + ct.Page(t, "reviews.md")
		for _, field := range servetest.Properties(s.Tools[tool].OutputSchema) {
			assert.True(t, strings.Contains(manual, "`"+field+"`"), "the manual lacks the field %s of %s", field, tool)
		}
	}
	consultant, team, mcpServer := r.serve(), r.serve("agents"), r.serve("mcp-server")
	for tool := range consultant.Tools {
		check(consultant, tool, "tools.md", tool)
	}
	check(team, "codex", "agents.md", "NAME")
	check(team, agents.FactoryTool, "agents.md", agents.FactoryTool)
	check(mcpServer, "codex", "moving.md", "codex")
	check(mcpServer, "codex-reply", "moving.md", "codex-reply")
}

func TestManualHasEverySettingAndFlag(t *testing.T) {
	page := ct.Page(t, "settings.md")
	assert.Equal(t, sorted(names(new(settings.Values).Variables()...)), quoted(page, `ASK_CODEX_\w+`), "settings")
	ct.Contains(t, page, fmt.Sprintf("_MS` | `%d`", consult.DefaultTimeout.Milliseconds()),
		fmt.Sprintf("CONCURRENT` | `%d`", consult.DefaultMaxConcurrent))

	page = ct.Page(t, "agents.md")
	variables := names(append(new(agents.Team).Variables(), new(agents.Agent).Variables()...)...)
	assert.Equal(t, sorted(append(variables, "CODEX_API_KEY")), quoted(page, `CODEX_\w+`), "agents' variables")
	for _, key := range agents.Keys() {
		ct.Contains(t, page, "`"+key+"`")
	}

	page = ct.Page(t, "command-line.md")
	var flags []string
	for _, command := range rootCommand().Commands() {
		ct.Contains(t, page, "`ask-codex-mcp "+command.Name())
		command.Flags().VisitAll(func(flag *pflag.Flag) { flags = append(flags, "--"+flag.Name) })
	}
	assert.Equal(t, sorted(flags), quoted(page, `--[\w-]+`), "flags")
}

func TestManualsLinksLeadSomewhere(t *testing.T) {
	links := regexp.MustCompile(`\]\(([\w./-]+)(?:#([\w-]+))?\)`)
	pages, _ := filepath.Glob(filepath.Join(ct.ModuleDir(), "docs", "*.md"))
	for _, page := range append(pages, filepath.Join(ct.ModuleDir(), "README.md")) {
		text, err := os.ReadFile(page)
		assert.NoError(t, err)
		for _, link := range links.FindAllStringSubmatch(string(text), -1) {
			target, err := os.ReadFile(filepath.Join(filepath.Dir(page), link[1]))
			headings := strings.ReplaceAll(strings.ToLower(string(target)), " ", "-")
			if err != nil || link[2] != "" && !strings.Contains(headings, "#-"+link[2]+"\n") {
				t.Errorf("%s: %s leads nowhere", filepath.Base(page), link[0])
			}
		}
	}
}
