package render

import (
	"encoding/json"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/assert/v2"

	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// suggestion is a fix as reviewdog understood it.
type suggestion struct {
	Range struct{ Start, End struct{ Line, Column int } }
	Text  string
}

// accept returns the file that a forge makes of a suggestion. Reviewdog counts columns in bytes.
func (s suggestion) accept(file string) string {
	lines := splitLines(file)
	start, end := s.Range.Start.Line, max(s.Range.Start.Line, s.Range.End.Line)
	var added []string
	if column := s.Range.End.Column; column > 0 {
		added = []string{s.Text + lines[end-1][column-1:]}
	} else if s.Text != "" {
		added = []string{s.Text}
	}
	return strings.Join(slices.Replace(lines, start-1, end, added...), "\n") + "\n"
}

func TestReviewdogReadsFindingsAndTheirFixes(t *testing.T) {
	reviewdog := ct.Tool(t, "reviewdog-*/reviewdog")
	const name, file = "src/my café.py", "one\n\ttwo\nnaïve = '日本😀'\nfour\n"
	repo := ct.NewRepo(t, map[string]string{name: "old\n"})
	repo.Write(name, file)
	for about, c := range map[string]struct {
		line, endLine     int
		replacement, want string
		// onGitLab says that the range has an end, without which reviewdog suggests nothing there.
		onGitLab bool
	}{
		"one line":          {2, 2, "\t{2}", "one\n\t{2}\nnaïve = '日本😀'\nfour\n", true},
		"more lines":        {4, 4, "4\né", "one\n\ttwo\nnaïve = '日本😀'\n4\né\n", true},
		"several lines":     {1, 3, "1\n2", "1\n2\nfour\n", true},
		"several deleted":   {3, 4, "", "one\n\ttwo\n", true},
		"the first line":    {1, 1, "1", "1\n\ttwo\nnaïve = '日本😀'\nfour\n", false},
		"not ASCII":         {3, 3, "ü = 1", "one\n\ttwo\nü = 1\nfour\n", false},
		"the last, deleted": {4, 4, "", "one\n\ttwo\nnaïve = '日本😀'\n", false},
	} {
		t.Run(about, func(t *testing.T) {
			claim := schema.Claim{
				Severity: schema.High, Title: "Ask @team", Explanation: "Why", File: name, Line: c.line,
				Quote: strings.Join(splitLines(file)[c.line-1:c.endLine], "\n"), Replacement: &c.replacement,
			}
			findings := []schema.Finding{{Claim: claim, EndLine: c.endLine}}
			log := SARIF(schema.ReviewResponse{Findings: findings, Coverage: &schema.Coverage{}}, "1")
			report := func(reporter string) string {
				cmd := exec.Command(reviewdog, "-f=sarif", "-diff=git diff", "-reporter="+reporter)
				cmd.Dir, cmd.Env, cmd.Stdin = repo.Dir, ct.GitEnv(), strings.NewReader(log)
				out, err := cmd.CombinedOutput()
				assert.NoError(t, err, string(out))
				return string(out)
			}
			ct.Contains(t, report("local"), "Ask @", "deletedRegion")

			// The local reporter echoes its input. This one, which is also local, prints what reviewdog made of it.
			var got struct {
				Message, Severity string
				Location          struct{ Path string }
				Suggestions       []suggestion
			}
			assert.NoError(t, json.Unmarshal([]byte(report("rdjsonl")), &got))
			assert.Equal(t, []string{"Ask @&#8203;team\n\nWhy", "ERROR", name},
				[]string{got.Message, got.Severity, got.Location.Path})
			assert.Equal(t, 1, len(got.Suggestions))
			assert.Equal(t, c.want, got.Suggestions[0].accept(file))
			assert.Equal(t, c.onGitLab, got.Suggestions[0].Range.End.Line > 0)
		})
	}
}
