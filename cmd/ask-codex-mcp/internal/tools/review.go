package tools

import (
	"context"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/render"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/internal/serve"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

type reviewArgs struct {
	Base        string   `json:"base,omitempty" jsonschema_description:"Review the working tree against its merge base with this ref, such as main."`
	Commit      string   `json:"commit,omitempty" jsonschema_description:"Review this one commit."`
	Staged      bool     `json:"staged,omitempty" jsonschema_description:"Review only what is staged."`
	Paths       []string `json:"paths,omitempty" jsonschema_description:"Review only these files and directories."`
	Focus       string   `json:"focus,omitempty" jsonschema_description:"What to look at hardest, or what the change is meant to do."`
	Adversarial bool     `json:"adversarial,omitempty" jsonschema_description:"Try to break the change and challenge its approach."`
	callArgs
}

var reviewNames = callNames.With(schema.Names{
	schema.FieldBase:     "`base`",
	schema.FieldCommit:   "`commit`",
	schema.FieldStaged:   "`staged`",
	schema.FieldWhole:    "`whole`",
	schema.FieldPaths:    "`paths`",
	schema.FieldExclude:  "`exclude`",
	schema.FieldPrevious: "`previous`",
	schema.FieldFiles:    "the `files` of ask-codex",
})

func (k *Kit) reviewTool() serve.Tool {
	return serve.Spec[reviewArgs, schema.ReviewResponse]{
		Name: "ask-codex-review",
		Description: "Have OpenAI Codex review a git change for defects. Gathers the diff itself, " +
			"and checks that each finding points at real code. Give at most one of base, commit and staged; " +
			"with none it reviews all uncommitted changes, untracked files included.",
		Annotations: consults("Have Codex review a change"),
		Run:         k.review,
		Text:        render.Review,
	}.Tool()
}

func (k *Kit) review(ctx context.Context, call *serve.Call, in reviewArgs) (schema.ReviewResponse, error) {
	s, err := in.settings(ctx, call, reviewNames)
	if err != nil {
		return schema.ReviewResponse{}, err
	}
	return k.consultant.Review(ctx, consult.ReviewRequest{
		Settings: s, Base: in.Base, Commit: in.Commit, Staged: in.Staged, Paths: in.Paths,
		Focus: in.Focus, Adversarial: in.Adversarial,
	})
}
