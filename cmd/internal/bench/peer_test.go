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

func BenchmarkBesideThePeer(b *testing.B) {
	n := newBench(b)
	ours, peer := n.start(built("ask-codex-mcp")), n.start(n.peer("ask-codex-mcp"))
	ask := func(s *server, extra string) func() {
		return func() { s.call("ask-codex", done, `{"prompt":%q%s}`, n.unique("question"), extra) }
	}
	const sameModel = `,"model":"gpt-5.6-sol"`
	header("", "Ours", "Peer", "Peer / ours")
	t := n.race(41, ask(ours, ""), ask(peer, ""), ask(peer, sameModel))
	versus("One call, each on its defaults (ms)", t[0], t[1])
	versus("One call, both on gpt-5.6-sol (ms)", t[0], t[2])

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

	if err := n.WriteLogin(ct.Key); err != nil {
		b.Fatal(err)
	}
	// Codex reads through its sandbox once any path is denied, with or without us.
	denying := func() {
		n.run("question", done, n.native, "exec", "--json", "--ephemeral", "-m", "gpt-5.6-sol", "-c", `default_permissions="p"`,
			"-c", fmt.Sprintf(`permissions.p={extends=":read-only",filesystem={%q="deny"}}`, n.CodexHome+"/auth.json"), "-")
	}
	bare := func() { n.bare("question", done, "--ephemeral") }
	header("With a login file (ms)", "Ours", "Peer", "Bare Codex", "Bare Codex, hiding the file")
	ours, peer = n.start(built("ask-codex-mcp")), n.start(n.peer("ask-codex-mcp"))
	row("One call", n.race(rounds, ask(ours, ""), ask(peer, ""), bare, denying))
	n.Write("AGENTS.md", "Be careful.\n")
	row("One call in a project with an AGENTS.md", n.race(rounds, ask(ours, ""), ask(peer, ""), bare, denying))
	for i := range 10 {
		n.Write(fmt.Sprintf(".agents/skills/skill%d/SKILL.md", i), fmt.Sprintf("---\nname: skill%d\ndescription: A skill.\n---\nBe careful.\n", i))
	}
	row("The same, with 10 skills in .agents/skills", n.race(rounds/2, ask(ours, ""), ask(peer, ""), bare, denying))
	n.Configure(`default_permissions = "no-skills"
permissions.no-skills = { extends = ":read-only", filesystem = { ":workspace_roots" = { ".agents" = "deny" } } }`)
	row("The same, with a profile that denies .agents", n.race(rounds, ask(ours, ""), nil, nil, nil))
}

func (n *bench) launch(label, name string) {
	var times, memory [2][]float64
	for range 21 {
		for i, program := range []string{built(name), n.peer(name)} {
			start := time.Now()
			s := n.start(program)
			times[i], memory[i] = append(times[i], milliseconds(start)), append(memory[i], megabytes(s.cmd.Process.Pid, "Rss"))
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
				s.Send(servetest.CallLine(int(n.serial.Add(1))+1, "ask-codex", fmt.Sprintf(`{"prompt":%q}`, n.unique("question")), false))
			}
			for range calls {
				if reply := s.Until(`"result"`); !strings.Contains(reply, done) {
					n.b.Error(reply)
				}
			}
		}
		times[i] = n.race(5, burst)[0]
		finished := make(chan struct{})
		go func() {
			defer close(finished)
			burst()
		}()
		ct.Await(n.b, "the calls", func() bool {
			var total float64
			for pid := range n.Processes() {
				total += megabytes(pid, "Pss")
			}
			peaks[i] = max(peaks[i], total)
			select {
			case <-finished:
				return true
			default:
				return false
			}
		})
		n.awaitNoCodex()
		s.stop()
	}
	versus(fmt.Sprint(calls, " calls at once (ms)"), times[0], times[1])
	versus(fmt.Sprint(calls, " calls at once (peak MB PSS, all processes)"), peaks[0], peaks[1])
}
