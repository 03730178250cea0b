package snapshot

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"unicode/utf8"
	"unsafe"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/access"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/git"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/paths"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/pattern"
)

// results are those of a batch, or of its next part if they are large.
type results struct {
	found     []Found
	leftOut   []Omission
	size      int
	endsBatch bool
}

// searcher is one worker of a search.
type searcher struct {
	*lister
	// matcher finds what is sought, and masks whatever the policy may mask.
	matcher, masks *pattern.Matcher
	batches        [][]Entry
	results        chan results
	// pending has not been sent yet.
	pending results
}

// run takes each stretch of batches with one source in one go, so that a commit needs one git process.
func (w *searcher) run(ctx context.Context) error {
	for rest := w.batches; len(rest) > 0; {
		from, n := rest[0][0].from, 1
		for n < len(rest) && rest[n][0].from == from {
			n++
		}
		search := w.searchStored
		if from.version == Disk {
			search = w.searchWorking
		}
		if err := search(ctx, rest[:n]); err != nil {
			return err
		}
		rest = rest[n:]
	}
	return nil
}

func (w *searcher) searchStored(ctx context.Context, batches [][]Entry) error {
	repo, err := batches[0][0].from.checkout.open(ctx)
	if err != nil {
		return err
	}
	var ids []string
	for _, batch := range batches {
		for _, e := range batch {
			ids = append(ids, e.id)
		}
	}
	return repo.Blobs(ctx, ids, maxSearchedBytes, func(next func() (git.Object, error)) error {
		return w.each(ctx, batches, func(e Entry) error {
			object, err := next()
			switch {
			case err != nil:
			case object.ID == "":
				w.leaveOut(e, ErrNotFetched)
			case !object.Cut:
				w.search(ctx, e, object.Data)
			case !w.binary(ctx, e, object.Data):
				w.leaveOut(e, tooLarge(maxSearchedBytes))
			}
			return err
		})
	})
}

func (w *searcher) searchWorking(ctx context.Context, batches [][]Entry) error {
	// A file's directory stays open for the next file, which saves opening each directory above it again.
	var dir *os.Root
	var dirPath string
	closeDir := func() {
		if dir != nil {
			_, dir = dir.Close(), nil
		}
	}
	defer closeDir()
	buffer := make([]byte, batchBytes)
	read := func(e Entry, limit int64) ([]byte, error) {
		parent, name := filepath.Split(e.Path)
		if dir == nil || parent != dirPath {
			closeDir()
			root, below, err := w.rooted(e.Path)
			if err == nil {
				dir, err = root.OpenRoot(filepath.Dir(below))
			}
			if dirPath = parent; err != nil {
				return nil, unreadable(err)
			}
		}
		return readWorking(dir, name, limit, buffer)
	}
	return w.each(ctx, batches, func(e Entry) error {
		data, err := read(e, batchBytes)
		if errors.Is(err, ErrTooLarge) {
			// Most large files are binary, which their start is enough to tell.
			if w.binary(ctx, e, data) {
				return nil
			}
			data, err = read(e, maxSearchedBytes)
		}
		if err != nil {
			w.leaveOut(e, err)
		} else {
			w.search(ctx, e, data)
		}
		return nil
	})
}

// each calls do for each file, and sends the results that it leaves pending.
func (w *searcher) each(ctx context.Context, batches [][]Entry, do func(Entry) error) error {
	for _, batch := range batches {
		for i, e := range batch {
			if err := do(e); err != nil {
				return err
			} else if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			if w.pending.endsBatch = i == len(batch)-1; w.pending.endsBatch || w.pending.size > batchBytes {
				select {
				case w.results <- w.pending:
					w.pending = results{}
				case <-ctx.Done():
					return context.Cause(ctx)
				}
			}
		}
	}
	return nil
}

// leaveOut keeps quiet about a refusal that nobody asked about, since only a file that matches gets so far.
func (w *searcher) leaveOut(e Entry, reason error) {
	if named := w.named[e.Path]; named || !access.Refused(reason) && !errors.Is(reason, ErrMissing) {
		w.pending.leftOut = append(w.pending.leftOut, Omission{Path: e.Path, Named: named, Reason: reason})
	}
}

// search adds a file's matches to the pending results. It does not keep data.
func (w *searcher) search(ctx context.Context, e Entry, data []byte) {
	// Admitting and masking a file cost more than searching it, so among many files they wait for a match. Among a
	// few they come first, so that not even the time that a search takes tells what a secret holds.
	if len(w.batches) > 1 && !w.named[e.Path] && !w.mayMatch(ctx, e, data) {
		return
	}
	file := File{Data: data}
	if e.from.version == Disk {
		var err error
		if file, err = w.admit(ctx, e.Path, data, true); err != nil {
			w.leaveOut(e, err)
			return
		}
	}
	found := Found{Path: e.Path, Text: file.Text()}
	if found.Text.Binary() {
		if w.named[e.Path] {
			w.leaveOut(e, ErrBinary)
		}
		return
	}
	found.Text.Body = w.policy.Mask(found.Text.Body)
	for match := range w.matcher.Lines(found.Text.Body) {
		if found.Matches = append(found.Matches, match); len(found.Matches) == maxMatches {
			break
		}
	}
	if len(found.Matches) > 0 {
		w.pending.found = append(w.pending.found, found)
		w.pending.size += len(found.Text.Body) + len(found.Matches)*int(unsafe.Sizeof(pattern.Match{}))
	}
}

// mayMatch reports whether a file could have a match once it is masked.
func (w *searcher) mayMatch(ctx context.Context, e Entry, data []byte) bool {
	// A copy of every file would take as long as the search itself. Nothing keeps this string.
	text := unsafe.String(unsafe.SliceData(data), len(data))
	if !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 {
		if w.binary(ctx, e, data) {
			return false
		}
		text = w.decode(ctx, e, data).Body
	} else if bytes.IndexByte(data, '\r') >= 0 || bytes.HasPrefix(data, []byte("\uFEFF")) {
		text = File{Data: data}.Text().Body
	}
	// Were a file with a key judged unmasked, "GUESS|redacted" would find it only if the guess were right.
	return w.matcher.Matches(text) || w.masks.Matches(text)
}

// binary reports whether a file's start shows it to be binary.
func (w *searcher) binary(ctx context.Context, e Entry, data []byte) bool {
	return w.decode(ctx, e, data[:min(len(data), 512)]).Binary()
}

func (w *searcher) decode(ctx context.Context, e Entry, data []byte) Text {
	file := File{Data: data}
	if c := w.checkoutOf(filepath.Dir(e.Path)); c != nil && e.from.version == Disk {
		file.Encoding = c.encoding(ctx, paths.Rel(c.top, e.Path))
	}
	return file.Text()
}
