package bench

import (
	"fmt"
	"image"
	"image/png"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/assert/v2"

	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

const rounds = 11

// features races each feature through MCP, the command line, a bare Codex and the peer.
type features struct {
	*bench
	ours, theirs *server
}

func BenchmarkFeatures(b *testing.B) {
	header("ms", "MCP", "CLI", "Bare Codex", "Peer", "MCP / bare", "CLI / bare", "Peer / MCP")
	for _, feature := range []struct {
		name string
		race func(features)
	}{
		{"ask", features.ask}, {"resume", features.resume}, {"files", features.files}, {"images", features.images},
		{"tools", features.tools}, {"edit", features.edit}, {"review", features.review},
		{"fallback", features.fallback}, {"ping", features.ping},
	} {
		b.Run(feature.name, func(b *testing.B) {
			n := newBench(b)
			feature.race(features{n, n.start(built("ask-codex-mcp")), n.start(n.peer("ask-codex-mcp"))})
		})
	}
}

func (f features) compare(name string, mcp, cli, bare, peer func()) {
	t := f.race(rounds, mcp, cli, bare, peer)
	row(name, t, ratio(t[0], t[2]), ratio(t[1], t[2]), ratio(t[3], t[0]))
}

func (f features) cli(stdin, want string, args ...string) func() {
	return func() { f.run(stdin, want, built("ask-codex-mcp"), args...) }
}

// sent makes a call, and returns the prompt and the schema that Codex got, for the bare run.
func (f features) sent(call func()) (prompt string, args []string) {
	call()
	last := f.Model.Last()
	args = []string{"--ephemeral"}
	if last.Schema != nil {
		args = append(args, "--output-schema", f.Write(f.Dir+"/schema.json", string(last.Schema)))
	}
	return last.Prompt, args
}

// source is lines of code that differ from each other, and from those of another seed.
func source(seed, lines int) string {
	var text strings.Builder
	for i := range lines {
		fmt.Fprintf(&text, "value_%d_%d = compute(%d, limit)\n", seed, i, i*7919%1000)
	}
	return text.String()
}

func (f features) ask() {
	for _, size := range []int{100, 9_000, 90_000, 900_000} {
		prompt := source(0, size)[:size]
		peer := func() { f.theirs.call("ask-codex", done, `{"prompt":%q%s}`, f.unique(prompt), sameModel) }
		if size > 100_000 {
			peer = nil // over its limit
		}
		args := fmt.Sprintf(`{"prompt":%q}`, prompt)
		f.compare(fmt.Sprintf("Ask, %d characters", size),
			func() { f.ours.call("ask-codex", done, "%s", args) }, f.cli(prompt, done, "ask", "-"),
			func() { f.bare(prompt, done, "--ephemeral") }, peer)
	}
}

func (f features) resume() {
	for _, size := range []struct{ turns, threads int }{{20, 1_000}, {200, 10_000}} {
		id := threadIn(f.ours.call("ask-codex", done, `{"prompt":"first","sessionId":"new"}`))
		turn := func() { f.ours.call("ask-codex", done, `{"prompt":"next","sessionId":%q}`, id) }
		for range size.turns {
			turn()
		}
		for i := range size.threads {
			name := fmt.Sprintf("rollout-2026-01-01T00-00-00-00000000-0000-7000-8000-%012d.jsonl", i)
			f.Write(fmt.Sprintf("%s/sessions/2026/%02d/%02d/%s", f.CodexHome, 1+i%12, 1+i%28, name), "")
		}
		f.awaitNoCodex()
		f.compare(fmt.Sprintf("Resume, %d turns among %d threads", size.turns, size.threads), turn,
			f.cli("", done, "ask", "--session", id, "next"),
			func() { f.bare("next", done, "resume", id) },
			func() {
				f.theirs.call("ask-codex", done, `{"prompt":%q,"sessionId":%q%s}`, f.unique("next"), id, sameModel)
			})
	}
}

// pythonFiles returns a project of so many files, fifty to a directory.
func pythonFiles(count, lines int) map[string]string {
	files := map[string]string{}
	for i := range count {
		files[pythonFile(i)] = source(i, lines)
	}
	return files
}

func pythonFile(i int) string { return fmt.Sprintf("pkg%d/file%d.py", i/50, i) }

func (f features) files() {
	for _, count := range []int{10, 100} {
		files := pythonFiles(count, 150)
		names := slices.Sorted(maps.Keys(files))
		f.newProject(files)
		for _, given := range []struct {
			how   string
			names []string
		}{{"by name", names}, {"by glob", []string{"**/*.py"}}} {
			mcp := func() {
				f.ours.call("ask-codex", done, `{"prompt":"question","cwd":%q,"files":%s}`, f.Project,
					ct.JSON(given.names))
			}
			cli := []string{"ask", "question"}
			for _, name := range given.names {
				cli = append(cli, "-f", name)
			}
			prompt, args := f.sent(mcp)
			f.compare(fmt.Sprintf("Files, %d of 5 KB %s", count, given.how),
				mcp, f.cli("", done, cli...), func() { f.bare(prompt, done, args...) }, nil)
		}
	}
}

func (f features) images() {
	for _, side := range []int{260, 820} {
		noise := image.NewNRGBA(image.Rect(0, 0, side, side))
		_, _ = rand.NewChaCha8([32]byte{}).Read(noise.Pix)
		var encoded strings.Builder
		assert.NoError(f.b, png.Encode(&encoded, noise))
		path := f.Write("shot.png", encoded.String())
		f.compare(fmt.Sprintf("An image of %d KB", encoded.Len()/1000),
			func() { f.ours.call("ask-codex", done, `{"prompt":"question","files":["shot.png"]}`) },
			f.cli("", done, "ask", "question", "-f", path),
			func() { f.bare("question", done, "--ephemeral", "--image="+path) }, nil)
	}
}

// tools races a call that uses one reading tool against a bare Codex that runs the same command in its shell.
func (f features) tools() {
	commands := f.start("env", "ASK_CODEX_COMMANDS=true", built("ask-codex-mcp"))
	for _, count := range []int{2_000, 20_000} {
		files := pythonFiles(count, 40)
		files["long.py"] = source(-1, count)
		f.newProject(files)
		for _, s := range []step{
			{"read_file", `{"path":"long.py","start":900,"end":1100}`, "sed -n 900,1100p long.py", "value_-1_1000 "},
			{"rg", `{"pattern":"value_77_3 |value_99_4 "}`, "rg -n 'value_77_3 |value_99_4 '", "file99.py"},
			{"list_files", `{"globs":["*99.py"]}`, "rg --files -g '*99.py'", "file99.py"},
			{"git", `{"command":"status"}`, "git status", ""},
			{"git", `{"command":"log","paths":["long.py"]}`, "git log long.py", "Start"},
			{"git", `{"command":"blame","paths":["pkg1/file99.py"]}`, "git blame pkg1/file99.py", "value_99_4"},
			{"run", `{"cmd":"wc -l long.py"}`, "wc -l long.py", fmt.Sprint(count)},
		} {
			f.look(done, s)
			ours, allow := f.ours, "ASK_CODEX_COMMANDS=false"
			if s.tool == "run" {
				ours, allow = commands, "ASK_CODEX_COMMANDS=true"
			}
			const args = `{"prompt":%q,"cwd":%q}`
			f.compare(fmt.Sprintf("%s in %d files (bare: %s)", s.tool, count, strings.ReplaceAll(s.shell, "|", `\|`)),
				func() { ours.call("ask-codex", done, args, "question", f.Project) },
				func() { f.run("", done, "env", allow, built("ask-codex-mcp"), "ask", "question") },
				func() { f.bare("question", done, "--ephemeral") }, nil)
		}
	}
}

func (f features) edit() {
	for _, blocks := range []int{20, 200} {
		answer := schema.EditAnswer{Summary: done}
		text := source(1, blocks*10)
		for i, line := range slices.Collect(strings.Lines(text)) {
			if i%10 == 0 {
				answer.Edits = append(answer.Edits,
					schema.Edit{Action: schema.Replace, File: "a.py", StartLine: i + 1, OldCode: line,
						NewCode: "safe_" + line})
			}
		}
		f.Write("a.py", text)
		f.answer(ct.JSON(answer))
		mcp := func() { f.ours.call("ask-codex-edit", `"rejected":[]`, `{"prompt":"change it"}`) }
		prompt, args := f.sent(mcp)
		f.compare(fmt.Sprintf("Edit, %d blocks", blocks), mcp, f.cli("", "+safe_", "edit", "change it"),
			func() { f.bare(prompt, done, args...) },
			func() { f.theirs.call("ask-codex-edit", "safe_", `{"prompt":%q%s}`, f.unique("change it"), sameModel) })
	}
}

func (f features) fallback() {
	f.compare("Fallback (bare: two runs)",
		func() { f.ours.call("ask-codex", `"fellBack":true`, `{"prompt":"over quota"}`) },
		f.cli("", done, "ask", "over quota"),
		func() {
			f.bare("over quota", "usage limit", "--ephemeral")
			f.bare("over quota", done, "--ephemeral", "-m", ct.FallbackModel)
		},
		func() { f.theirs.call("ask-codex", done, `{"prompt":%q%s}`, f.unique("over quota"), sameModel) })
}

func (f features) ping() {
	f.compare("Ping", func() { f.ours.call("ping", `"ready":true`, `{}`) }, f.cli("", "Pong", "ping"), nil, nil)
}
