package bench

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/internal/servetest"
	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// BenchmarkLimits tries each size limit from just under and from over, in a
// server that has 2 GiB of memory and 60 s for a run.
func BenchmarkLimits(b *testing.B) {
	const mib = 1 << 20
	text := func(bytes int) string { return source(0, bytes/25+1)[:bytes] }
	prompt := func(bytes int) func(*bench) string {
		return func(*bench) string { return ct.JSON(map[string]string{"prompt": text(bytes)}) }
	}
	files := func(count, bytes int, lines string) func(*bench) string {
		return func(n *bench) string {
			var names []string
			for i := range count {
				names = append(names, n.Write(fmt.Sprint("f", i), text(bytes))+lines)
			}
			return `{"prompt":"q","files":` + ct.JSON(names) + `}`
		}
	}
	// The real Codex takes minutes over an answer this long.
	answer := func(bytes int) func(*bench) string {
		return func(n *bench) string {
			events := `{"type":"item.completed","item":{"type":"agent_message","text":"` + strings.Repeat("x", bytes) +
				"\"}}\n" + `{"type":"turn.completed"}`
			n.Wrap(`[ "$1" = exec ] && cat >/dev/null && exec cat '` + n.Write("events", events) + "'")
			n.Env = append(n.Env, "ASK_CODEX_BIN="+n.Bin)
			return `{"prompt":"q"}`
		}
	}
	edits := func(count, bytes int) func(*bench) string {
		return func(n *bench) string {
			n.Write("a.py", text(bytes))
			answer := schema.EditAnswer{Summary: "s"}
			for _, line := range slices.Collect(strings.Lines(text(bytes)))[:count] {
				edit := schema.Edit{Action: schema.Replace, File: "a.py", OldCode: line, NewCode: "_" + line}
				answer.Edits = append(answer.Edits, edit)
			}
			n.answer(ct.JSON(answer))
			return `{"prompt":"q"}`
		}
	}
	// change adds files, or with oneLine commits them and then adds a line to each.
	change := func(count, bytes int, oneLine bool) func(*bench) string {
		return func(n *bench) string {
			repo, content := ct.NewRepo(n.b, map[string]string{"README": "x"}), text(bytes)
			write := func() {
				for i := range count {
					repo.Write(fmt.Sprint(i, ".py"), content)
				}
			}
			if write(); oneLine {
				repo.Commit("Add")
				content += "\nmore\n"
				write()
			}
			n.answer(`{"summary":"s","findings":[]}`)
			return fmt.Sprintf(`{"cwd":%q}`, repo.Dir)
		}
	}
	header("Input", "ms", "Server's peak MB", "Outcome")
	for _, c := range []struct {
		name, tool string
		args       func(*bench) string
		want       string
	}{
		{"A prompt at the limit", "ask-codex", prompt(mib), done},
		{"A prompt of 15 MiB", "ask-codex", prompt(15 * mib), "invalid_input"},
		{"A message of 64 MiB", "ask-codex", prompt(64 * mib), "over the limit"},
		{"1,000 files, near 768 KiB in all", "ask-codex", files(1000, 700, ""), done},
		{"1,001 files", "ask-codex", files(1001, 1, ""), "invalid_input"},
		{"A whole file of 16 MiB", "ask-codex", files(1, 16*mib, ""), "invalid_input"},
		{"A range of a file of 16 MiB", "ask-codex", files(1, 16*mib, ":400000-400100"), done},
		{"A range of a file of 17 MiB", "ask-codex", files(1, 17*mib, ":1"), "invalid_input"},
		{"An answer of 63 MiB", "ask-codex", answer(63 * mib), "xxx"},
		{"An answer of 65 MiB", "ask-codex", answer(65 * mib), "bad_answer"},
		{"5,000 edits in a file of 8 MiB", "ask-codex-edit", edits(5000, 8*mib), `"rejected":[]`},
		{"5,001 edits", "ask-codex-edit", edits(5001, mib), "1 of 5001 edits were rejected"},
		{"An edit in a file of 9 MiB", "ask-codex-edit", edits(1, 9*mib), "bad_answer"},
		{"A diff of 7.7 MiB", "ask-codex-review", change(70, 100_000, false), "approve"},
		{"A diff of 100 MiB", "ask-codex-review", change(1000, 100_000, false), "invalid_input"},
		{"A changed file of 9 MiB", "ask-codex-review", change(1, 9*mib, true), "incomplete"},
		{"Changed files of 224 MiB, both versions", "ask-codex-review", change(16, 7*mib, true), "approve"},
		{"Changed files of 560 MiB, both versions", "ask-codex-review", change(40, 7*mib, true), "invalid_input"},
	} {
		n := newBench(b)
		n.Env = append(n.Env, "ASK_CODEX_TIMEOUT_MS=60000")
		line := servetest.CallLine(2, c.tool, c.args(n), false)
		s := n.start("sh", "-c", `ulimit -d 2097152 && exec "$0"`, built("ask-codex-mcp"))
		start := time.Now()
		s.Send(line)
		reply := s.Receive()
		ct.Contains(b, reply, c.want)
		outcome := "answered"
		if strings.Contains(reply, `"isError":true`) || strings.Contains(reply, `"error":{`) {
			outcome = "refused"
		}
		row(c.name, []float64{milliseconds(start), megabytes(s.cmd.Process.Pid, "VmHWM")}, outcome)
		s.stop()
	}
}
