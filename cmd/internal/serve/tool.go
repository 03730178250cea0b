package serve

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/invopop/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// Spec defines a tool whose arguments are In and whose result is Out.
type Spec[In, Out any] struct {
	Name        string
	Description string
	Annotations mcp.ToolAnnotations
	// Run gets arguments that match In's schema. Its error becomes an isError result.
	Run func(context.Context, *Call, In) (Out, error)
	// Text renders the result for clients that ignore structured content.
	// Nil means the result's JSON.
	Text func(Out) string
}

// Tool is a [Spec] with its types turned into schemas. Its exported fields may
// be changed until it is served.
type Tool struct {
	mcp.Tool
	Output *jsonschema.Schema
	// Run decodes the call's arguments and runs the tool.
	Run   func(context.Context, *Call) (Result, error)
	input *jsonschema.Schema
}

// Tool makes the spec's schemas and its handler.
func (s Spec[In, Out]) Tool() Tool {
	input := schema.For[In]()
	return Tool{
		Tool:   mcp.Tool{Name: s.Name, Description: s.Description, Annotations: &s.Annotations},
		input:  input,
		Output: schema.For[Out](),
		Run: func(ctx context.Context, call *Call) (Result, error) {
			in, err := decodeArguments[In](call.request.Params.Arguments, input)
			if err != nil {
				return Result{}, schema.Failf(schema.InvalidInput, "%v", err)
			}
			out, err := s.Run(ctx, call, in)
			if err != nil {
				return Result{}, withWarnings(err, call.warnings)
			}
			return newResult(out, call.warnings, s.Text)
		},
	}
}

// definition holds the schemas as JSON, because the SDK marshals each several times.
func (t Tool) definition() *mcp.Tool {
	t.InputSchema, t.OutputSchema = mustJSON(t.input), mustJSON(t.Output)
	return &t.Tool
}

func mustJSON(s *jsonschema.Schema) json.RawMessage {
	data, err := s.MarshalJSON()
	if err != nil {
		panic(err) // a schema made from a Go type always marshals
	}
	return data
}

// handle runs one call. A failure goes to the model as an isError result, and
// only a bug is an error of the protocol.
func (t Tool) handle(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	call, stop := startCall(ctx, request)
	defer stop()
	result, err := t.Run(ctx, call)
	var reply mcp.CallToolResult
	switch _, isBug := errors.AsType[*jsonrpc.Error](err); {
	case isBug:
		return nil, err
	case errors.Is(err, errNeedRoots):
		return askForRoots(), nil
	case err != nil:
		reply.SetError(err)
	default:
		reply.StructuredContent, reply.Content = result.Value, []mcp.Content{&mcp.TextContent{Text: result.Text}}
	}
	return &reply, nil
}
