package serve

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"testing"

	"github.com/alecthomas/assert/v2"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/internal/program"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/internal/servetest"
	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
)

func TestResultsAreOnTheWireAsTheSDKWouldPutThem(t *testing.T) {
	tool := Spec[struct{}, sample]{Name: "t", Run: func(context.Context, *Call, struct{}) (sample, error) { return sample{Text: "<é>\n"}, nil }}.Tool()
	reply := func(server *mcp.Server, protocol string) (decoded any) {
		stdin, in := io.Pipe()
		out, stdout := io.Pipe()
		defer in.Close()
		go func() { _ = Run(t.Context(), server, stdin, stdout) }()
		meta := fmt.Sprintf(`{"io.modelcontextprotocol/protocolVersion":%q,"io.modelcontextprotocol/clientCapabilities":{}}`, protocol)
		if protocol == servetest.Handshake {
			servetest.Open(t, in, out, "{}")
			meta = "{}"
		}
		_, _ = fmt.Fprintf(in, `{"jsonrpc":"2.0","id":"a","method":"tools/call","params":{"name":"t","_meta":%s}}`+"\n", meta)
		assert.NoError(t, json.NewDecoder(out).Decode(&decoded))
		ct.Contains(t, ct.JSON(decoded), "structuredContent")
		return decoded
	}
	for _, protocol := range []string{servetest.Handshake, servetest.Stateless} {
		plain := mcp.NewServer(&mcp.Implementation{Name: "s", Version: program.Version()}, nil)
		plain.AddTool(tool.definition(), tool.handle)
		if diff := cmp.Diff(reply(plain, protocol), reply(NewServer("s", "", slog.Default(), tool), protocol)); diff != "" {
			t.Errorf("%s (-SDK +ours):\n%s", protocol, diff)
		}
	}
}
