package consult

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/attach"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/codex"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/paths"
	"github.com/ask-codex-mcp/ask-codex-mcp/prompts"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// MaxPromptChars limits a prompt together with its files and instructions. It is Codex's own limit.
const MaxPromptChars = codex.MaxPromptChars

// compose checks a request, and makes its question. The caller's instructions travel in the prompt: Codex's
// setting for them would show in the process list, replace the user's own, and be ignored on resume.
func (c *call) compose(ctx context.Context, r Request, task string) (question, error) {
	if err := checkRequest(r, c.plan.models.effort); err != nil {
		return question{}, err
	}
	attached, err := attach.Load(ctx, c.plan.config.Env, c.files, r.Files)
	if err != nil {
		return question{}, err
	}
	c.attached, c.files = attached, c.files.Naming(attached.Named...)
	c.warnAll(attached.Warnings)
	prompt := r.Prompt + prompts.Section("attached_files", attached.Text) +
		prompts.Section("instructions", r.Role, r.Instructions, task)
	return question{
		prompt: prompt, background: sync.OnceValue(func() string { return c.background(ctx, r) }),
		images: attached.Images, webSearch: r.WebSearch, instructions: r.BaseInstructions,
	}, checkPrompt(prompt)
}

// background returns what Codex is told although the caller did not ask for it.
func (c *call) background(ctx context.Context, r Request) string {
	text := prompts.Section("project", c.plan.describe())
	// A thread that stays in its directory has the project's instructions already.
	if c.plan.thread.Dir != c.plan.dir && c.plan.project != "" {
		docs, warnings := attach.ProjectDocs(ctx, c.files, c.plan.config.Docs())
		c.warnAll(warnings)
		text += prompts.Section("project_instructions", docs)
	}
	if r.Role == "" && r.BaseInstructions == "" && r.Session.resume == "" {
		text += prompts.Section("role", prompts.Consultant)
	}
	return text
}

func checkRequest(r Request, effort schema.Effort) error {
	if strings.TrimSpace(r.Prompt) == "" {
		return schema.Failf(schema.InvalidInput, "the prompt is empty").WithFix("Say what you want to ask")
	}
	if err := r.WebSearch.Validate(); err != nil {
		return schema.Invalidf(schema.FieldWebSearch, "%v", err)
	}
	if r.WebSearch != "" && r.WebSearch != schema.NoSearch && effort == schema.Minimal {
		return schema.Invalidf(schema.FieldWebSearch, "the API does not allow web search at minimal effort").
			WithFix("Use low or more, or disable the search")
	}
	return nil
}

// describe tells the model where it is, and what it may read.
func (p plan) describe() string {
	text := fmt.Sprintf("Paths start from %q.", p.policy.Dir())
	if p.project == "" {
		text = "There is no project to read."
	} else if p.project != p.policy.Dir() {
		text += fmt.Sprintf(" The project's top is %q.", paths.Rel(p.policy.Dir(), p.project))
	}
	if len(p.includeDirs) > 0 {
		text += fmt.Sprintf(" You may also read these directories: %q", p.includeDirs)
	}
	return text
}

func checkPrompt(prompt string) error {
	if !utf8.ValidString(prompt) {
		return schema.Failf(schema.InvalidInput, "the prompt is not valid UTF-8").
			WithFix("Convert it, for example with iconv")
	}
	if chars := utf8.RuneCountInString(prompt); chars > MaxPromptChars {
		return schema.Failf(schema.InvalidInput,
			"the prompt, with its files and instructions, has %d characters, and Codex's limit is %d", chars,
			MaxPromptChars,
		).WithFix("Send less, and let Codex read the rest")
	}
	return nil
}
