package bench

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/internal/servetest"
	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
)

func versus(name string, ours, peer float64) { row(name, []float64{ours, peer}, ratio(peer, ours)) }

// sameModel is an argument that puts the peer on our default model.
const sameModel = `,"model":"` + ct.DefaultModel + `"`

func BenchmarkBesideThePeer(b *testing.B) {
	n := newBench(b)
	ours, peer := n.start(built("ask-codex-mcp")), n.start(n.peer("ask-codex-mcp"))
	ask := func(s *server, extra string) func() {
		return func() { s.call("ask-codex", done, `{"prompt":%q%s}`, n.unique("question"), extra) }
	}
	header("", "Ours", "Peer", "Peer / ours")
	t := n.race(41, ask(ours, ""), ask(peer, ""), ask(peer, sameModel))
	versus("One call, each on its defaults (ms)", t[0], t[1])
	versus("One call, both on "+ct.DefaultModel+" (ms)", t[0], t[2])

	read := step{"read_file", `{"path":"README"}`, "cat README", "A project."}
	n.look(done, read, read, read)
	t = n.race(21, ask(ours, ""), ask(peer, sameModel))
	versus("With three reads (ms)", t[0], t[1])

	n.answer(done)
	resume := func(s *server, newThread string) func() {
		id := threadIn(s.call("ask-codex", done, `{"prompt":"first","sessionId":%q%s}`, newThread, sameModel))
		return ask(s, sameModel+`,"sessionId":"`+id+`"`)
	}
	t = n.race(21, resume(ours, "new"), resume(peer, ""))
	versus("A resume (ms)", t[0], t[1])

	size := func(s *server) float64 {
		ask(s, sameModel)()
		return float64(len(n.Model.Last().Body)) / 1000
	}
	versus("First request, same model (KB)", size(ours), size(peer))
	n.launch("", "ask-codex-mcp")
	n.launch("Security Cloud: ", "codex-security-cloud-mcp")
	ours.stop()
	peer.stop()
	n.atOnce(16)
}

func (n *bench) launch(label, name string) {
	var times, memory [2][]float64
	for range 21 {
		for i, program := range []string{built(name), n.peer(name)} {
			start := time.Now()
			s := n.start(program)
			times[i] = append(times[i], milliseconds(start))
			memory[i] = append(memory[i], megabytes(s.cmd.Process.Pid, "Rss"))
			s.stop()
		}
	}
	versus(label+"Launch to tools/list (ms)", median(times[0]), median(times[1]))
	versus(label+"Idle memory (MB RSS)", median(memory[0]), median(memory[1]))
}

// atOnce measures time and memory in separate rounds, since sampling costs time.
func (n *bench) atOnce(calls int) {
	var times, peaks [2]float64
	for i, program := range []string{built("ask-codex-mcp"), n.peer("ask-codex-mcp")} {
		s := n.start(program)
		burst := func() {
			for range calls {
				args := fmt.Sprintf(`{"prompt":%q}`, n.unique("question"))
				s.Send(servetest.CallLine(int(n.serial.Add(1))+1, "ask-codex", args, false))
			}
			for range calls {
				if reply := s.Until(`"result"`); !strings.Contains(reply, done) {
					n.b.Error(reply)
				}
			}
		}
		times[i] = n.race(5, burst)[0]
		var each []float64
		for range 5 {
			each = append(each, n.peakMemory(burst))
		}
		peaks[i] = median(each)
		s.stop()
	}
	versus(fmt.Sprint(calls, " calls at once (ms)"), times[0], times[1])
	versus(fmt.Sprint(calls, " calls at once (peak MB PSS, all processes)"), peaks[0], peaks[1])
}

// peakMemory returns the most that all of the account's processes hold together while work runs, in MB.
func (n *bench) peakMemory(work func()) (peak float64) {
	finished := make(chan struct{})
	go func() {
		defer close(finished)
		work()
	}()
	ct.Await(n.b, "the calls", func() bool {
		var total float64
		for pid := range n.Processes() {
			total += megabytes(pid, "Pss")
		}
		peak = max(peak, total)
		select {
		case <-finished:
			return true
		default:
			return false
		}
	})
	n.awaitNoCodex()
	return peak
}
