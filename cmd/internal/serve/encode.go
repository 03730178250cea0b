package serve

import "github.com/modelcontextprotocol/go-sdk/mcp"

// flatResult is a successful tool result as plain fields. The SDK's own type
// has nested marshalers, and encoding/json scans each one's output again, which
// takes most of the time of a long answer.
type flatResult struct {
	mcp.ResultBase
	Content    []flatText `json:"content"`
	Structured any        `json:"structuredContent"`
	ResultType string     `json:"resultType,omitempty"`
}

type flatText struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

// flatten converts what [Result] made, and returns any other result as it is.
func flatten(request mcp.Request, result mcp.Result) mcp.Result {
	call, isCall := request.(*mcp.CallToolRequest)
	made, _ := result.(*mcp.CallToolResult)
	if !isCall || made == nil || made.StructuredContent == nil {
		return result
	}
	flat := &flatResult{Content: []flatText{{"text", made.Content[0].(*mcp.TextContent).Text}}, Structured: made.StructuredContent}
	if call.ProtocolVersion() >= statelessProtocol {
		flat.ResultType = "complete"
	}
	return flat
}
