package serve

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// maxLineBytes limits one message from the client.
const maxLineBytes = 16 << 20

// lineTransport carries one JSON-RPC message a line. Unlike the SDK's, it
// answers a line that it cannot use and goes on, and it sends no reply to a
// request that the client has cancelled.
type lineTransport struct {
	done     <-chan struct{}
	stop     func()
	incoming chan jsonrpc.Message
	outgoing chan []byte
	written  chan error
	writing  sync.Mutex
	open     openRequests
}

func newLineTransport(ctx context.Context, stop func(), in io.Reader, out io.Writer) *lineTransport {
	t := &lineTransport{
		done:     ctx.Done(),
		stop:     stop,
		incoming: make(chan jsonrpc.Message),
		outgoing: make(chan []byte),
		written:  make(chan error, 1),
	}
	go t.readFrom(bufio.NewReaderSize(in, 64<<10))
	go t.writeTo(out)
	return t
}

func (t *lineTransport) Connect(context.Context) (mcp.Connection, error) { return t, nil }

func (t *lineTransport) SessionID() string { return "" }

func (t *lineTransport) Close() error {
	t.stop()
	return nil
}

// Read reports the end of input once the transport has stopped, for whatever
// reason, since that is what makes the SDK cancel its handlers.
func (t *lineTransport) Read(context.Context) (jsonrpc.Message, error) {
	select {
	case msg := <-t.incoming:
		return msg, nil
	case <-t.done:
		return nil, io.EOF
	}
}

func (t *lineTransport) Write(_ context.Context, msg jsonrpc.Message) error {
	if response, ok := msg.(*jsonrpc.Response); ok && !t.open.close(response.ID) {
		return nil
	}
	line, err := jsonrpc.EncodeMessage(msg)
	if err != nil {
		return err
	}
	return t.send(line)
}

// send hands a line to writeTo, so that a client which stops reading cannot
// hold up the shutdown.
func (t *lineTransport) send(line []byte) error {
	t.writing.Lock()
	defer t.writing.Unlock()
	select {
	case t.outgoing <- append(line, '\n'):
	case <-t.done:
		return io.ErrClosedPipe
	}
	select {
	case err := <-t.written:
		return err
	case <-t.done:
		return io.ErrClosedPipe
	}
}

func (t *lineTransport) writeTo(out io.Writer) {
	defer t.stop()
	for {
		select {
		case line := <-t.outgoing:
			_, err := out.Write(line)
			t.written <- err
			if err != nil {
				return
			}
		case <-t.done:
			return
		}
	}
}

func (t *lineTransport) readFrom(in *bufio.Reader) {
	defer t.stop()
	for {
		line, cut, err := readLine(in)
		line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF")))
		if cut {
			t.refuse(line, jsonrpc.CodeInvalidRequest,
				fmt.Sprintf("the message is over the limit of %d MiB; send less in one call", maxLineBytes>>20))
		} else if len(line) > 0 {
			t.deliver(line)
		}
		if err != nil {
			return
		}
	}
}

// deliver passes a line to the SDK, or answers it if it is no message.
func (t *lineTransport) deliver(line []byte) {
	msg, err := jsonrpc.DecodeMessage(line)
	switch {
	case err == nil:
		t.open.observe(msg)
		select {
		case t.incoming <- msg:
		case <-t.done:
		}
	case json.Valid(line):
		t.refuse(line, jsonrpc.CodeInvalidRequest, "the line is not a single JSON-RPC 2.0 message")
	default:
		t.refuse(line, jsonrpc.CodeParseError, "the line is not valid JSON; send one message a line")
	}
}

// refuse answers an unusable line, under its id if that stands at either end,
// so that the client does not wait for ever.
func (t *lineTransport) refuse(line []byte, code int64, message string) {
	const id = `"id"\s*:\s*(-?\d{1,15}|"[\w.:-]{1,100}")`
	ends := string(line[:min(len(line), edgeBytes)]) + "\n" + string(line[max(0, len(line)-edgeBytes):])
	found := "null"
	if m := regexp.MustCompile(`^\{[^{\n]*?` + id + `|` + id + `[^{}\n]*\}$`).FindStringSubmatch(ends); m != nil {
		found = m[1] + m[2]
	}
	// A failed write has already stopped the transport.
	_ = t.send(fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%q}}`, found, code, message))
}

// edgeBytes is how much of each end of an unusable line is searched for its id.
const edgeBytes = 256

// readLine reads one line. Of a line over the limit it keeps only the ends.
func readLine(in *bufio.Reader) (line []byte, cut bool, err error) {
	for {
		chunk, err := in.ReadSlice('\n')
		line = append(line, chunk...)
		if len(line) > maxLineBytes {
			line, cut = append(line[:edgeBytes], line[len(line)-edgeBytes:]...), true
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, cut, err
		}
	}
}
