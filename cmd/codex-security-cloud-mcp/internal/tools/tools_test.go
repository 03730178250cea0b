package tools_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/alecthomas/assert/v2"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/codex-security-cloud-mcp/internal/cloudtest"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/internal/servetest"
	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
)

// heading is how a result about a sample finding starts.
func heading(id string, version int, status string) string {
	return fmt.Sprintf(`"findingId":%q,"version":%d,"status":%q,"repoUrl":"https://example.com/acme/shop",
		"criticality":"high","title":"SQL injection in search"`, id, version, status)
}

const updatedAt = `"updatedAt":"2026-01-02T03:04:05Z"`

func wantLastRequest(t *testing.T, service *cloudtest.Service, want string) {
	t.Helper()
	requests := service.Requests()
	last := requests[len(requests)-1]
	if got := strings.TrimSpace(last.Line + " " + last.Body); got != want {
		t.Errorf("the last request is\n%s, want\n%s", got, want)
	}
}

func TestDefinitionsMatchTheirSnapshots(t *testing.T) {
	s := connect(t, cloudtest.New().DirectClient(t))
	s.MatchSnapshots("security-cloud", strings.Fields(s.ToolNames())...)
	snapshots, _ := os.ReadDir(filepath.Join(ct.ModuleDir(), "testdata/snapshots/security-cloud"))
	assert.Equal(t, len(s.Tools), len(snapshots), "snapshots")
}

func TestTheManualNamesEveryToolAndArgument(t *testing.T) {
	manual := ct.Page(t, "security-cloud.md")
	for name, tool := range connect(t, cloudtest.New().DirectClient(t)).Tools {
		_, rest, _ := strings.Cut(manual, "\n| `"+name+"`")
		row, _, _ := strings.Cut(rest, "\n")
		for _, argument := range servetest.Properties(tool.InputSchema) {
			ct.Contains(t, name+row, "`"+argument+"`")
		}
	}
}

func TestListSecurityMetadata(t *testing.T) {
	other := cloudtest.Sample("f2")
	other.Repo, other.Author = "https://example.com/b", "bo"
	service := cloudtest.New(cloudtest.Sample("f1"), other)
	s := connect(t, service.Client(t))
	s.answers("list_security_metadata", `{"repo":"https://example.com/b","forceRefreshRepos":true}`,
		`{"repos":["https://example.com/acme/shop","https://example.com/b"],
"authors":[{"name":"bo","email":"bo@example.com"}]}`)
	sent := service.Requests()
	ct.Contains(t, sent[0].Line+sent[1].Line, "/list-accessible-repos?force_refresh=true",
		"/list-authors?limit=100&repo=https")

	service.Intercept(cloudtest.Reply(200, `{}`))
	s.refuses("list_security_metadata", `{}`, "bad_reply: ")

	connect(t, cloudtest.New().Client(t)).answers("list_security_metadata", `{}`, `{"repos":[],"authors":[]}`)
}

func TestListFindings(t *testing.T) {
	patched, closed := cloudtest.Sample("f2"), cloudtest.Sample("f3")
	patched.Diff, closed.Status = "a diff", "wontfix"
	service := cloudtest.New(cloudtest.Sample("f1"), patched, closed)
	s := connect(t, service.Client(t))
	item := func(id, status, patchState string) string {
		return `{` + heading(id, 3, status) + `,"commitHash":"c0ffee","stillExistsInHead":"yes",
"patchState":"` + patchState + `",` + updatedAt + `}`
	}

	s.answers("list_findings", `{"limit":1}`, `{"total":2,"nextCursor":"1","items":[`+item("f1", "new", "none")+`]}`)
	s.answers("list_findings", `{"cursor":"1","hasPatch":false}`,
		`{"total":2,"items":[`+item("f2", "new", "available")+`]}`)
	wantLastRequest(t, service, "GET /scan-findings?cursor=1&limit=20&status=new%2Ctriaged%2Cin_progress")
	s.answers("list_findings", `{"section":"closed"}`, `{"total":1,"items":[`+item("f3", "wontfix", "none")+`]}`)

	s.answers("list_findings", `{"section":"closed","repos":["a","b"],"criticality":"low",
"hasPatch":true,"author":"x&y","sort":"sev_desc"}`,
		`{"total":0,"items":[]}`)
	wantLastRequest(t, service,
		"GET /scan-findings?author=x%26y&criticality=low&cursor=0&has_patch=true&limit=20&repo=a%2Cb"+
			"&sort=sev_desc&status=fixed%2Cwontfix%2Cduplicate%2Cfalse_positive")

	service.Intercept(
		cloudtest.Reply(200, `{"items":[{"id":"x","hid":null,"version":0,"status":"novel",
"commit_analysis":null}],"next_cursor":20}`),
		cloudtest.Reply(200, `{"items":null,"total":0}`))
	s.answers("list_findings", `{}`,
		`{"nextCursor":"20","items":[{"findingId":"x","version":0,"status":"novel","patchState":"unknown"}]}`)
	s.answers("list_findings", `{}`, `{"total":0,"items":[]}`)
}

func TestGetFinding(t *testing.T) {
	f := cloudtest.Sample("f1")
	f.Diff, f.CommitMessage = "a diff", "Escape it"
	service := cloudtest.New(f)
	s := connect(t, service.Client(t))
	result := func(inLines, inPatch, atTop string) string {
		return `{` + heading("f1", 3, "new") + `,"summary":"The query is built from user input.",
"criticalityReason":"No login is needed.",
			"relevantLines":[{"path":"search.go","startLine":10,"endLine":12,
"comment":"Concatenation."` + inLines + `}],
			"generatedPatch":{"baseCommitSha":"ba5e","filesModified":1,"linesAdded":1,"linesRemoved":0,
"commitMessage":"Escape it"` + inPatch + `}` + atTop + `}`
	}
	s.answers("get_finding", `{"findingId":"f1"}`, result("", "", ""))
	s.answers("get_finding", `{"findingId":"f1","includePatchDiff":true}`, result("", `,"diff":"a diff"`, ""))
	s.answers("get_finding", `{"findingId":"f1","includeDescription":true}`,
		result("", "",
			`,"description":"## Summary\nThe query is built from user input.\n\n## Impact\nData can be read."`))
	s.answers("get_finding", `{"findingId":"f1","includeEvidence":true}`,
		result(`,"content":"db.Query(prefix + q)"`, "",
			`,"validationReport":"Reproduced.","fixCheckReport":"Still present.",
			"attackPath":{"steps":["send a quote"]}`))
	s.refuses("get_finding", `{"findingId":"f9"}`, "not_found: ")

	for sent, shown := range map[string]string{
		`null`: ``, `"text"`: `,"attackPath":"text"`, `[1,null]`: `,"attackPath":[1,null]`,
	} {
		service.Intercept(cloudtest.Reply(200,
			`{"id":"backend:1","commit_analysis":{"attack_path_analysis":`+sent+`}}`))
		s.answers("get_finding", `{"findingId":"f1","includeEvidence":true}`,
			`{"findingId":"f1","relevantLines":[]`+shown+`}`)
	}
}

func TestAMistypedFieldIsLeftOut(t *testing.T) {
	service := cloudtest.New()
	s := connect(t, service.Client(t))
	service.Intercept(cloudtest.Reply(200, `{"total":"2","items":[
		{"hid":"f1","version":"3","criticality":7,"commit_analysis":{"title":[],"commit_hash":"c"},"proposed_patch":1},
		{"hid":"f2","version":4}]}`))
	s.answers("list_findings", `{}`, `{"items":[{"findingId":"f1","commitHash":"c","patchState":"unknown"},
		{"findingId":"f2","version":4,"patchState":"unknown"}]}`)

	service.Intercept(cloudtest.Reply(200, `{"hid":"f1",
		"commit_analysis":{"relevant_lines":["a.go",{"path":"b.go","start_line_number":"1-2"}]},
		"proposed_patch":{"latest_task":{"codex_task_turn":{"turn":{"pull_request_data":"none","output_items":[
			{"type":"pr","output_diff":{"diff":"d","files_modified":["b.go"],"lines_added":0}}]}}}}}`))
	s.answers("get_finding", `{"findingId":"f1"}`,
		`{"findingId":"f1","relevantLines":[{"path":"b.go"}],"generatedPatch":{"linesAdded":0}}`)
}

func TestCloseAndReopen(t *testing.T) {
	service := cloudtest.New(cloudtest.Sample("f1"))
	s := connect(t, service.Client(t))
	s.answers("close_finding", `{"findingId":"f1","version":3,"status":"duplicate","reason":"See f0."}`,
		`{`+heading("f1", 4, "duplicate")+`,"resolutionReason":"See f0.",`+updatedAt+`}`)
	wantLastRequest(t, service,
		`PATCH /scan-findings/f1 {"version":3,"status":"duplicate","resolution_reason":"See f0."}`)
	s.refuses("reopen_finding", `{"findingId":"f1","version":3}`, "conflict: ", "get_finding")
	s.answers("reopen_finding", `{"findingId":"f1","version":4}`, `{`+heading("f1", 5, "new")+`,`+updatedAt+`}`)
	wantLastRequest(t, service, `PATCH /scan-findings/f1 {"version":4,"status":"new"}`)
}

func TestBadArgumentsSendNothing(t *testing.T) {
	service := cloudtest.New()
	s := connect(t, service.DirectClient(t))
	for _, test := range []struct{ tool, args, want string }{
		{"list_findings", `{"limit":101}`, "at most 100"},
		{"list_findings", `{"criticality":"urgent"}`, "informational"},
		{"list_findings", `{"repos":["a,b"]}`, "its own item"},
		{"list_findings", `{"repos":[" "]}`, "not one repository"},
		{"get_finding", `{}`, "findingId is required"},
		{"close_finding", `{"findingId":"f","version":1,"status":"new","reason":"r"}`, "false_positive"},
		{"close_finding", `{"findingId":"f","version":1,"status":"fixed","reason":" "}`, "reason is empty"},
		{"reopen_finding", `{"findingId":"f"}`, "version is required"},
		{"reopen_finding", `{"findingId":"a:b","version":1}`, "list_findings"},
		{"request_site_pr", `{"findingId":".."}`, "list_findings"},
		{"apply_generated_patch", `{"findingId":"f","repoPath":""}`, "repoPath is empty"},
	} {
		s.refuses(test.tool, test.args, "invalid_input: ", test.want)
	}
	if sent := service.Requests(); len(sent) > 0 {
		t.Errorf("sent %v", sent)
	}
}

func TestRequestSitePR(t *testing.T) {
	const (
		pr = `"sitePr":{"number":7,"url":"https://example.com/acme/shop/pull/7",
"state":"open","title":"Escape the query"}`
		queued  = `"requestStatus":"queued"`
		waiting = `"nextStep":"The request was accepted, but no pull request has appeared yet. ` +
			`Do not repeat it: call get_finding in a minute and look for sitePr.`
	)
	state := heading("f1", 3, "new") + "," + updatedAt
	for name, test := range map[string]struct {
		readsUntilPR, polls int
		unreadable          bool
		want                string
	}{
		"at once": {0, 0, false, state + "," + pr},
		"soon":    {2, 2, false, state + "," + queued + "," + pr},
		"late":    {6, 5, false, state + "," + queued + "," + waiting + `"`},
		"unreadable": {1, 1, true, `"findingId":"f1",` + queued + "," + waiting +
			" Looking for it failed: auth: the service rejected the Codex login (HTTP 401). Run `codex login`\""},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				f := cloudtest.Sample("f1")
				f.ReadsUntilPR = test.readsUntilPR
				service := cloudtest.New(f)
				if test.unreadable {
					service.Intercept(nil, cloudtest.Reply(401, ""))
				}
				start := time.Now()
				connect(t, service.DirectClient(t)).answers("request_site_pr", `{"findingId":"f1"}`, "{"+test.want+"}")
				sent := service.Requests()
				assert.Equal(t, "POST /scan-findings/f1/pr {}", sent[0].Line+" "+sent[0].Body)
				assert.Equal(t, test.polls, len(sent)-1, "polls")
				assert.Equal(t, test.polls, int(time.Since(start).Seconds()), "seconds")
			})
		})
	}
}
