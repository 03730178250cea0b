package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/assert/v2"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"go.uber.org/goleak"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/codex-security-cloud-mcp/internal/cloudtest"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/internal/servetest"
	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
)

// asProgram is the variable that makes the test binary run as the program.
const asProgram = "RUN_AS_PROGRAM"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		main()
	}
	goleak.VerifyTestMain(m)
}

// setUp points the program at a mock service, and at a login file that is not there yet.
func setUp(t *testing.T) (service *cloudtest.Service, loginFile string) {
	service, loginFile = cloudtest.New(cloudtest.Sample("f1")), filepath.Join(t.TempDir(), "auth.json")
	t.Setenv("CODEX_SECURITY_BASE_URL", service.Listen(t))
	t.Setenv("CODEX_AUTH_JSON_PATH", loginFile)
	return service, loginFile
}

// start runs the program until the test ends, and wants it to exit in silence.
func start(t *testing.T, args ...string) *servetest.Session {
	stdin, toServer := io.Pipe()
	fromServer, stdout := io.Pipe()
	var stderr strings.Builder
	exitCode := make(chan int, 1)
	go func() { exitCode <- run(t.Context(), args, stdin, stdout, &stderr) }()
	// Clean-ups run in reverse, so this one follows the session's end.
	t.Cleanup(func() {
		assert.Equal(t, exitOK, <-exitCode)
		assert.Equal(t, "", stderr.String())
	})
	return servetest.Connect(t, &mcp.IOTransport{Reader: fromServer, Writer: toServer}, "")
}

func TestCommandLine(t *testing.T) {
	setUp(t)
	for _, test := range []struct {
		arg, baseURL   string
		code           int
		stdout, stderr string
	}{
		{arg: "--help", stdout: "--allow-write"},
		{arg: "--version", stdout: name + " "},
		{arg: "--allow-writes", code: 2, stderr: "allow-writes; see --help"},
		{arg: "serve", code: 2, stderr: `unexpected argument "serve"`},
		{arg: "--allow-write", baseURL: "ftp://127.0.0.1", code: 2, stderr: "CODEX_SECURITY_BASE_URL: must be https"},
	} {
		if test.baseURL != "" {
			t.Setenv("CODEX_SECURITY_BASE_URL", test.baseURL)
		}
		var stdout, stderr strings.Builder
		code := run(t.Context(), []string{test.arg}, strings.NewReader(""), &stdout, &stderr)
		matches := func(got, want string) bool { return strings.Contains(got, want) && (got == "") == (want == "") }
		if code != test.code || !matches(stdout.String(), test.stdout) || !matches(stderr.String(), test.stderr) {
			t.Errorf("%s: exit code %d, stdout %q, stderr %q", test.arg, code, &stdout, &stderr)
		}
	}
}

func TestWritingToolsNeedTheFlag(t *testing.T) {
	service, _ := setUp(t)
	reading := []string{"get_finding", "list_findings", "list_security_metadata"}
	for flags, want := range map[string]int{"": 3, "--allow-write": 7} {
		listed := start(t, strings.Fields(flags)...).Tools
		assert.Equal(t, want, len(listed), "tools with flags "+flags)
		for _, tool := range listed {
			reads := slices.Contains(reading, tool.Name)
			assert.Equal(t, reads, tool.Annotations.ReadOnlyHint, tool.Name)
			assert.True(t, reads || flags != "", "%s is served without the flag", tool.Name)
		}
	}
	write := &mcp.CallToolParams{Name: "request_site_pr", Arguments: map[string]string{"findingId": "f1"}}
	_, err := start(t).CallTool(t.Context(), write)
	if err == nil || len(service.Requests()) > 0 {
		t.Errorf("got %v and the requests %v; want an error and none", err, service.Requests())
	}
}

func TestLoggingInNeedsNoRestart(t *testing.T) {
	service, loginFile := setUp(t)
	session := start(t)
	ct.Contains(t, session.Refused("list_findings", `{}`), "codex login")
	login := fmt.Appendf(nil, `{"tokens":{"access_token":%q,"account_id":%q}}`, cloudtest.Token, cloudtest.Account)
	assert.NoError(t, os.WriteFile(loginFile, login, 0o600))
	ct.Contains(t, session.Call("list_findings", `{}`).Text, `"findingId":"f1"`)
	if sent := service.Requests(); len(sent) != 1 || !strings.HasPrefix(sent[0].Header.Get("User-Agent"), name+"/") {
		t.Errorf("sent %v", sent)
	}
}

func TestInspectorFindsNothingToLint(t *testing.T) {
	self, err := os.Executable()
	assert.NoError(t, err)
	home := t.TempDir()
	env := []string{
		asProgram + "=1", "PATH=" + os.Getenv("PATH"), "HOME=" + home,
		"CODEX_SECURITY_BASE_URL=" + cloudtest.New().Listen(t),
	}
	out := servetest.Inspect(t, home, env, self, "--allow-write", "--", "--method", "tools/list", "--strict")
	ct.Contains(t, out, `"name": "list_findings"`, `"name": "apply_generated_patch"`)
}
