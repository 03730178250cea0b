package servetest

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"testing"
)

// Wire is a client that writes raw lines of JSON-RPC, so that it can misbehave.
type Wire struct {
	in  io.Writer
	out *bufio.Reader
	t   testing.TB
}

// Open makes the handshake with a server, offering the given capabilities as JSON.
func Open(t testing.TB, in io.Writer, out io.Reader, capabilities string) *Wire {
	t.Helper()
	w := &Wire{in: in, out: bufio.NewReader(out), t: t}
	w.Send(`{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"` + Handshake +
		`","capabilities":` + capabilities + `,"clientInfo":{"name":"test","version":"1"}}}`)
	w.Receive()
	w.Send(`{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	return w
}

// Send writes a line.
func (w *Wire) Send(line string) {
	w.t.Helper()
	if _, err := io.WriteString(w.in, line+"\n"); err != nil {
		w.t.Fatal(err)
	}
}

// CallLine is the line that calls a tool. With progress, it asks for that.
func CallLine(id int, tool, args string, progress bool) string {
	meta := ""
	if progress {
		meta = `,"_meta":{"progressToken":"p"}`
	}
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":%s%s}}`,
		id, tool, args, meta)
}

// CancelLine is the line that cancels a call.
func CancelLine(id int) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%d}}`, id)
}

// Receive reads a line.
func (w *Wire) Receive() string {
	w.t.Helper()
	line, err := w.out.ReadString('\n')
	if err != nil {
		w.t.Fatal("the server stopped answering: ", err)
	}
	return line
}

// Until reads up to a line that holds text, and returns all that it read.
func (w *Wire) Until(text string) string {
	w.t.Helper()
	var all strings.Builder
	for {
		line := w.Receive()
		if all.WriteString(line); strings.Contains(line, text) {
			return all.String()
		}
	}
}
