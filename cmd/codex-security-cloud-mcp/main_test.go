package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"go.uber.org/goleak"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/codex-security-cloud-mcp/internal/cloudtest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// setUp points the program at a stand-in, and at a login file that is not there yet.
func setUp(t *testing.T) (service *cloudtest.Service, loginFile string) {
	service, loginFile = cloudtest.New(cloudtest.Sample("f1")), filepath.Join(t.TempDir(), "auth.json")
	t.Setenv("CODEX_SECURITY_BASE_URL", service.Listen(t))
	t.Setenv("CODEX_AUTH_JSON_PATH", loginFile)
	return service, loginFile
}

// start runs the program until the test ends, and wants it to exit in silence.
func start(t *testing.T, args ...string) *mcp.ClientSession {
	stdin, toServer := io.Pipe()
	fromServer, stdout := io.Pipe()
	ended := make(chan string, 1)
	go func() {
		var stderr strings.Builder
		code := run(t.Context(), args, stdin, stdout, &stderr)
		ended <- fmt.Sprint(code, stderr.String())
	}()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).
		Connect(t.Context(), &mcp.IOTransport{Reader: fromServer, Writer: toServer}, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = session.Close()
		if got := <-ended; got != "0" {
			t.Errorf("the exit code and stderr are %q", got)
		}
	})
	return session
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
		listed, err := start(t, strings.Fields(flags)...).ListTools(t.Context(), nil)
		if err != nil || len(listed.Tools) != want {
			t.Fatalf("with %q: got %v, %v", flags, listed, err)
		}
		for _, tool := range listed.Tools {
			if reads := slices.Contains(reading, tool.Name); tool.Annotations.ReadOnlyHint != reads || flags == "" && !reads {
				t.Errorf("with %q: %s has %+v", flags, tool.Name, tool.Annotations)
			}
		}
	}
	_, err := start(t).CallTool(t.Context(), &mcp.CallToolParams{Name: "request_site_pr", Arguments: map[string]string{"findingId": "f1"}})
	if err == nil || len(service.Requests()) > 0 {
		t.Errorf("got %v and the requests %v; want an error and none", err, service.Requests())
	}
}

func TestLoggingInNeedsNoRestart(t *testing.T) {
	service, loginFile := setUp(t)
	session := start(t)
	listingSays := func(want string) {
		t.Helper()
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "list_findings"})
		if err != nil {
			t.Fatal(err)
		}
		if text := result.Content[0].(*mcp.TextContent).Text; !strings.Contains(text, want) {
			t.Fatalf("no %q in %s", want, text)
		}
	}
	listingSays("codex login")
	login := fmt.Appendf(nil, `{"tokens":{"access_token":%q,"account_id":%q}}`, cloudtest.Token, cloudtest.Account)
	if err := os.WriteFile(loginFile, login, 0o600); err != nil {
		t.Fatal(err)
	}
	listingSays(`"findingId":"f1"`)
	if sent := service.Requests(); len(sent) != 1 || !strings.HasPrefix(sent[0].Header.Get("User-Agent"), name+"/") {
		t.Errorf("sent %v", sent)
	}
}
