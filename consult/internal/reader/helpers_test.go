package reader

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/alecthomas/assert/v2"
	"go.uber.org/goleak"

	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/access"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/snapshot"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// codexKey is a made-up key of Codex's, which every policy here masks.
const codexKey = "sk-made-up-0123456789abcdefghij"

type files = map[string]string

// project returns the policy's rules for a project in dir, in which "private" is denied.
func project(dir string) access.Spec {
	denied := access.Profile{Rules: []access.Rule{{Path: filepath.Join(dir, "private")}}}
	return access.Spec{Dir: dir, Roots: []string{dir}, Profiles: []access.Profile{denied}, Keys: access.Keys{codexKey}}
}

func open(t testing.TB, spec access.Spec) *snapshot.Snapshot {
	disk := snapshot.Open(access.New(spec), ct.GitEnv())
	t.Cleanup(disk.Close)
	return disk
}

// client calls a server's tools as Codex does.
type client struct {
	*Server
	t testing.TB
}

func serve(t testing.TB, options Options) client {
	server, err := Start(t.Context(), options)
	assert.NoError(t, err)
	t.Cleanup(server.Close)
	return client{server, t}
}

// serveAt serves one version of a repository.
func serveAt(t testing.TB, repo *ct.Repo, version snapshot.Version) client {
	return serve(t, Options{Files: open(t, project(repo.Dir)).At(version)})
}

func (c client) post(ctx context.Context, token, method, params string) (status int, body []byte, err error) {
	message := fmt.Appendf(nil, `{"jsonrpc":"2.0","id":1,"method":%q,"params":%s}`, method, params)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.URL, bytes.NewReader(message))
	assert.NoError(c.t, err)
	request.Header = http.Header{
		"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"},
		"Accept": {"application/json, text/event-stream"},
	}
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	body, err = io.ReadAll(response.Body)
	return response.StatusCode, body, err
}

// use returns a tool's output, which starts with "error: " if the call failed.
func (c client) use(tool, arguments string) string {
	c.t.Helper()
	_, body, err := c.post(c.t.Context(), c.Token, "tools/call", `{"name":"`+tool+`","arguments":`+arguments+`}`)
	assert.NoError(c.t, err)
	var reply struct {
		Result struct{ Content []struct{ Text string } }
	}
	assert.NoError(c.t, json.Unmarshal(body, &reply), "%s", body)
	assert.Equal(c.t, 1, len(reply.Result.Content), "%s", body)
	return reply.Result.Content[0].Text
}

// want fails the test unless each call of a tool, given by its arguments, has just the output that it maps to.
func (c client) want(tool string, outputs map[string]string) {
	c.t.Helper()
	for arguments, want := range outputs {
		if got := c.use(tool, arguments); got != want {
			c.t.Errorf("%s %s gave:\n%s\nand not:\n%s", tool, arguments, got, want)
		}
	}
}

// wantErrors fails the test unless each call of a tool fails with an error that holds the text that it maps to.
func (c client) wantErrors(tool string, errors map[string]string) {
	c.t.Helper()
	for arguments, want := range errors {
		if got := c.use(tool, arguments); !strings.HasPrefix(got, "error: ") || !strings.Contains(got, want) {
			c.t.Errorf("%s %s gave:\n%s\nand not an error with %q", tool, arguments, got, want)
		}
	}
}

func write(repo *ct.Repo, contents files) {
	for name, content := range contents {
		repo.Write(name, content)
	}
}

// numbered returns n lines, each made by a format from its number.
func numbered(format string, n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format+"\n", i+1)
	}
	return text.String()
}

func versions(repo *ct.Repo) []snapshot.Version {
	return []snapshot.Version{snapshot.Disk, snapshot.Index, snapshot.Version(repo.Head())}
}

func echo(_ context.Context, command string) (string, error) { return command, nil }
