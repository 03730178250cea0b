package snapshot

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/pattern"
)

const (
	// maxSearchedBytes limits a file that is searched, and maxMatches the lines that are reported of one.
	maxSearchedBytes = 32 << 20
	maxMatches       = 10_000
	// Workers take turns at batches of batchFiles files, and each holds about batchBytes of results at most.
	maxWorkers = 8
	batchFiles = 128
	batchBytes = 1 << 20
)

// Reasons for which a search leaves a file out, besides those of a listing. They are worded to follow its name.
var (
	ErrNotFetched = errors.New("has not been fetched into this partial clone")
	ErrBinary     = errors.New("is a binary file")
)

// Found is a file with lines that match.
type Found struct {
	// Path is absolute.
	Path string
	// Text is the whole file, masked.
	Text Text
	// Matches are the first 10,000 lines that match. They share Text's memory, so clone those that are kept.
	Matches []pattern.Match
}

// Search calls visit for each text file of a selection that has a matching line, in the order of [Snapshot.List],
// until visit returns false. It returns the paths that were left out, such as a file over 32 MB. It passes over
// links in silence, and so over secrets and binary files unless the selection names them.
//
// Neither the matches nor the omissions depend on text that the policy refuses or masks.
func (s *Snapshot) Search(
	ctx context.Context, selection Selection, p *pattern.Pattern, visit func(Found) (more bool),
) ([]Omission, error) {
	l, err := s.list(ctx, selection, literalsForGit(p))
	if err != nil {
		return nil, err
	}
	masks, err := pattern.Compile(s.policy.MaskPattern())
	if err != nil {
		return nil, errors.New("the keys to be masked are too many to search for")
	}
	batches := inBatches(slices.DeleteFunc(l.Files, func(e Entry) bool { return e.Link }))
	var running sync.WaitGroup
	defer running.Wait()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	workers := make([]*searcher, min(len(batches), runtime.GOMAXPROCS(0), maxWorkers))
	for i := range workers {
		w := &searcher{lister: l, matcher: p.Matcher(ctx), masks: masks.Matcher(ctx), results: make(chan results, 4)}
		for j := i; j < len(batches); j += len(workers) {
			w.batches = append(w.batches, batches[j])
		}
		workers[i] = w
		running.Go(func() {
			// A caller could not recover from a panic here, and it would end the whole server.
			defer func() {
				if fault := recover(); fault != nil {
					cancel(fmt.Errorf("the search failed: %v", fault))
				}
			}()
			if err := w.run(ctx); err != nil {
				cancel(err)
			}
		})
	}
	for i := 0; i < len(batches); {
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case r := <-workers[i%len(workers)].results:
			l.LeftOut = append(l.LeftOut, r.leftOut...)
			if slices.ContainsFunc(r.found, func(found Found) bool { return !visit(found) }) {
				return l.LeftOut, nil
			} else if r.endsBatch {
				i++
			}
		}
	}
	return l.LeftOut, context.Cause(ctx)
}

// inBatches splits files so that those of a batch have one source.
func inBatches(files []Entry) (batches [][]Entry) {
	for len(files) > 0 {
		n := 1
		for n < min(len(files), batchFiles) && files[n].from == files[0].from {
			n++
		}
		batches, files = append(batches, files[:n]), files[n:]
	}
	return batches
}
