package tools

import (
	"context"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/render"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/saved"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/internal/serve"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

type reviewArgs struct {
	Base        string   `json:"base,omitempty" jsonschema_description:"Review the working tree, or commit, against its merge base with this ref, such as main."`
	Commit      string   `json:"commit,omitempty" jsonschema_description:"Review this one commit; with base, a range or a branch that is not checked out."`
	Staged      bool     `json:"staged,omitempty" jsonschema_description:"Review only what is staged."`
	Whole       bool     `json:"whole,omitempty" jsonschema_description:"Review the files in paths as they are, with no diff."`
	Paths       []string `json:"paths,omitempty" jsonschema_description:"Review only these files and directories."`
	Exclude     []string `json:"exclude,omitempty" jsonschema_description:"Globs of files to leave out."`
	Previous    string   `json:"previous,omitempty" jsonschema_description:"An earlier review's reviewId. Sends only what changed since, and rules on its findings. Repeat its other arguments."`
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
	schema.FieldFocus:    "`focus`",
	schema.FieldFiles:    "the `files` of ask-codex",
})

func (k *Kit) reviewTool() serve.Tool {
	return serve.Spec[reviewArgs, schema.ReviewResponse]{
		Name: "ask-codex-review",
		Description: "Have OpenAI Codex review a git change for defects. Gathers the diff itself, " +
			"and checks that each finding points at real code. With no target it reviews all uncommitted changes, " +
			"untracked files included, or on a clean tree the current branch against the default branch.",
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
	previous, err := k.reviews.find(in.Previous)
	if err != nil {
		return schema.ReviewResponse{}, s.Names.Apply(err)
	}
	r, err := k.consultant.Review(ctx, consult.ReviewRequest{
		Settings: s, Base: in.Base, Commit: in.Commit, Staged: in.Staged, Whole: in.Whole,
		Paths: in.Paths, Exclude: in.Exclude, Previous: previous, IsReport: saved.Is,
		Focus: in.Focus, Adversarial: in.Adversarial,
	})
	if err != nil {
		return schema.ReviewResponse{}, err
	}
	k.reviews.keep(r)
	r.Record = nil // It would cost the assistant tokens, and tell it nothing.
	return r, nil
}
