package consult

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/attach"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/codex"
	"github.com/ask-codex-mcp/ask-codex-mcp/prompts"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// MaxPromptChars limits a prompt together with its files and instructions. It is Codex's own limit.
const MaxPromptChars = codex.MaxPromptChars

// compose checks a request, and makes its turn. Instructions travel in the
// prompt: Codex's setting for them would show in the process list, replace the
// user's own, and be ignored on resume.
func (c *call) compose(r Request, task string) (codex.Turn, error) {
	if strings.TrimSpace(r.Prompt) == "" {
		return codex.Turn{}, schema.Failf(schema.InvalidInput, "the prompt is empty. Say what you want to ask")
	}
	if err := r.WebSearch.Validate(); err != nil {
		return codex.Turn{}, schema.Failf(schema.InvalidInput, "webSearch: %v", err)
	}
	if r.WebSearch != "" && r.WebSearch != schema.NoSearch && c.models.effort == schema.Minimal {
		return codex.Turn{}, schema.Failf(schema.InvalidInput, "the API does not allow web search at minimal effort. Use low or more, or disable the search")
	}
	dirs, err := c.includeDirs(r.IncludeDirs)
	if err != nil {
		return codex.Turn{}, err
	}
	files, err := attach.Render(c.config, dirs, r.Files)
	if err != nil {
		return codex.Turn{}, err
	}
	if len(dirs) > 0 {
		task += fmt.Sprintf("You may also read these directories: %q", dirs)
	}
	prompt := r.Prompt + section("attached_files", files) + section("instructions", r.Role, r.Instructions, task)
	standing := c.projectDocs(func(string) bool { return false })
	if r.Role == "" && r.BaseInstructions == "" && c.settings.Session.resume == "" {
		standing += section("role", prompts.Consultant)
	}
	// What the caller did not ask for gives way to a prompt near the limit.
	turn := codex.Turn{Prompt: prompt + standing, WebSearch: r.WebSearch, BaseInstructions: r.BaseInstructions}
	if checkPrompt(turn.Prompt) != nil {
		turn.Prompt, err = prompt, checkPrompt(prompt)
	}
	return turn, err
}

// projectDocs returns the project's AGENTS.md files, unless the thread has them already.
func (c *call) projectDocs(skip func(path string) bool) string {
	if c.thread.Dir == c.config.Dir {
		return ""
	}
	docs, err := attach.ProjectDocs(c.config, skip)
	if err != nil {
		c.warn("Codex did not get the project's instructions: %v.", err)
	}
	return section("project_instructions", docs)
}

func (c *call) includeDirs(given []string) ([]string, error) {
	var dirs []string
	for _, dir := range given {
		dir = c.config.Env.Abs(c.config.Dir, dir)
		if err := checkDirectory("includeDirs", dir); err != nil {
			return nil, err
		}
		if dir != c.config.Dir {
			dirs = append(dirs, dir)
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs), nil
}

// section wraps the texts that are not blank in a tag, to follow a prompt.
func section(tag string, texts ...string) string {
	lines := []string{"\n\n<" + tag + ">"}
	for _, text := range texts {
		if text = strings.Trim(text, "\n"); strings.TrimSpace(text) != "" {
			lines = append(lines, text)
		}
	}
	if len(lines) == 1 {
		return ""
	}
	return strings.Join(append(lines, "</"+tag+">"), "\n")
}

func checkPrompt(prompt string) error {
	if !utf8.ValidString(prompt) {
		return schema.Failf(schema.InvalidInput, "the prompt is not valid UTF-8. Convert it, for example with iconv")
	}
	if chars := utf8.RuneCountInString(prompt); chars > MaxPromptChars {
		return schema.Failf(schema.InvalidInput,
			"the prompt, with its files and instructions, has %d characters, and Codex's limit is %d. Send less, and let Codex read the rest",
			chars, MaxPromptChars)
	}
	return nil
}
