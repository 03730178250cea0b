package tools

import "github.com/ask-codex-mcp/ask-codex-mcp/cmd/codex-security-cloud-mcp/internal/cloud"

// heading opens every result about a finding. What the service left out is omitted.
type heading struct {
	FindingID   string `json:"findingId,omitempty"`
	Version     *int64 `json:"version,omitempty"`
	RepoURL     string `json:"repoUrl,omitempty"`
	Status      string `json:"status,omitempty"`
	Criticality string `json:"criticality,omitempty"`
	Title       string `json:"title,omitempty"`
}

func headingOf(f cloud.Finding) heading {
	return heading{
		FindingID: f.ID(), Version: f.Version.Value, RepoURL: f.RepoURL,
		Status: f.Status, Criticality: f.Criticality, Title: f.Analysis.Title,
	}
}

// state is a finding after a change.
type state struct {
	heading
	ResolutionReason string     `json:"resolutionReason,omitempty"`
	UpdatedAt        cloud.Text `json:"updatedAt,omitempty"`
}

func stateOf(f cloud.Finding) state {
	return state{heading: headingOf(f), ResolutionReason: f.ResolutionReason, UpdatedAt: f.UpdatedAt}
}
