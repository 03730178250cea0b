// Package reader serves the tools with which Codex reads a project. Codex has no shell and no file system, so all
// that it learns comes from here, through one [snapshot.Snapshot] and the policy behind it.
package reader

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/sync/semaphore"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/snapshot"
)

// Options configure a [Server]. Only Files is required.
type Options struct {
	// Files is the version of the project that the tools show. It must stay open until the server is closed.
	Files *snapshot.Snapshot
	// Progress is told what each tool is about to do, as in "reading main.go". It is called concurrently.
	Progress func(activity string)
	// Run runs a command in a sandbox, and returns its output with the exit code. With nil, run is not offered.
	Run func(ctx context.Context, command string) (output string, err error)
	// Admit, if it is set, may turn away a request that has the right token, by its headers.
	Admit func(http.Header) bool
	// Logger gets each call's tool, time and output size at debug level, and never its arguments or text.
	Logger *slog.Logger
}

// Server is the MCP server of one Codex run, on loopback.
type Server struct {
	// URL is where the server listens, and Token the bearer token that every request must carry.
	URL, Token string

	options Options
	http    *http.Server
	cancel  context.CancelFunc
	// running counts the listener and its connections, each of which outlives the requests on it.
	running sync.WaitGroup
	turns   *semaphore.Weighted
	listed  atomic.Bool

	mu   sync.Mutex
	read map[string]bool
}

// Start serves the tools until the server is closed. When ctx ends, running tools stop.
func Start(ctx context.Context, options Options) (*Server, error) {
	listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return nil, fmt.Errorf("listening on 127.0.0.1: %w", err)
	}
	options.Logger = cmp.Or(options.Logger, slog.New(slog.DiscardHandler))
	s := &Server{
		URL: "http://" + listener.Addr().String() + "/mcp", Token: rand.Text(),
		options: options, turns: semaphore.NewWeighted(maxAtOnce), read: map[string]bool{},
	}
	ctx, s.cancel = context.WithCancel(ctx)
	// The tools are registered while Codex starts, so that the caller need not wait for it.
	server := sync.OnceValue(s.newMCPServer)
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server() },
		&mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true})
	s.http = &http.Server{
		Handler:     s.authorize(handler),
		BaseContext: func(net.Listener) context.Context { return ctx },
		ErrorLog:    slog.NewLogLogger(slog.DiscardHandler, slog.LevelDebug),
		ConnState: func(_ net.Conn, state http.ConnState) {
			switch state {
			case http.StateNew:
				s.running.Add(1)
			case http.StateClosed:
				s.running.Done()
			}
		},
	}
	s.running.Go(func() {
		server()
		_ = s.http.Serve(listener) // it closes the listener, even if the server is closed already
	})
	return s, nil
}

// Close cancels the running tools, waits for them, and stops listening. A second call does nothing.
func (s *Server) Close() {
	s.cancel()
	_ = s.http.Close()
	s.running.Wait()
}

// Listed reports whether Codex has fetched the list of tools.
func (s *Server) Listed() bool { return s.listed.Load() }

// FilesRead returns the absolute paths of the files whose text Codex has got so far, sorted.
func (s *Server) FilesRead() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Sorted(maps.Keys(s.read))
}

// requestKey finds the context of an HTTP request among the values of a tool's. The SDK keeps that context's
// values but not its end, and a tool must stop when Codex hangs up or the server closes.
type requestKey struct{}

func (s *Server) authorize(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path != "/mcp":
			http.NotFound(w, r)
		case subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+s.Token)) != 1:
			http.Error(w, "wrong token", http.StatusUnauthorized)
		case s.options.Admit != nil && !s.options.Admit(r.Header):
			http.Error(w, "not admitted", http.StatusBadRequest)
		default:
			next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), requestKey{}, r.Context())))
		}
	})
}

func (s *Server) newMCPServer() *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "ask_codex", Version: "1"}, &mcp.ServerOptions{
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
	})
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			if method == "tools/list" {
				s.listed.Store(true)
			}
			return next(ctx, method, request)
		}
	})
	for _, t := range s.tools() {
		server.AddTool(t.definition(), func(ctx context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			text, failed := s.call(ctx.Value(requestKey{}).(context.Context), t, r.Params.Arguments)
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}, IsError: failed}, nil
		})
	}
	return server
}
