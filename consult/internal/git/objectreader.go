package git

import (
	"bufio"
	"context"
	"io"
	"os"
	"regexp"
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

// describeSuffix matches the end of what `git describe` prints. Git reads "HEAD:x-gHASH" as the object with that
// hash, whatever it is, rather than as a file.
var describeSuffix = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`-g[[:xdigit:]]{4,}($|[~^])`) })

// Object looks up an ID, "COMMIT:PATH", or ":0:PATH" for the index. Of an object over limit it keeps only the start.
// A directory in the index is missing.
func (r *Repo) Object(ctx context.Context, name string, limit int64) (Object, error) {
	revision, path, isFile := strings.Cut(name, ":")
	if staged, ok := strings.CutPrefix(name, Index+":"); ok {
		revision, path = Index, staged
	}
	odd := strings.ContainsAny(path, "\n\r") || strings.Contains(path, "@{") ||
		strings.Contains(path, "-g") && describeSuffix().MatchString(path)
	switch {
	case strings.Contains(path, "\x00"):
		return Object{}, nil
	case !isFile || !odd && (revision != Index || !r.sparse):
		return r.lookUp(ctx, name, limit)
	case revision != Index:
		// HEAD may have no commit yet.
		if tree, err := r.lookUp(ctx, revision+"^{tree}", 0); tree.ID == "" {
			return Object{}, err
		}
	}
	files, err := r.Files(ctx, revision, path)
	if len(files) == 0 || files[0].Path != path {
		return Object{}, err
	}
	return r.lookUp(ctx, files[0].ID, limit)
}

// lookUp returns the object that git takes a name for. A name with a line break or a NUL is always missing.
func (r *Repo) lookUp(ctx context.Context, name string, limit int64) (Object, error) {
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
		if err := reader.start(&r.runner); err != nil {
			return Object{}, err
		}
	}
	finished := context.AfterFunc(ctx, reader.kill)
	_, _ = io.WriteString(reader.requests, name+"\n") // if git is gone, the read fails too
	object, err := readObject(reader.replies, limit, nil)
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

func (o *objectReader) start(c *runner) error {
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
