package render

import (
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"
)

// Progress keeps one line of a terminal up to date with an activity and the
// time so far. stop erases the line.
func Progress(w io.Writer) (report func(activity string), stop func()) {
	// Wrapping is off while the line is drawn, so a long one is cut at the edge.
	const erase, draw = "\r\x1b[K", "\r\x1b[K\x1b[?7l%c %ds %s\x1b[?7h"
	var latest atomic.Pointer[string]
	latest.Store(new("Starting Codex"))
	done := make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		spinner, start := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"), time.Now()
		for frame := 0; ; frame++ {
			seconds, activity := int(time.Since(start).Seconds()), Log(oneLine(*latest.Load()))
			_, _ = fmt.Fprintf(w, draw, spinner[frame%len(spinner)], seconds, activity)
			select {
			case <-time.After(100 * time.Millisecond):
			case <-done:
				_, _ = io.WriteString(w, erase)
				return
			}
		}
	})
	return func(activity string) { latest.Store(&activity) }, func() {
		close(done)
		drawing.Wait()
	}
}
