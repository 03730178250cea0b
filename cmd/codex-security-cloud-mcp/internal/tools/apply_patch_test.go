package tools_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/alecthomas/assert/v2"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/codex-security-cloud-mcp/internal/cloudtest"
	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
)

const applyTool = "apply_generated_patch"

// checkout is a repository, with a service whose finding f1 has a patch for it,
// f2 the same without a commit message, and f3 none.
type checkout struct {
	session
	*ct.Repo
	service *cloudtest.Service
	base    string
}

func newCheckout(t *testing.T) checkout {
	repo := ct.NewRepo(t, map[string]string{"a.txt": "old\n"})
	f1, f2 := cloudtest.Sample("f1"), cloudtest.Sample("f2")
	f1.Diff, f1.CommitMessage = "--- a/a.txt\n+++ b/a.txt\n@@ -1 +1 @@\n-old\n+new\n", "Escape it\n"
	f2.Diff = f1.Diff
	service := cloudtest.New(f1, f2, cloudtest.Sample("f3"))
	s := connect(t, service.Client(t))
	s.Client.AddRoots(&mcp.Root{URI: "file://" + filepath.ToSlash(filepath.Dir(repo.Dir))})
	return checkout{s, repo, service, repo.Head()}
}

// andClose returns the arguments that apply a finding's patch and close it.
func (c checkout) andClose(id string) string {
	return fmt.Sprintf(`{"findingId":%q,"repoPath":%q,"autoClose":true}`, id, c.Dir)
}

func (c checkout) result(message, closing string) string {
	return fmt.Sprintf(`{"preApplyHead":%q,"commitSha":%q,"changedFiles":["a.txt"],"commitMessage":%q,
"expectedBaseCommit":"ba5e","close":%s}`,
		c.base, c.Head(), message, closing)
}

func TestApplyFromTheClientsRoot(t *testing.T) {
	c := newCheckout(t)
	got := c.text(applyTool, fmt.Sprintf(`{"findingId":"f2","repoPath":%q}`, filepath.Base(c.Dir)))
	const message = "Fix security finding: SQL injection in search"
	sameJSON(t, got, c.result(message, `{"attempted":false}`))
	ct.Contains(t, c.Git("show"), message, "+new")
	wantLastRequest(t, c.service, "GET /scan-findings/f2")
}

func TestApplyAndClose(t *testing.T) {
	c := newCheckout(t)
	got := c.text(applyTool, c.andClose("f1"))
	reason := c.service.Finding("f1").Reason
	want := regexp.MustCompile(`^Generated patch applied at \d{4}-[\d-]+T[\d:]+Z in commit ` + c.Head() + `\.$`)
	assert.True(t, want.MatchString(reason), "the reason is %q", reason)
	sameJSON(t, got, c.result("Escape it",
		`{"attempted":true,"finding":{`+heading("f1", 4, "fixed")+`,"resolutionReason":"`+reason+`",`+updatedAt+`}}`))
}

func TestAutoCloseKeepsAnotherResolution(t *testing.T) {
	c := newCheckout(t)
	c.service.Intercept(nil, cloudtest.Reply(200, `{"version":4,"status":"duplicate"}`))
	got := c.text(applyTool, c.andClose("f1"))
	sameJSON(t, got, c.result("Escape it",
		`{"attempted":false,"finding":{"findingId":"f1","version":4,"status":"duplicate"}}`))
	wantLastRequest(t, c.service, "GET /scan-findings/f1")
}

func TestAFailedCloseStillReportsTheCommit(t *testing.T) {
	for want, reread := range map[string]string{
		"conflict: ": `{"version":1}`, "no version": `{"hid":"f1"}`, "HTML": `<html>`,
	} {
		c := newCheckout(t)
		c.service.Intercept(nil, cloudtest.Reply(200, reread))
		got := c.Refused(applyTool, c.andClose("f1"))
		ct.Contains(t, got, want, `"phase":"close"`, `"commitSha":"`+c.Head(), `"currentHead":"`+c.Head())
		ct.Contains(t, c.Git("show"), "+new")
	}
}

func TestAFailedApplySaysHowToTakeOver(t *testing.T) {
	c := newCheckout(t)
	c.refuses(applyTool, c.andClose("f9"), `"phase":"fetch"`, "not_found", `"findingId":"f9"`)
	c.refuses(applyTool, c.andClose("f3"), `"phase":"fetch"`, "no generated patch")

	c.Hook("pre-commit", "echo lint failed; exit 1")
	sameJSON(t, c.Refused(applyTool, c.andClose("f1")), `{"phase":"commit","finding":{`+heading("f1", 3, "new")+`},
		"message":"the commit was not made (git commit: exit status 1); `+
		`deal with what git or its hook printed, then try again. `+
		`The index and the touched files are as they were",
		"currentHead":"`+c.base+`","expectedBaseCommit":"ba5e","touchedFiles":["a.txt"],
"stderr":"lint failed","suggestedCommitMessage":"Escape it"}`)
	wantLastRequest(t, c.service, "GET /scan-findings/f1")
}
