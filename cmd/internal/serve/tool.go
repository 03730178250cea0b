package serve

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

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
	Meta        mcp.Meta
	// Run gets arguments that match In's schema. Its error becomes an isError result.
	Run func(context.Context, *Call, In) (Out, error)
	// Text renders the result for clients that ignore structured content.
	// Nil means the result's JSON.
	Text func(Out) string
}

// Tool is a [Spec] with its types turned into schemas, ready to be served.
type Tool struct {
	mcp.Tool
	// Output may be extended until the tool is served.
	Output *jsonschema.Schema
	input  *jsonschema.Schema
	run    func(context.Context, *Call) (*mcp.CallToolResult, error)
}

// Tool makes the spec's schemas and its handler.
func (s Spec[In, Out]) Tool() Tool {
	return s.Handle(func(ctx context.Context, call *Call, in In) (*mcp.CallToolResult, error) {
		out, err := s.Run(ctx, call, in)
		if err != nil {
			return nil, err
		}
		return Result(out, s.Text)
	})
}

// Handle is [Spec.Tool] for a tool that makes its own results, in place of Run and Text.
func (s Spec[In, Out]) Handle(handle func(context.Context, *Call, In) (*mcp.CallToolResult, error)) Tool {
	input := schema.For[In]()
	return Tool{
		Tool:   mcp.Tool{Name: s.Name, Description: s.Description, Annotations: &s.Annotations, Meta: s.Meta},
		input:  input,
		Output: schema.For[Out](),
		run: func(ctx context.Context, call *Call) (*mcp.CallToolResult, error) {
			in, err := decodeArguments[In](call.request.Params.Arguments, input)
			if err != nil {
				return nil, schema.Failf(schema.InvalidInput, "%v", err)
			}
			return handle(ctx, call, in)
		},
	}
}

// Result carries out as structured content, and as text rendered as in [Spec].
func Result[Out any](out Out, text func(Out) string) (*mcp.CallToolResult, error) {
	content := &mcp.TextContent{}
	result := &mcp.CallToolResult{StructuredContent: out, Content: []mcp.Content{content}}
	if text != nil {
		content.Text = text(out)
		return result, nil
	}
	var asJSON strings.Builder
	encoder := json.NewEncoder(&asJSON)
	encoder.SetEscapeHTML(false) // a model reads this, and code is full of < and &
	if err := encoder.Encode(out); err != nil {
		return nil, err
	}
	content.Text = asJSON.String()
	return result, nil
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

func (t Tool) handle(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	call := &Call{request: request}
	defer call.startHeartbeat(ctx)()
	result, err := t.run(ctx, call)
	if _, isProtocol := errors.AsType[*jsonrpc.Error](err); err == nil || isProtocol {
		return result, err
	}
	if errors.Is(err, errNeedRoots) {
		return askForRoots(), nil
	}
	result = &mcp.CallToolResult{}
	result.SetError(err)
	return result, nil
}
