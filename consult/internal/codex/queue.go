package codex

import (
	"context"
	"sync"
)

// threadQueue runs the turns of each thread one after another, since Codex
// allows a thread one writer.
type threadQueue struct {
	mu sync.Mutex
	// last is closed when the last in each thread's line has left.
	last map[ThreadID]chan struct{}
}

// enter waits for a thread's earlier turns, calling waiting first if there are any.
// It returns the function by which to leave.
func (q *threadQueue) enter(ctx context.Context, id ThreadID, waiting func()) (func(), error) {
	mine := make(chan struct{})
	q.mu.Lock()
	if q.last == nil {
		q.last = map[ThreadID]chan struct{}{}
	}
	ahead := q.last[id]
	q.last[id] = mine
	q.mu.Unlock()

	leave := func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		if close(mine); q.last[id] == mine {
			delete(q.last, id)
		}
	}
	if ahead == nil {
		return leave, nil
	}
	waiting()
	select {
	case <-ahead:
		return leave, nil
	case <-ctx.Done():
		go func() {
			<-ahead // those behind must still wait for those ahead
			leave()
		}()
		return nil, context.Cause(ctx)
	}
}
