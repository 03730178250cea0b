package consult

import (
	"sync"
	"time"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/codex"
)

// closeGrace is how long a closing consultant lets Codex exit by itself.
const closeGrace = 150 * time.Millisecond

// reaper sees out the processes that have answered and are shutting down.
type reaper struct {
	waiting sync.WaitGroup
	closing chan struct{}
}

// after calls release once p has exited, or at once if p is nil.
func (r *reaper) after(p *codex.Process, release func()) {
	if p == nil {
		release()
		return
	}
	r.waiting.Go(func() {
		defer release()
		select {
		case <-p.Exited():
		case <-r.closing:
			defer time.AfterFunc(closeGrace, p.Stop).Stop()
			<-p.Exited()
		}
	})
}

func (r *reaper) close() {
	close(r.closing)
	r.waiting.Wait()
}
