package git

import (
	"bufio"
	"context"
	"io"
	"os"
	"strings"
	"sync"
)

// objectReader is one `git cat-file` that answers a repository's look-ups in
// turn, which saves a process for each. It starts with the first.
type objectReader struct {
	mu       sync.Mutex
	requests *os.File
	replies  *bufio.Reader
	// kill ends git, and wait returns why it ended. Both are nil while it is not running.
	kill func()
	wait func() error
}

// Object looks up a name, such as an ID, "COMMIT:PATH" or ":0:PATH" for the
// index. Of an object over limit it keeps only the start. A name with a line
// break or NUL is always missing.
func (r *Repo) Object(ctx context.Context, name string, limit int64) (Object, error) {
	if strings.ContainsAny(name, "\n\r\x00") {
		return Object{}, nil
	}
	reader := &r.objects
	reader.mu.Lock()
	defer reader.mu.Unlock()
	if ctx.Err() != nil {
		return Object{}, context.Cause(ctx)
	}
	if reader.kill == nil {
		if err := reader.start(&r.Client); err != nil {
			return Object{}, err
		}
	}
	finished := context.AfterFunc(ctx, reader.kill)
	_, _ = io.WriteString(reader.requests, name+"\n") // if git is gone, the read fails too
	object, err := readObject(reader.replies, limit)
	if !finished() {
		_ = reader.stop()
		return Object{}, context.Cause(ctx)
	}
	if err != nil {
		// Git dies on some names, such as a blob that a partial clone lacks, and says why.
		if died := reader.stop(); died != nil {
			err = died
		}
	}
	return object, err
}

// Close ends the git process behind [Repo.Object], if there is one.
func (r *Repo) Close() {
	r.objects.mu.Lock()
	defer r.objects.mu.Unlock()
	if r.objects.kill != nil {
		_ = r.objects.stop()
	}
}

func (o *objectReader) start(c *Client) error {
	stdin, requests, err := os.Pipe()
	if err != nil {
		return err
	}
	replies, stdout, err := os.Pipe()
	if err != nil {
		_, _ = stdin.Close(), requests.Close()
		return err
	}
	ctx, kill := context.WithCancel(context.Background())
	exited := make(chan error, 1)
	go func() {
		err := c.run(ctx, stdin, stdout, "cat-file", "--batch")
		_, _ = stdin.Close(), stdout.Close()
		exited <- err
	}()
	o.requests, o.replies, o.kill = requests, bufio.NewReaderSize(replies, 64<<10), kill
	o.wait = func() error {
		defer kill()
		_, _ = requests.Close(), replies.Close() // either makes git exit
		return <-exited
	}
	return nil
}

func (o *objectReader) stop() error {
	err := o.wait()
	o.kill, o.wait = nil, nil
	return err
}
