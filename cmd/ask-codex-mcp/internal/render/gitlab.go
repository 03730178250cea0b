package render

import (
	"cmp"
	"crypto/sha256"
	"fmt"

	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// qualityIssue is an entry of GitLab's Code Quality report.
type qualityIssue struct {
	Description string `json:"description"`
	Check       string `json:"check_name"`
	Fingerprint string `json:"fingerprint"`
	Severity    string `json:"severity"`
	Location    struct {
		Path  string `json:"path"`
		Lines struct {
			Begin int `json:"begin"`
			End   int `json:"end"`
		} `json:"lines"`
	} `json:"location"`
}

var gitlabSeverities = map[schema.Severity]string{
	schema.Critical: "blocker", schema.High: "critical", schema.Medium: "major", schema.Low: "minor",
}

// GitLab renders a review as a Code Quality report. The format has nothing but entries with a place, so what is
// about the whole review becomes an entry at the repository's top.
func GitLab(r schema.ReviewResponse) string {
	const top = "."
	issues := []qualityIssue{}
	for _, f := range findings(r) {
		issue := qualityIssue{
			Description: inert(oneLine(f.Title) + "\n\n" + f.details()),
			Check:       ruleID(f.Severity), Fingerprint: f.ID, Severity: gitlabSeverities[f.Severity],
		}
		issue.Location.Path = cmp.Or(f.File, top)
		issue.Location.Lines.Begin, issue.Location.Lines.End = f.lines()
		issues = append(issues, issue)
	}
	notify := func(check, severity, text string) {
		fingerprint := fmt.Sprintf("%x", sha256.Sum256([]byte(text)))
		issue := qualityIssue{Description: inert(text), Check: check, Fingerprint: fingerprint, Severity: severity}
		issue.Location.Path, issue.Location.Lines.Begin, issue.Location.Lines.End = top, 1, 1
		issues = append(issues, issue)
	}
	if r.Verdict == schema.Incomplete {
		notify("codex/incomplete", "blocker", incompleteNotice)
	}
	for _, warning := range r.Warnings {
		notify("codex/warning", "info", warning)
	}
	if len(r.Coverage.Skipped) > 0 {
		notify("codex/skipped", "info", "Files that Codex did not review:\n"+skippedList(r))
	}
	return JSON(issues)
}
