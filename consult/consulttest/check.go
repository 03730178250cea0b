package consulttest

import (
	"strings"
	"testing"
	"time"
)

// Contains fails the test for each of wants that text lacks.
func Contains(t testing.TB, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("%.200q is missing from:\n%.3000s", want, text)
		}
	}
}

// Lacks fails the test for each of unwanted that text holds.
func Lacks(t testing.TB, text string, unwanted ...string) {
	t.Helper()
	for _, u := range unwanted {
		if i := strings.Index(text, u); i >= 0 {
			t.Errorf("%q should not be in: …%.600s", u, text[max(0, i-200):])
		}
	}
}

// Await polls for something that gives no signal, such as another process's exit.
func Await(t testing.TB, what string, done func() bool) {
	t.Helper()
	deadline, ticks := time.After(time.Minute), time.Tick(2*time.Millisecond)
	for !done() {
		select {
		case <-ticks:
		case <-deadline:
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}
