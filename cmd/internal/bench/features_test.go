package bench

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

const rounds = 21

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
		{"ask", features.ask}, {"resume", features.resume}, {"files", features.files}, {"edit", features.edit},
		{"review", features.review}, {"fallback", features.fallback}, {"ping", features.ping},
	} {
		b.Run(feature.name, func(b *testing.B) {
			n := newBench(b)
			feature.race(features{n, n.start(built("ask-codex-mcp")), n.start(n.peer("ask-codex-mcp"))})
		})
	}
}

func (f features) compare(name string, mcp, cli, bare, peer func()) {
	report(name, f.race(rounds, mcp, cli, bare, peer))
}

func report(name string, t []float64) {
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
		peer := func() { f.theirs.call("ask-codex", done, `{"prompt":%q,"model":"gpt-5.6-sol"}`, f.unique(prompt)) }
		if size > 100_000 {
			peer = nil // over its limit
		}
		args := fmt.Sprintf(`{"prompt":%q}`, prompt)
		f.compare(fmt.Sprintf("Ask, %d characters", size),
			func() { f.ours.call("ask-codex", done, "%s", args) }, f.cli(prompt, done, "ask", "-"), func() { f.bare(prompt, done, "--ephemeral") }, peer)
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
			f.Write(fmt.Sprintf("%s/sessions/2026/%02d/%02d/rollout-2026-01-01T00-00-00-00000000-0000-7000-8000-%012d.jsonl", f.CodexHome, 1+i%12, 1+i%28, i), "")
		}
		f.awaitNoCodex()
		report(fmt.Sprintf("Resume, %d turns among %d threads", size.turns, size.threads), f.race(rounds/2, turn,
			f.cli("", done, "ask", "--session", id, "next"),
			func() { f.bare("next", done, "resume", id) },
			func() {
				f.theirs.call("ask-codex", done, `{"prompt":%q,"sessionId":%q,"model":"gpt-5.6-sol"}`, f.unique("next"), id)
			}))
	}
}

func (f features) files() {
	for _, count := range []int{10, 100} {
		var names, flags []string
		for i := range count {
			names = append(names, f.Write(fmt.Sprintf("src/file%d.py", i), source(i, 150)))
			flags = append(flags, "-f", names[i])
		}
		mcp := func() { f.ours.call("ask-codex", done, `{"prompt":"question","files":%s}`, ct.JSON(names)) }
		prompt, args := f.sent(mcp)
		f.compare(fmt.Sprintf("Files, %d of 5 KB", count),
			mcp, f.cli("", done, append([]string{"ask", "question"}, flags...)...), func() { f.bare(prompt, done, args...) }, nil)
	}
}

func (f features) edit() {
	for _, blocks := range []int{20, 200, 2000} {
		answer := schema.EditAnswer{Summary: done}
		text := source(1, blocks*10)
		for i, line := range slices.Collect(strings.Lines(text)) {
			if i%10 == 0 {
				answer.Edits = append(answer.Edits, schema.Edit{Action: schema.Replace, File: "a.py", StartLine: i + 1, OldCode: line, NewCode: "safe_" + line})
			}
		}
		f.Write("a.py", text)
		f.answer.Store(new(ct.JSON(answer)))
		mcp := func() { f.ours.call("ask-codex-edit", `"rejected":[]`, `{"prompt":"change it"}`) }
		prompt, args := f.sent(mcp)
		f.compare(fmt.Sprintf("Edit, %d blocks", blocks), mcp, f.cli("", "+safe_", "edit", "change it"), func() { f.bare(prompt, done, args...) },
			func() {
				f.theirs.call("ask-codex-edit", "safe_", `{"prompt":%q,"model":"gpt-5.6-sol"}`, f.unique("change it"))
			})
	}
}

func (f features) review() {
	for _, changed := range []int{20, 200} {
		files := map[string]string{}
		for i := range changed * 25 {
			files[fmt.Sprintf("pkg%d/file%d.py", i/50, i)] = source(i, 40)
		}
		repo := ct.NewRepo(f.b, files)
		answer := schema.ReviewAnswer{Summary: done}
		for i := 0; i < changed*25; i += 25 {
			name, line := fmt.Sprintf("pkg%d/file%d.py", i/50, i), fmt.Sprintf("risky(%d)", i)
			repo.Write(name, files[name]+line+"\n")
			if i%250 == 0 {
				answer.Findings = append(answer.Findings, schema.Claim{Severity: schema.High, Title: "Risky", File: name, Line: 1, Quote: line})
			}
		}
		f.Project = repo.Dir
		f.answer.Store(new(ct.JSON(answer)))
		mcp := func() { f.ours.call("ask-codex-review", `"unverified":[]`, `{"cwd":%q}`, repo.Dir) }
		prompt, args := f.sent(mcp)
		fixed := len(f.Model.Last().Body) - len(ct.JSON(prompt))
		f.compare(fmt.Sprintf("Review, %d of %d files (bare: with git; fixed part %d KB)", changed, changed*25, (fixed+500)/1000),
			mcp, f.cli("", "needs_attention", "review"), func() {
				f.run("", "risky", "git", "diff", "-U10", "HEAD")
				f.run("", "", "git", "ls-files", "--others", "--exclude-standard")
				f.bare(prompt, done, args...)
			}, nil)
	}
}

func (f features) fallback() {
	f.compare("Fallback (bare: two runs)",
		func() { f.ours.call("ask-codex", `"fellBack":true`, `{"prompt":"over quota"}`) },
		f.cli("", done, "ask", "over quota"),
		func() {
			f.bare("over quota", "usage limit", "--ephemeral")
			f.run("over quota", done, f.native, "exec", "--json", "--sandbox", "read-only", "--ephemeral", "-m", "gpt-5.6-terra", "-")
		},
		func() { f.theirs.call("ask-codex", done, `{"prompt":%q}`, f.unique("over quota")) })
}

func (f features) ping() {
	mcp, cli := func() { f.ours.call("ping", `"ready":true`, `{}`) }, f.cli("", "Pong", "ping")
	sandbox := func() { f.run("", "", f.native, "sandbox", "-c", `sandbox_mode="read-only"`, "--", "true") }
	f.compare("Ping (bare: the sandbox probe, its slowest)", mcp, cli, sandbox, nil)
	f.compare("Ping (bare: its three probes at once)", mcp, cli, func() {
		var others sync.WaitGroup
		defer others.Wait()
		others.Go(func() { f.run("", "[]", f.native, "mcp", "list", "--json") })
		others.Go(func() { f.run("", `"slug"`, f.native, "debug", "models", "--bundled") })
		sandbox()
	}, nil)
}
