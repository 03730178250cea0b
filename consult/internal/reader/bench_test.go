package reader

import (
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/assert/v2"

	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/snapshot"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/proc"
)

// BenchmarkSearch times rg beside ripgrep on the disk, and beside git grep on a commit. The two take turns, and
// the metric ours/theirs is the ratio of their medians. Each of our calls starts with a new snapshot, as a run does.
func BenchmarkSearch(b *testing.B) {
	ripgrep := ct.Tool(b, "codex/node_modules/@openai/codex-*/vendor/*/codex-path/rg")
	for _, size := range []int{5000, 50_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			repo := largeRepo(b, size)
			for _, c := range []struct {
				name, pattern string
				ignoreCase    bool
			}{
				{"literal", "needleInHaystack", false},
				{"absent", "zebra", false},
				{"common", "return", false},
				{"alternation", `\b(needleInHaystack|parseZebra|zebraCount|loadOkapi|tapir)\b`, false},
				{"ignore_case", "NEEDLEINHAYSTACK", true},
				{"regex", `func \w+Haystack\(`, false},
				{"no_literal", `[A-Z]{3}[0-9]{4}`, false},
			} {
				arguments := fmt.Sprintf(`{"pattern":%q,"ignore_case":%t}`, c.pattern, c.ignoreCase)
				options := []string{"-n", "-e", c.pattern}
				if c.ignoreCase {
					options = append(options, "-i")
				}
				b.Run(c.name+"/disk", func(b *testing.B) {
					compare(b, repo, snapshot.Disk, arguments, ripgrep, append(options, "."))
				})
				b.Run(c.name+"/commit", func(b *testing.B) {
					args := slices.Concat([]string{"grep", "-E"}, options, []string{"HEAD"})
					compare(b, repo, snapshot.Version(repo.Head()), arguments, "git", args)
				})
			}
		})
	}
}

func compare(b *testing.B, repo *ct.Repo, version snapshot.Version, arguments, program string, args []string) {
	var ours, theirs []time.Duration
	for b.Loop() {
		began := time.Now()
		disk := open(b, project(repo.Dir))
		c := serve(b, Options{Files: disk.At(version)})
		got := c.use("rg", arguments)
		c.Close()
		disk.Close()
		ours = append(ours, time.Since(began))

		began = time.Now()
		command := proc.Command{Path: program, Args: args, Dir: repo.Dir, Env: ct.GitEnv(), Stdout: io.Discard}
		_, err := command.Run(b.Context())
		theirs = append(theirs, time.Since(began))
		assert.Equal(b, err == nil, strings.Contains(got, ".go:"),
			"both find something or neither: %v, %.200s", err, got)
	}
	median := func(times []time.Duration) float64 {
		return slices.Sorted(slices.Values(times))[len(times)/2].Seconds()
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(1000*median(ours), "ms")
	b.ReportMetric(median(ours)/median(theirs), "ours/theirs")
}

// largeRepo makes a packed repository of source files of about 4 KB, 20 to a directory.
func largeRepo(b *testing.B, size int) *ct.Repo {
	random := rand.New(rand.NewPCG(1, 2))
	words := strings.Fields("parse load count user order cache index token buffer stream handle request result value")
	name := func() string {
		second := words[random.IntN(len(words))]
		return words[random.IntN(len(words))] + strings.ToUpper(second[:1]) + second[1:]
	}
	repo := ct.NewRepo(b, nil)
	// Writing each object as a file of its own would take minutes.
	var stream strings.Builder
	stream.WriteString("commit refs/heads/main\ncommitter Test <test@example.com> 0 +0000\ndata 0\n")
	for i := range size {
		var text strings.Builder
		for range 30 {
			fmt.Fprintf(&text, "// %s needs a %s.\nfunc %s(%s int) int {\n\t%s := %s(%d)\n\treturn %[5]s\n}\n\n",
				name(), name(), name(), name(), name(), name(), random.IntN(1000))
		}
		if i%1000 == 999 {
			text.WriteString("func needleInHaystack() {} // ABC1234\n")
		}
		fmt.Fprintf(&stream, "M 644 inline p%d/d%d/file%d.go\ndata %d\n%s\n", i/1000, i/20, i, text.Len(), &text)
	}
	_, err := proc.Command{
		Path: "git", Args: []string{"fast-import", "--depth=0"}, Dir: repo.Dir, Env: ct.GitEnv(),
		Stdin: strings.NewReader(stream.String()),
	}.Run(b.Context())
	assert.NoError(b, err)
	repo.Git("reset", "--hard")
	return repo
}
