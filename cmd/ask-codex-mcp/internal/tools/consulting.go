package tools

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/internal/serve"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// consultation defines a tool that consults Codex.
type consultation[In, Out any] struct {
	name, title, description string
	// settings checks the arguments, and says where and how the call runs.
	settings func(In) (consult.Settings, error)
	// run gets those settings, with the client's root and its ear for progress.
	run  func(context.Context, In, consult.Settings) (Out, error)
	text func(Out) string
}

// response is a pointer to a type that embeds [schema.AskResponse].
type response[T any] interface {
	*T
	Warn(string)
}

// wholeResults keeps Claude Code from spilling a long answer to a file.
func wholeResults() mcp.Meta { return mcp.Meta{"anthropic/maxResultSizeChars": 500_000} }

// consulting gives a consultation what all share: the client's root, progress,
// and a pending result if it takes long.
func consulting[In, Out any, P response[Out]](k *Kit, c consultation[In, Out]) serve.Tool {
	spec := serve.Spec[In, Out]{Name: c.name, Description: c.description, Annotations: readOnly(c.title, true), Meta: wholeResults()}
	return spec.Handle(func(ctx context.Context, call *serve.Call, in In) (*mcp.CallToolResult, error) {
		s, err := c.settings(in)
		if err != nil {
			return nil, err
		}
		if s.DefaultDir == "" && !filepath.IsAbs(s.Dir) {
			s.DefaultDir, err = call.Root(ctx)
		}
		rootUnknown := errors.Is(err, serve.ErrRootsUnanswered)
		if err != nil && !rootUnknown {
			return nil, err
		}
		work := func(ctx context.Context, progress func(string)) (*mcp.CallToolResult, error) {
			s.Progress = progress
			out, err := c.run(ctx, in, s)
			if err != nil {
				return nil, err
			}
			if rootUnknown {
				P(&out).Warn("The client did not list its roots. Check that the directory is the right one, and pass `cwd` if not.")
			}
			return serve.Result(out, c.text)
		}
		if k.jobs != nil {
			return k.jobs.start(ctx, call.Progress, work)
		}
		return work(ctx, call.Progress)
	})
}

// invalid makes an argument's error, if there is one, a failure of its kind.
func invalid(err error) error {
	if err == nil {
		return nil
	}
	return schema.Failf(schema.InvalidInput, "%v", err)
}
