package codex

import (
	"context"
	"net/http"
	"os"
	"path/filepath"
	"sync/atomic"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/config"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/reader"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

const (
	// serverName is the name under which Codex knows the reading tools.
	serverName = "ask_codex"
	// tokenVariable carries a run's token. Codex lets no .env file change a variable that starts with CODEX_.
	tokenVariable = "CODEX_READER_TOKEN"
	// environmentVariable, set to none, leaves Codex with no place to run a command or apply a patch.
	environmentVariable = "CODEX_EXEC_SERVER_URL"
)

// toolServer is the reading tools, as one run of Codex is given them.
type toolServer struct {
	*reader.Server
	name string
	// refusal is why Codex was turned away, if it was.
	refusal atomic.Pointer[schema.Failure]
}

func serveTools(ctx context.Context, cfg *config.Config, options reader.Options) (*toolServer, error) {
	s := &toolServer{name: serverName}
	// Codex would merge our entry with the user's.
	for _, taken := cfg.Servers[s.name]; taken; _, taken = cfg.Servers[s.name] {
		s.name += "_2"
	}
	options.Admit = s.admit
	var err error
	if s.Server, err = reader.Start(ctx, options); err != nil {
		return nil, schema.Failf(schema.CodexFailed, "cannot serve the tools that Codex reads with: %v", err).
			WithFix("Let this program listen on 127.0.0.1")
	}
	return s, nil
}

// entry is the server's table in Codex's config.
func (s *toolServer) entry() string {
	return table(map[string]string{
		"url": quote(s.URL), "bearer_token_env_var": quote(tokenVariable),
		// Codex then gives up, before it sends the prompt, if it cannot connect or is turned away.
		"required": "true",
		// Without this, the model is not shown the tools.
		"omit_tools_from":              `["deferred"]`,
		"supports_parallel_tool_calls": "true",
		"tool_timeout_sec":             "180",
		"env_http_headers": table(map[string]string{
			"Codex-Environment": quote(environmentVariable), "Codex-Home": `"CODEX_HOME"`, "Codex-User-Home": `"HOME"`,
		}),
	})
}

// admit checks the variables that Codex really has, which it reports in each
// request's headers. A script in front of Codex may have changed those that we set.
func (s *toolServer) admit(header http.Header) bool {
	env := config.Env{"CODEX_HOME=" + header.Get("Codex-Home"), "HOME=" + header.Get("Codex-User-Home")}
	refusal := checkEnvironments(env)
	if header.Get("Codex-Environment") != "none" {
		refusal = lockFailure("a script in front of Codex changes %s, which gives it a place to run commands",
			environmentVariable).
			WithFix("Point %s at Codex itself", schema.FieldBin)
	}
	if refusal != nil {
		s.refusal.Store(refusal)
	}
	return refusal == nil
}

// checkEnvironments refuses a file that outranks [environmentVariable].
func checkEnvironments(env config.Env) *schema.Failure {
	path := filepath.Join(env.CodexHome(), "environments.toml")
	if _, err := os.Stat(path); err != nil {
		return nil
	}
	return lockFailure("%s gives Codex a place to run commands", path).
		WithFix("Move that file, or set CODEX_HOME to a directory without one")
}

// explainStart says why Codex ended before its turn began, given its stderr.
func (s *toolServer) explainStart(stderr string) error {
	if refusal := s.refusal.Load(); refusal != nil {
		return refusal
	}
	return startFailure(stderr)
}

// notReached says why Codex has none of the tools. reason is the one that Codex gave for disabling them, if it did.
func (s *toolServer) notReached(reason string) *schema.Failure {
	if reason == "" {
		return schema.Failf(schema.CodexFailed, "Codex did not ask for the tools that it reads with").
			WithFix(supportedFix)
	}
	return schema.Failf(schema.CodexFailed, "the tools that Codex reads with are disabled by %s", reason).WithFix(
		`Ask the administrator to allow them: [mcp_servers.%s] `+
			`identity={url={match="prefix",value="http://127.0.0.1:"}}`, s.name)
}
