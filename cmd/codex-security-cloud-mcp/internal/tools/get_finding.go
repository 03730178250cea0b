package tools

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/invopop/jsonschema"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/codex-security-cloud-mcp/internal/cloud"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/internal/serve"
)

type getArgs struct {
	findingArg
	IncludeDescription bool `json:"includeDescription,omitempty" jsonschema_description:"Add the full description."`
	IncludePatchDiff   bool `json:"includePatchDiff,omitempty" jsonschema_description:"Add the generated patch's diff, which can be long."`
	IncludeEvidence    bool `json:"includeEvidence,omitempty" jsonschema_description:"Add source excerpts, the validation and fix-check reports and the attack path, which can be long."`
}

type detail struct {
	heading
	Summary           string             `json:"summary,omitempty"`
	RelevantLines     []relevantLines    `json:"relevantLines"`
	GeneratedPatch    *generatedPatch    `json:"generatedPatch,omitempty" jsonschema_description:"Absent if there is no patch."`
	SitePR            *cloud.PullRequest `json:"sitePr,omitempty"`
	ResolutionReason  string             `json:"resolutionReason,omitempty"`
	CriticalityReason string             `json:"criticalityReason,omitempty"`
	Description       string             `json:"description,omitempty"`
	ValidationReport  cloud.Text         `json:"validationReport,omitempty"`
	FixCheckReport    cloud.Text         `json:"fixCheckReport,omitempty"`
	AttackPath        json.RawMessage    `json:"attackPath,omitempty"`
}

// JSONSchemaExtend spells out "any JSON" as a choice of single types, since
// some clients reject both a schema without a type and a list of types.
func (detail) JSONSchemaExtend(s *jsonschema.Schema) {
	anyJSON := &jsonschema.Schema{Description: "The service's analysis, in a shape of its choosing."}
	for _, name := range []string{"object", "array", "string", "number", "boolean"} {
		anyJSON.AnyOf = append(anyJSON.AnyOf, &jsonschema.Schema{Type: name})
	}
	s.Properties.Set("attackPath", anyJSON)
}

type relevantLines struct {
	Path      string `json:"path,omitempty"`
	StartLine int    `json:"startLine,omitempty"`
	EndLine   int    `json:"endLine,omitempty"`
	Comment   string `json:"comment,omitempty"`
	Content   string `json:"content,omitempty"`
}

type generatedPatch struct {
	BaseCommitSha string `json:"baseCommitSha,omitempty"`
	FilesModified *int   `json:"filesModified,omitempty"`
	LinesAdded    *int   `json:"linesAdded,omitempty"`
	LinesRemoved  *int   `json:"linesRemoved,omitempty"`
	CommitMessage string `json:"commitMessage,omitempty"`
	Diff          string `json:"diff,omitempty"`
}

func getFinding(client *cloud.Client) serve.Tool {
	return serve.Spec[getArgs, detail]{
		Name: "get_finding",
		Description: "Get one finding: its summary, the lines involved, " +
			"and whether it has a generated patch or a pull request. The long parts come only on request.",
		Annotations: reading("Get a finding"),
		Run: func(ctx context.Context, _ *serve.Call, in getArgs) (detail, error) {
			f, err := client.Finding(ctx, in.FindingID)
			return detailOf(f, in), err
		},
	}.Tool()
}

func detailOf(f cloud.Finding, want getArgs) detail {
	analysis := f.Analysis
	d := detail{
		heading:           headingOf(f),
		Summary:           summarize(analysis.Description),
		RelevantLines:     []relevantLines{},
		SitePR:            f.PullRequest(),
		ResolutionReason:  f.ResolutionReason,
		CriticalityReason: f.CriticalityReason,
		Description:       only(want.IncludeDescription, analysis.Description),
		ValidationReport:  only(want.IncludeEvidence, cmp.Or(analysis.ValidationReport, analysis.ValidationStr)),
		FixCheckReport:    only(want.IncludeEvidence, analysis.FixCheckReport),
		AttackPath:        only(want.IncludeEvidence && string(analysis.AttackPath) != "null", analysis.AttackPath),
	}
	for _, lines := range analysis.RelevantLines {
		if lines != (cloud.Lines{}) {
			d.RelevantLines = append(d.RelevantLines, relevantLines{
				Path: cmp.Or(lines.Path, lines.FilePath), StartLine: lines.Start, EndLine: lines.End,
				Comment: lines.Comment, Content: only(want.IncludeEvidence, lines.Content),
			})
		}
	}
	if p := f.Patch(); p != nil {
		d.GeneratedPatch = &generatedPatch{
			BaseCommitSha: p.BaseCommit, CommitMessage: p.CommitMessage, Diff: only(want.IncludePatchDiff, p.Diff),
			FilesModified: p.FilesModified.Value, LinesAdded: p.LinesAdded.Value, LinesRemoved: p.LinesRemoved.Value,
		}
	}
	return d
}

// only returns v if it is wanted, and else the zero value, which a result omits.
func only[T any](wanted bool, v T) (zero T) {
	if wanted {
		return v
	}
	return zero
}
