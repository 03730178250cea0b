package render

import (
	"fmt"
	"net/url"
	"strings"
	"unicode/utf8"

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
		ID    string    `json:"id"`
		Short sarifText `json:"shortDescription"`
		Full  sarifText `json:"fullDescription"`
		Help  sarifText `json:"help"`
	}
	sarifInvocation struct {
		Successful    bool          `json:"executionSuccessful"`
		Notifications []sarifResult `json:"toolExecutionNotifications,omitempty"`
	}
	sarifResult struct {
		Rule         string            `json:"ruleId,omitempty"`
		Level        string            `json:"level"`
		Message      sarifText         `json:"message"`
		Locations    []sarifLocation   `json:"locations,omitempty"`
		Fingerprints map[string]string `json:"partialFingerprints,omitempty"`
		Fixes        []sarifFix        `json:"fixes,omitempty"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact sarifArtifact `json:"artifactLocation"`
			Region   sarifRegion   `json:"region"`
		} `json:"physicalLocation"`
	}
	sarifArtifact struct {
		URI  string `json:"uri"`
		Base string `json:"uriBaseId"`
	}
	// With no EndColumn, a region runs to the end of its last line.
	sarifRegion struct {
		StartLine   int       `json:"startLine"`
		StartColumn int       `json:"startColumn"`
		EndLine     int       `json:"endLine"`
		EndColumn   int       `json:"endColumn,omitempty"`
		Snippet     sarifText `json:"snippet,omitzero"`
	}
	sarifFix struct {
		Changes []sarifChange `json:"artifactChanges"`
	}
	sarifChange struct {
		Artifact     sarifArtifact      `json:"artifactLocation"`
		Replacements []sarifReplacement `json:"replacements"`
	}
	sarifReplacement struct {
		Deleted  sarifRegion `json:"deletedRegion"`
		Inserted sarifText   `json:"insertedContent"`
	}
	sarifText struct {
		Text     string `json:"text"`
		Markdown string `json:"markdown,omitempty"`
	}
)

var sarifLevels = map[schema.Severity]string{
	schema.Critical: "error", schema.High: "error", schema.Medium: "warning", schema.Low: "note",
}

// SARIF renders a review as SARIF 2.1.0. Located findings are its results.
// Code scanning wants a real place for each result, so unverified findings are
// notifications, like skipped files and warnings.
func SARIF(r schema.ReviewResponse, version string) string {
	run := sarifRun{Results: []sarifResult{}}
	run.Tool.Driver = sarifDriver{"ask-codex-mcp", version, sarifRules()}
	invocation := sarifInvocation{Successful: r.Verdict != schema.Incomplete}
	notify := func(level, format string, args ...any) {
		notification := sarifResult{Level: level, Message: sarifMessage(fmt.Sprintf(format, args...))}
		invocation.Notifications = append(invocation.Notifications, notification)
	}
	for _, f := range findings(r) {
		if f.unverified {
			notify("warning", "Unverified %s finding: %s\n\n%s", f.Severity, oneLine(f.Title), f.details())
		} else {
			run.Results = append(run.Results, sarifResultOf(f))
		}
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

func sarifRules() (rules []sarifRule) {
	for _, severity := range schema.Severities {
		short := fmt.Sprintf("A defect of %s severity, found by Codex", severity)
		rules = append(rules, sarifRule{
			ID:    ruleID(severity),
			Short: sarifText{Text: short},
			Full:  sarifText{Text: short + ". Its place in the code is checked, but its reasoning is not."},
			Help: sarifText{Text: "Check the claim against the code, and fix it if it holds. " +
				"To dismiss a false positive for good, explain it in REVIEW.md at the repository's top."},
		})
	}
	return rules
}

func sarifResultOf(f finding) sarifResult {
	artifact := sarifArtifact{(&url.URL{Path: f.File}).String(), "%SRCROOT%"}
	region := sarifRegion{StartColumn: 1}
	region.StartLine, region.EndLine = f.lines()
	var at sarifLocation
	at.Physical.Artifact, at.Physical.Region = artifact, region
	if !f.Removed {
		at.Physical.Region.Snippet.Text = f.Quote
	}
	result := sarifResult{
		Rule: ruleID(f.Severity), Level: sarifLevels[f.Severity], Locations: []sarifLocation{at},
		Message: sarifMessage(oneLine(f.Title) + "\n\n" + f.details()),
		// GitHub reads no other kind of fingerprint.
		Fingerprints: map[string]string{"primaryLocationLineHash": f.ID},
	}
	if added, ok := f.replacementLines(); ok {
		// On GitLab, reviewdog suggests a fix of one line only if it has an end column. It counts columns in bytes
		// and SARIF in characters, so one is given where the two agree: in ASCII, with no BOM before it. A deletion
		// gets none, since on GitHub that would leave a blank line.
		ascii := utf8.RuneCountInString(f.Quote) == len(f.Quote)
		if f.Line == f.EndLine && f.Line > 1 && ascii && len(added) > 0 {
			region.EndColumn = len(f.Quote) + 1
		}
		replacement := sarifReplacement{region, sarifText{Text: strings.Join(added, "\n")}}
		result.Fixes = []sarifFix{{[]sarifChange{{artifact, []sarifReplacement{replacement}}}}}
	}
	return result
}

// sarifMessage returns text in both of a message's forms: GitHub shows the plain one, and reviewdog posts the
// Markdown. A single brace would start a placeholder.
func sarifMessage(text string) sarifText {
	doubled := strings.NewReplacer("{", "{{", "}", "}}")
	return sarifText{doubled.Replace(inert(text)), doubled.Replace(escapeMarkdown(text))}
}
