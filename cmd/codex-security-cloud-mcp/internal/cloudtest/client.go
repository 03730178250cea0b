package cloudtest

import (
	"net/http/httptest"
	"testing"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/codex-security-cloud-mcp/internal/cloud"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/login"
)

// The only login that the mock service accepts.
const (
	Token   = "made-up-access-token"
	Account = "made-up-account"
)

// Listen serves on loopback until the test ends, and returns the base URL.
func (s *Service) Listen(t testing.TB) string {
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	return server.URL + basePath
}

// Client returns a logged-in client that reaches s over loopback.
func (s *Service) Client(t testing.TB) *cloud.Client { return clientOf(t, s.Listen(t)) }

// DirectClient returns a logged-in client that opens no socket, as testing/synctest needs.
func (s *Service) DirectClient(t testing.TB) *cloud.Client {
	client := clientOf(t, "http://127.0.0.1"+basePath)
	client.Transport = s
	return client
}

func clientOf(t testing.TB, baseURL string) *cloud.Client {
	base, err := cloud.ParseBaseURL(baseURL)
	if err != nil {
		t.Fatal(err)
	}
	return &cloud.Client{Base: base, UserAgent: "test", Login: func() (login.Login, error) {
		return login.Login{AccessToken: Token, AccountID: Account}, nil
	}}
}
