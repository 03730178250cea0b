package render

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

var githubLevels = map[schema.Severity]string{
	schema.Critical: "error", schema.High: "error", schema.Medium: "warning", schema.Low: "notice",
}

// GitHub renders a review as workflow commands, which GitHub Actions shows as annotations in plain text.
func GitHub(r schema.ReviewResponse) string {
	message := strings.NewReplacer("%", "%25", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\n", "%0A", ":", "%3A", ",", "%2C")
	var b strings.Builder
	annotate := func(level, where, title, text string) {
		fmt.Fprintf(&b, "::%s %stitle=%s::%s\n", level, where, property.Replace(title), message.Replace(text))
	}
	// GitHub shows only a step's first ten annotations of each level, so those about the whole review come first,
	// and the skipped files share one.
	if r.Verdict == schema.Incomplete {
		annotate("error", "", "Codex review", incompleteNotice)
	}
	if len(r.Warnings) > 0 {
		annotate("warning", "", "Codex review", Safe(strings.Join(r.Warnings, "\n")))
	}
	if len(r.Coverage.Skipped) > 0 {
		annotate("notice", "", "Files that Codex did not review", Safe(skippedList(r)))
	}
	for _, f := range findings(r) {
		where := ""
		if !f.unverified {
			start, end := f.lines()
			where = fmt.Sprintf("file=%s,line=%d,endLine=%d,", property.Replace(Safe(f.File)), start, end)
		}
		title := fmt.Sprintf("[%s] %s", f.Severity, oneLine(f.Title))
		annotate(githubLevels[f.Severity], where, Safe(title), Safe(cmp.Or(f.details(), title)))
	}
	fmt.Fprintf(&b, "target: %s\n%s: %s\n", Safe(oneLine(r.Coverage.Target)), r.Verdict, tally(r))
	return escapeMarkers(b.String())
}
