package consult

import (
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// sideBySide runs f for 0 to n-1 at once. A panic in one comes out of the
// caller's goroutine, where a server can recover from it.
func sideBySide(n int, f func(i int)) {
	var running sync.WaitGroup
	var panicked atomic.Pointer[string]
	for i := range n {
		running.Go(func() {
			defer func() {
				if cause := recover(); cause != nil {
					panicked.Store(new(fmt.Sprintf("%v\n%s", cause, debug.Stack())))
				}
			}()
			f(i)
		})
	}
	running.Wait()
	if cause := panicked.Load(); cause != nil {
		panic(*cause)
	}
}
