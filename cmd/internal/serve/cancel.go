package serve

import (
	"encoding/json"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// openRequests are the client's requests that have no reply yet. MCP forbids a
// reply to a cancelled request, and the SDK would send one.
type openRequests struct {
	// wanted maps each request's id to whether its reply is still wanted.
	wanted sync.Map
}

// observe notes a message from the client. The cancellation of a request that is not open is ignored.
func (o *openRequests) observe(msg jsonrpc.Message) {
	request, ok := msg.(*jsonrpc.Request)
	switch {
	case !ok:
	case request.IsCall():
		o.wanted.Store(request.ID, true)
	case request.Method == "notifications/cancelled":
		var params mcp.CancelledParams
		if json.Unmarshal(request.Params, &params) != nil {
			return
		}
		if id, err := jsonrpc.MakeID(params.RequestID); err == nil {
			o.wanted.CompareAndSwap(id, true, false)
		}
	}
}

// close forgets a request, and reports whether its reply should be sent.
func (o *openRequests) close(id jsonrpc.ID) (wanted bool) {
	value, _ := o.wanted.LoadAndDelete(id)
	return value != false
}
