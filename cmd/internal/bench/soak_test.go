package bench

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/internal/servetest"
	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
)

// BenchmarkShutdown times how long a stubborn command outlives the end of its call.
func BenchmarkShutdown(b *testing.B) {
	n := newBench(b)
	n.Env = append(n.Env, "ASK_CODEX_COMMANDS=true")
	signal := func(sig syscall.Signal) func(*server) { return func(s *server) { _ = s.cmd.Process.Signal(sig) } }
	header("Until Codex and its commands are gone, after", "Worst of 5 (ms)")
	for _, end := range []struct {
		name string
		do   func(*server)
	}{
		{"a cancel", func(s *server) { s.Send(servetest.CancelLine(2)) }},
		{"SIGINT", signal(syscall.SIGINT)}, {"SIGTERM", signal(syscall.SIGTERM)}, {"SIGKILL", signal(syscall.SIGKILL)},
		{"a closed stdin", func(s *server) { _ = s.stdin.Close() }},
		{"a closed stdout", func(s *server) { _ = s.stdout.Close() }},
	} {
		var worst float64
		for range 5 {
			s := n.start(built("ask-codex-mcp"))
			s.Send(servetest.CallLine(2, "ask-codex", `{"prompt":"run forever"}`, false))
			ct.Await(b, "the command", func() bool {
				return slices.Contains(slices.Collect(maps.Values(n.Processes())), "sleep 601 ")
			})
			start := time.Now()
			end.do(s)
			n.awaitNoCodex()
			worst = max(worst, milliseconds(start))
			s.stop()
		}
		row(end.name, []float64{worst})
	}
}

// BenchmarkSoak makes 1,000 mixed calls that use every reading tool, ten at a time, and fails if the
// server holds on to anything.
func BenchmarkSoak(b *testing.B) {
	n := newBench(b)
	n.Write("a.py", "old\n")
	n.Env = append(n.Env, "ASK_CODEX_COMMANDS=true")
	n.script.Store(new(ct.Script(func(r ct.Request) ct.Reply {
		if len(r.Outputs) > 0 {
			return ct.Say(`{"summary":"s","findings":[],` +
				`"edits":[{"action":"replace","file":"a.py","oldCode":"old","newCode":"new"}]}`)
		}
		return ct.Read("a.py").And(ct.Use("rg", `{"pattern":"old"}`)).And(ct.Use("list_files", `{}`)).
			And(ct.Use("git", `{"command":"show"}`))
	})))
	var dump strings.Builder
	n.stderr = &dump
	s := n.start(built("ask-codex-mcp"))
	pid := s.cmd.Process.Pid
	thread := threadIn(s.call("ask-codex", "summary", `{"prompt":"first","sessionId":"new"}`))
	calls := [][2]string{
		{"ask-codex", `{"prompt":"q","files":["a.py"]}`}, {"ask-codex", `{"prompt":"q","sessionId":"new"}`},
		{"ask-codex", `{"prompt":"q","sessionId":"` + thread + `"}`}, {"ask-codex", `{"prompt":"over quota"}`},
		{"ask-codex", `{"prompt":"q","sessionId":"00000000-0000-7000-8000-000000000000"}`},
		{"ask-codex-edit", `{"prompt":"q"}`}, {"ask-codex-review", `{}`}, {"ask-codex", `{"promt":"q"}`},
		{"ping", `{}`}, {"ask-codex-edit", `{"prompt":"run forever"}`},
	}
	random := rand.New(rand.NewPCG(1, 2))
	header("After", "Descriptors", "Sockets", "MB RSS", "Processes left", "Temporary files")
	replyID := regexp.MustCompile(`^\{"jsonrpc":"2.0","id":(\d+)`)
	var firstDescriptors int
	var firstMemory float64
	for id := 10; id < 1010; id += len(calls) {
		for i, call := range calls {
			s.Send(servetest.CallLine(id+i, call[0], call[1], true))
		}
		// One call is cancelled at a random stage, and the endless one after the others. Neither gets a reply,
		// unless it had one already.
		unanswered := map[string]bool{}
		for i := range len(calls) - 1 {
			unanswered[fmt.Sprint(id+i)] = true
		}
		for cancelAt := 1 + random.IntN(len(unanswered)); len(unanswered) > 0; {
			if len(unanswered) == cancelAt {
				cancelled := id + random.IntN(len(calls)-1)
				s.Send(servetest.CancelLine(cancelled))
				delete(unanswered, fmt.Sprint(cancelled))
				cancelAt = 0
			} else if reply := replyID.FindStringSubmatch(s.Receive()); reply != nil {
				delete(unanswered, reply[1])
			}
		}
		s.Send(servetest.CancelLine(id + len(calls) - 1))
		n.Model.Forget()
		if made := id; made%250 == 0 {
			ct.Await(b, "all but the server to end", func() bool {
				return len(n.Processes()) == 1 && len(n.Scratch()) == 0 && sockets(pid) == 0
			})
			s.call("get-usage-stats", "totalCalls", "{}")
			descriptors, _ := os.ReadDir(fmt.Sprintf("/proc/%d/fd", pid))
			memory := megabytes(pid, "Rss")
			fmt.Printf("| %d calls | %d | %d | %.1f | %d | %d |\n",
				made, len(descriptors), sockets(pid), memory, len(n.Processes())-1, len(n.Scratch()))
			if made == 250 {
				firstDescriptors, firstMemory = len(descriptors), memory
			} else if len(descriptors) > firstDescriptors || memory > 1.25*firstMemory {
				b.Error("the server is growing")
			}
		}
	}
	// On SIGQUIT the runtime lists its goroutines.
	_, _ = s.cmd.Process.Signal(syscall.SIGQUIT), s.cmd.Wait()
	inCalls := 0
	for _, mark := range []string{"ask-codex-mcp/consult", "serve.sendProgress", "os/exec", "net/http"} {
		inCalls += strings.Count(dump.String(), mark)
	}
	fmt.Printf("\nGoroutines at the end: %d, of which %d belong to a call.\n",
		strings.Count(dump.String(), "\ngoroutine "), inCalls)
	if inCalls > 0 {
		b.Error(dump.String())
	}
}

// sockets counts a process's listeners and connections. A run's token lives only as long as its listener.
func sockets(pid int) (count int) {
	descriptors, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
	for _, descriptor := range descriptors {
		if target, _ := os.Readlink(descriptor); strings.HasPrefix(target, "socket:") {
			count++
		}
	}
	return count
}
