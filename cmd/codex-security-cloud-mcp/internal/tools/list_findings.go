package tools

import (
	"context"

	"github.com/invopop/jsonschema"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/codex-security-cloud-mcp/internal/cloud"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/internal/serve"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

type findingList struct {
	Total      *int       `json:"total,omitempty" jsonschema_description:"Matches on all pages."`
	NextCursor cloud.Text `json:"nextCursor,omitempty" jsonschema_description:"Absent on the last page."`
	Items      []listItem `json:"items"`
}

type listItem struct {
	heading
	CommitHash        string     `json:"commitHash,omitempty"`
	StillExistsInHead cloud.Text `json:"stillExistsInHead,omitempty"`
	PatchState        patchState `json:"patchState" jsonschema_description:"unknown means that the list does not say; get_finding does."`
	UpdatedAt         cloud.Text `json:"updatedAt,omitempty"`
}

type patchState string

const (
	patchAvailable patchState = "available"
	patchNone      patchState = "none"
	patchUnknown   patchState = "unknown"
)

func (patchState) JSONSchema() *jsonschema.Schema {
	return schema.Enum(patchAvailable, patchNone, patchUnknown)
}

func patchStateOf(f cloud.Finding) patchState {
	switch {
	case f.Proposal.Value == nil:
		return patchUnknown
	case f.Patch() == nil:
		return patchNone
	}
	return patchAvailable
}

func listFindings(client *cloud.Client) serve.Tool {
	return serve.Spec[cloud.Filter, findingList]{
		Name: "list_findings",
		Description: "List one page of Codex Security Cloud findings, the open ones by default. " +
			"Use get_finding for details.",
		Annotations: reading("List findings"),
		Run: func(ctx context.Context, _ *serve.Call, filter cloud.Filter) (findingList, error) {
			page, err := client.Findings(ctx, filter)
			out := findingList{Total: page.Total.Value, NextCursor: page.NextCursor, Items: []listItem{}}
			for _, f := range page.Items {
				out.Items = append(out.Items, listItem{
					heading: headingOf(f), CommitHash: f.Analysis.CommitHash, UpdatedAt: f.UpdatedAt,
					StillExistsInHead: f.Analysis.StillExistsInHead, PatchState: patchStateOf(f),
				})
			}
			return out, err
		},
	}.Tool()
}
