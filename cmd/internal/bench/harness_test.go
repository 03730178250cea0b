package bench

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/alecthomas/assert/v2"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/internal/servetest"
	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
)

// bench is an account in which the contenders take turns.
type bench struct {
	*ct.Rig
	b      *testing.B
	native string
	// script is the model, apart from the prompts that newBench treats specially.
	script atomic.Pointer[ct.Script]
	serial atomic.Int64
	// stderr, if set, gets that of the servers.
	stderr io.Writer
}

const done = "all done"

// newBench sets up a real user's account: a login file, and a project with an AGENTS.md and ten skills.
func newBench(b *testing.B) *bench {
	n := &bench{b: b, native: ct.Native(b, ct.Codex)}
	n.answer(done)
	n.Rig = ct.New(b, func(r ct.Request) ct.Reply {
		switch {
		case strings.Contains(r.Prompt, "over quota") && r.Model == ct.DefaultModel:
			return ct.OverQuota()
		case strings.Contains(r.Prompt, "run forever"):
			return ct.Steps(ct.Run("trap '' INT TERM HUP; setsid sleep 600 & sleep 601"))(r)
		}
		return (*n.script.Load())(r)
	})
	assert.NoError(b, n.WriteLogin(ct.Key))
	// Everyone finds the same npm launcher on PATH. The peer would otherwise
	// drop the config that keeps Codex on loopback.
	path := filepath.Dir(n.Bin) + string(filepath.ListSeparator) + os.Getenv("PATH")
	n.Env = append(n.Env, "CODEX_API_KEY=", "PATH="+path, "ASK_LLM_PATH="+path, "ASK_CODEX_LOAD_USER_CONFIG=1",
		"CODEX_SECURITY_BASE_URL="+n.Model.URL)
	n.newProject(map[string]string{"README": "A project.\n"})
	return n
}

// newProject moves to a new repository, which has these files beside the AGENTS.md and the skills.
func (n *bench) newProject(files map[string]string) *ct.Repo {
	files["AGENTS.md"] = "Be careful.\n"
	for i := range 10 {
		name := fmt.Sprint("skill", i)
		files[".agents/skills/"+name+"/SKILL.md"] = "---\nname: " + name + "\ndescription: A skill.\n---\nBe careful.\n"
	}
	repo := ct.NewRepo(n.b, nil)
	for name, text := range files {
		repo.Write(name, text)
		// Git rereads every file that is as young as its index.
		assert.NoError(n.b, os.Chtimes(repo.Path(name), time.Time{}, time.Unix(1e9, 0)))
	}
	repo.Git("-c", "core.bigFileThreshold=1", "add", ".") // This goes straight into a pack, as in a clone.
	repo.Commit("Start")
	n.Project = repo.Dir
	return repo
}

// answer makes the model say text at once.
func (n *bench) answer(text string) { n.script.Store(new(ct.Always(ct.Say(text)))) }

// step is one look at the project: through a reading tool where Codex has those, else through its shell.
type step struct {
	tool, args, shell string
	// want is a part of the output.
	want string
}

func (s step) reply(r ct.Request) ct.Reply {
	if strings.Contains(r.Body, "mcp__ask_codex__") {
		return ct.Use(s.tool, s.args)
	}
	return ct.Shell(s.shell)
}

// look makes the model take each step in a round trip of its own, and then say text.
func (n *bench) look(text string, steps ...step) {
	n.script.Store(new(ct.Script(func(r ct.Request) ct.Reply {
		taken := len(r.Outputs)
		if taken > 0 {
			ct.Contains(n.b, r.Outputs[taken-1], steps[taken-1].want)
		}
		if taken < len(steps) {
			return steps[taken].reply(r)
		}
		return ct.Say(text)
	})))
}

func built(name string) string { return filepath.Join(ct.ModuleDir(), "bin", name) }

func (n *bench) peer(name string) string { return ct.Tool(n.b, "peers/node_modules/.bin/"+name) }

func (n *bench) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Env, cmd.Dir = slices.Clone(n.Env), n.Project
	return cmd
}

// unique makes a prompt new, since the peer caches answers.
func (n *bench) unique(prompt string) string { return fmt.Sprint(prompt, " #", n.serial.Add(1)) }

// run wants a program to succeed with want in its output.
func (n *bench) run(stdin, want, program string, args ...string) {
	cmd := n.command(program, args...)
	cmd.Stdin = strings.NewReader(stdin)
	out, err := cmd.CombinedOutput()
	if !strings.Contains(string(out), want) {
		n.b.Fatalf("%s %.200q: %v\n%.2000s", program, args, err, out)
	}
}

// bare runs the native `codex exec` to its exit.
func (n *bench) bare(prompt, want string, args ...string) {
	args = slices.Concat([]string{"exec", "--json", "--sandbox", "read-only"}, args, []string{"-"})
	n.run(prompt, want, n.native, args...)
}

// server is a running MCP server. Its client parses nothing, so that the times are the server's.
type server struct {
	*servetest.Wire
	cmd           *exec.Cmd
	stdin, stdout io.Closer
	n             *bench
}

func (n *bench) start(program string, args ...string) *server {
	cmd := n.command(program, args...)
	cmd.Stderr = n.stderr
	stdin, _ := cmd.StdinPipe()
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		n.b.Fatal(err)
	}
	s := &server{servetest.Open(n.b, stdin, stdout, "{}"), cmd, stdin, stdout, n}
	n.b.Cleanup(s.stop)
	s.Send(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`)
	s.Until(`"tools"`)
	return s
}

func (s *server) stop() { _, _ = s.cmd.Process.Kill(), s.cmd.Wait() }

// call wants a result that holds want, and returns it.
func (s *server) call(tool, want, args string, values ...any) string {
	s.Send(servetest.CallLine(int(s.n.serial.Add(1))+1, tool, fmt.Sprintf(args, values...), false))
	reply := s.Until(`"result"`)
	if !strings.Contains(reply, want) || strings.Contains(reply, `"isError":true`) {
		s.n.b.Fatalf("%s: %.2000s", tool, reply)
	}
	return reply
}

func threadIn(text string) string {
	return regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`).FindString(text)
}

// race runs the contenders in turn, after a round to warm up, and returns each
// one's median in ms: 0 for one that is nil. Each starts once the last has no
// Codex left, so that nobody pays for another's shutdown.
func (n *bench) race(rounds int, contenders ...func()) []float64 {
	times := make([][]float64, len(contenders))
	for round := -1; round < rounds; round++ {
		for i, contender := range contenders {
			if contender == nil {
				continue
			}
			start := time.Now()
			contender()
			if round >= 0 {
				times[i] = append(times[i], milliseconds(start))
			}
			n.awaitNoCodex()
			n.Model.Forget()
		}
	}
	medians := make([]float64, len(contenders))
	for i := range times {
		medians[i] = median(times[i])
	}
	return medians
}

func (n *bench) awaitNoCodex() {
	ct.Await(n.b, "Codex to exit", func() bool {
		left := fmt.Sprint(n.Processes())
		return !strings.Contains(left, "bin/codex ") && !strings.Contains(left, "sleep 60")
	})
}

func milliseconds(since time.Time) float64 {
	return float64(time.Since(since)) / float64(time.Millisecond)
}

func median(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

// megabytes reads a field of a process: Rss, Pss, or VmHWM for its peak.
func megabytes(pid int, field string) float64 {
	file := "smaps_rollup"
	if field == "VmHWM" {
		file = "status"
	}
	fields, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, file))
	_, rest, _ := strings.Cut(string(fields), "\n"+field+":")
	number, _, _ := strings.Cut(rest, "kB")
	kB, _ := strconv.ParseFloat(strings.TrimSpace(number), 64)
	return kB / 1024
}

// header starts a Markdown table.
func header(columns ...string) {
	fmt.Printf("\n| %s |\n|%s\n", strings.Join(columns, " | "), strings.Repeat(" --- |", len(columns)))
}

// row prints figures, and then ratios, which are strings. A zero figure is left blank.
func row(name string, figures []float64, ratios ...string) {
	cells := []string{name}
	for _, figure := range figures {
		switch {
		case figure == 0:
			cells = append(cells, "")
		case figure < 100:
			cells = append(cells, fmt.Sprintf("%.1f", figure))
		default:
			cells = append(cells, fmt.Sprintf("%.0f", figure))
		}
	}
	fmt.Printf("| %s |\n", strings.Join(append(cells, ratios...), " | "))
}

func ratio(a, b float64) string {
	if a == 0 || b == 0 {
		return ""
	}
	return fmt.Sprintf("%.2fx", a/b)
}
