// Package serve is the MCP plumbing of both programs. It adds to the SDK what
// real clients need: forgiving arguments, roots under both generations of the
// protocol, regular progress, and a connection that survives a bad line or a panic.
package serve

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"runtime/debug"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/internal/program"
)

// NewServer returns a server with the given tools, which logs a panic to log
// and fails only the request that caused it.
func NewServer(name, instructions string, log *slog.Logger, tools ...Tool) *mcp.Server {
	server := mcp.NewServer(
		&mcp.Implementation{Name: name, Version: program.Version()},
		&mcp.ServerOptions{Instructions: instructions, Capabilities: &mcp.ServerCapabilities{}},
	)
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, req mcp.Request) (_ mcp.Result, err error) {
			defer Recover(log, &err)
			return next(ctx, method, req)
		}
	})
	for _, tool := range tools {
		server.AddTool(tool.definition(), tool.handle)
	}
	return server
}

// Recover turns a panic into *err and logs its stack. It must be deferred.
func Recover(log *slog.Logger, err *error) {
	if cause := recover(); cause != nil {
		log.Error("recovered from a panic", "stack", string(debug.Stack()))
		*err = &jsonrpc.Error{
			Code:    jsonrpc.CodeInternalError,
			Message: fmt.Sprintf("internal error: %v. This is a bug in the server; its log has the stack", cause),
		}
	}
}

// Run serves one client over lines of JSON, until ctx ends, in ends or out
// fails. Each of these cancels the running requests, and Run returns once they have.
func Run(ctx context.Context, server *mcp.Server, in io.Reader, out io.Writer) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	session, err := server.Connect(context.WithoutCancel(ctx), newLineTransport(ctx, stop, in, out), nil)
	if err != nil {
		return err
	}
	// Every way for the session to end is the client leaving, which is no failure.
	_ = session.Wait()
	return nil
}
