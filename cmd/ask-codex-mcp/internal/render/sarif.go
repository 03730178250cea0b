package render

import (
	"fmt"
	"net/url"

	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// The parts of SARIF 2.1.0 that a review uses.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver sarifDriver `json:"driver"`
		} `json:"tool"`
		Invocations []sarifInvocation `json:"invocations"`
		Results     []sarifResult     `json:"results"`
	}
	sarifDriver struct {
		Name    string      `json:"name"`
		Version string      `json:"version"`
		Rules   []sarifRule `json:"rules"`
	}
	sarifRule struct {
		ID          string    `json:"id"`
		Description sarifText `json:"shortDescription"`
	}
	sarifInvocation struct {
		Successful    bool          `json:"executionSuccessful"`
		Notifications []sarifResult `json:"toolExecutionNotifications,omitempty"`
	}
	sarifResult struct {
		Rule      string          `json:"ruleId,omitempty"`
		Level     string          `json:"level"`
		Message   sarifText       `json:"message"`
		Locations []sarifLocation `json:"locations,omitempty"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact struct {
				URI  string `json:"uri"`
				Base string `json:"uriBaseId"`
			} `json:"artifactLocation"`
			Region *sarifRegion `json:"region,omitempty"`
		} `json:"physicalLocation"`
	}
	sarifRegion struct {
		Start   int       `json:"startLine"`
		End     int       `json:"endLine"`
		Snippet sarifText `json:"snippet"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
)

var sarifLevels = map[schema.Severity]string{schema.Critical: "error", schema.High: "error", schema.Medium: "warning", schema.Low: "note"}

// SARIF renders a review as SARIF 2.1.0. Located findings are its results.
// Code scanning wants a real place for each result, so unverified findings are
// notifications, like skipped files and warnings.
func SARIF(r schema.ReviewResponse, version string) string {
	run := sarifRun{Results: []sarifResult{}}
	run.Tool.Driver = sarifDriver{Name: "ask-codex-mcp", Version: version}
	for _, severity := range schema.Severities {
		rule := sarifRule{ruleID(severity), sarifText{fmt.Sprintf("A defect of %s severity, found by Codex", severity)}}
		run.Tool.Driver.Rules = append(run.Tool.Driver.Rules, rule)
	}
	for _, f := range r.Findings {
		var at sarifLocation
		at.Physical.Artifact.URI, at.Physical.Artifact.Base = (&url.URL{Path: f.File}).String(), "%SRCROOT%"
		text := describe(f.Claim)
		if f.Removed {
			text += fmt.Sprintf("\n\nThis is about code that was removed from line %d:\n%s", f.Line, f.Quote)
		} else {
			at.Physical.Region = &sarifRegion{f.Line, f.EndLine, sarifText{f.Quote}}
		}
		run.Results = append(run.Results, sarifResult{ruleID(f.Severity), sarifLevels[f.Severity], sarifText{text}, []sarifLocation{at}})
	}
	invocation := sarifInvocation{Successful: r.Verdict != schema.Incomplete}
	notify := func(level, format string, args ...any) {
		invocation.Notifications = append(invocation.Notifications, sarifResult{Level: level, Message: sarifText{fmt.Sprintf(format, args...)}})
	}
	for _, f := range r.Unverified {
		notify("warning", "Unverified %s finding, claimed at %s (%s): %s", f.Severity, place(f.File, f.Line), f.Reason, describe(f.Claim))
	}
	for _, warning := range r.Warnings {
		notify("warning", "%s", warning)
	}
	for _, s := range r.Coverage.Skipped {
		notify("note", "Skipped %s: %s", place(s.File, 0), s.Reason)
	}
	run.Invocations = []sarifInvocation{invocation}
	return JSON(sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}})
}

func ruleID(severity schema.Severity) string { return "codex/" + string(severity) }

func describe(c schema.Claim) string {
	text := oneLine(c.Title) + "\n\n" + c.Explanation
	if c.Suggestion != "" {
		text += "\n\nSuggestion: " + c.Suggestion
	}
	return text
}
