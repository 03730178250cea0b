package serve_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/alecthomas/assert/v2"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/internal/serve"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/internal/servetest"
	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
)

type word struct {
	Word string `json:"word"`
}

func tool(name string, run func(context.Context, *serve.Call) (string, error)) serve.Tool {
	return serve.Spec[word, word]{Name: name, Run: func(ctx context.Context, call *serve.Call, _ word) (word, error) {
		text, err := run(ctx, call)
		return word{text}, err
	}}.Tool()
}

// start runs a server until the test ends, and returns its stdin and stdout.
func start(t *testing.T) (io.WriteCloser, io.ReadCloser) {
	server := serve.NewServer("test", "", slog.New(slog.DiscardHandler),
		tool("hello", func(context.Context, *serve.Call) (string, error) { return "hello", nil }),
		tool("panic", func(context.Context, *serve.Call) (string, error) { panic("boom") }),
		tool("root", func(ctx context.Context, call *serve.Call) (string, error) {
			root, err := call.Root(ctx)
			if errors.Is(err, serve.ErrRootsUnanswered) {
				return "unanswered", nil
			}
			return root, err
		}),
		tool("endless", func(ctx context.Context, call *serve.Call) (string, error) {
			<-ctx.Done()
			call.Progress("Stopping")
			return "", ctx.Err()
		}),
		tool("slow", func(_ context.Context, call *serve.Call) (string, error) {
			call.Progress("Reading")
			<-time.After(10*time.Minute + time.Second)
			return "at last", nil
		}))
	stdin, in := io.Pipe()
	out, stdout := io.Pipe()
	done := make(chan error)
	go func() { done <- serve.Run(context.Background(), server, stdin, stdout) }()
	t.Cleanup(func() {
		_, _ = in.Close(), out.Close()
		if err := <-done; err != nil {
			t.Error(err)
		}
	})
	return in, out
}

const anyWord = `{"word":"x"}`

func TestABadLineCostsOneRequest(t *testing.T) {
	in, out := start(t)
	wire := servetest.Open(t, in, out, "{}")
	hello, huge := servetest.CallLine(1, "hello", anyWord, false), strings.Repeat("x", 16<<20)
	for line, wants := range map[string][]string{
		"not json":                                     {`"id":null`, "-32700"},
		`{"id":7,"method":"tools/call","para`:          {`"id":7`, "-32700"},
		`[` + hello + `]`:                              {"-32600"},
		`{"jsonrpc":"1.0","id":"a-b"}`:                 {`"id":"a-b"`, "-32600"},
		"\uFEFF" + hello + " \r":                       {`"hello"`},
		"\n\n" + hello:                                 {`"hello"`},
		`{"id":8,"params":"` + huge + `"}`:             {`"id":8`, "16 MiB"},
		`{"params":["` + huge + `"],"id":9}`:           {`"id":9`, "16 MiB"},
		`{"params":{"id":3,"x":"` + huge + `"}}`:       {`"id":null`},
		servetest.CallLine(2, "panic", anyWord, false): {`"id":2`, "-32603", "boom"},
		servetest.CallLine(3, "hello", "null", false):  {"isError", "invalid_input: word is required"},
	} {
		wire.Send(line)
		ct.Contains(t, wire.Receive(), wants...)
		wire.Send(servetest.CallLine(4, "hello", anyWord, false))
		ct.Contains(t, wire.Receive(), `"id":4`, `"hello"`)
	}
}

func TestRootIsAskedForOnEveryCall(t *testing.T) {
	for _, protocol := range []string{servetest.Handshake, servetest.Stateless} {
		in, out := start(t)
		s := servetest.Connect(t, &mcp.IOTransport{Reader: out, Writer: in}, protocol)
		for uri, want := range map[string]string{
			"file:///work/my%20caf%C3%A9/": "/work/my café",
			"file://localhost/b":           "/b",
			"file:///100%/c#":              "/100%/c#",
			"/a bare/path%20/":             "/a bare/path%20",
			"relative/path":                "",
			"https://example.com/a":        "",
		} {
			s.Client.AddRoots(&mcp.Root{URI: uri})
			if got := s.Call("root", anyWord).Field("word"); got != want {
				t.Errorf("%s: the root of %s is %q, want %q", protocol, uri, got, want)
			}
			s.Client.RemoveRoots(uri)
		}
	}
}

func TestUnansweredRootsDoNotHangACall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in, out := start(t)
		wire := servetest.Open(t, in, out, `{"roots":{}}`)
		asked := time.Now()
		wire.Send(servetest.CallLine(5, "root", anyWord, false))
		ct.Contains(t, wire.Until(`"id":5`), "roots/list", "unanswered")
		assert.Equal(t, 2*time.Second, time.Since(asked), "the wait, on the fake clock")
	})
}

func TestHeartbeat(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in, out := start(t)
		wire := servetest.Open(t, in, out, "{}")
		wire.Send(servetest.CallLine(1, "slow", anyWord, true))
		for line, last := "", time.Now(); !strings.Contains(line, "at last"); last = time.Now() {
			if line = wire.Receive(); time.Since(last) > 10*time.Second {
				t.Fatalf("%s of silence before %s", time.Since(last), line)
			} else if !strings.Contains(line, "at last") {
				ct.Contains(t, line, `"progressToken":"p"`, "Reading")
			}
		}
	})
}

func TestACancelledCallGetsNoReply(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in, out := start(t)
		wire := servetest.Open(t, in, out, "{}")
		wire.Send(servetest.CallLine(1, "endless", anyWord, true))
		wire.Send(strings.Replace(servetest.CallLine(1, "slow", anyWord, false), `"id":1`, `"id":"one"`, 1))
		synctest.Wait()
		wire.Send(servetest.CancelLine(1))
		wire.Send(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":"one"}}`)
		wire.Send(servetest.CancelLine(2))
		<-time.After(time.Hour)

		// Neither a cancelled id nor one that was cancelled before its use is lost to later calls.
		for id := range 3 {
			wire.Send(servetest.CallLine(id, "hello", anyWord, false))
			ct.Contains(t, wire.Receive(), fmt.Sprintf(`"id":%d`, id), `"hello"`)
		}
	})
}
