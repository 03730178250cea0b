package change

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/assert/v2"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
)

// BenchmarkGather compares gathering, its git processes included, with the
// least that git itself must run for the same review: one diff with the same
// context and, for the working tree, the list of untracked files.
func BenchmarkGather(b *testing.B) {
	for _, size := range []struct{ changed, total int }{{200, 5000}, {2000, 50000}} {
		b.Run(fmt.Sprintf("%d_of_%d", size.changed, size.total), func(b *testing.B) {
			repo := changedRepo(b, size.changed, size.total)
			context := fmt.Sprint("-U", contextLines)
			race := func(name string, spec Spec, commands ...[]string) {
				b.Run(name, func(b *testing.B) {
					var ours, gits time.Duration
					for b.Loop() {
						start := time.Now()
						c := gather(b, repo, spec)
						middle := time.Now()
						for _, args := range commands {
							repo.Git(args...)
						}
						ours, gits = ours+middle.Sub(start), gits+time.Since(middle)
						equal(b, size.changed, len(c.Coverage.Files))
					}
					b.ReportMetric(0, "ns/op")
					b.ReportMetric(ours.Seconds()*1000/float64(b.N), "ours-ms")
					b.ReportMetric(gits.Seconds()*1000/float64(b.N), "git-ms")
					b.ReportMetric(float64(ours)/float64(gits), "ratio")
				})
			}
			locate := []string{"rev-parse", "--show-toplevel", "HEAD"}
			race("uncommitted", Spec{}, locate, []string{"diff", context, "HEAD"}, []string{"ls-files", "--others", "--exclude-standard"})
			repo.Git("add", ".")
			race("staged", Spec{Staged: true}, locate, []string{"diff", context, "--cached"})
			repo.Commit("Change")
			race("commit", Spec{Commit: "HEAD"}, locate, []string{"diff", context, "HEAD^", "HEAD"})
		})
	}
}

// changedRepo has files of 100 lines, some with two of them edited.
func changedRepo(b *testing.B, changed, total int) *consulttest.Repo {
	repo := consulttest.NewRepo(b, nil)
	name := func(i int) string { return fmt.Sprintf("pkg%d/sub%d/file%d.go", i/500, i/50, i) }
	body := func(i int) string { return numbered(fmt.Sprintf("\tresult = compute(%d, %%d)", i), 100) }
	for i := range total {
		repo.Write(name(i), body(i))
		// Git rereads every file that is as young as its index.
		assert.NoError(b, os.Chtimes(repo.Path(name(i)), time.Time{}, time.Unix(1e9, 0)))
	}
	repo.Git("-c", "core.bigFileThreshold=1", "add", ".") // straight into a pack, as in a clone
	repo.Commit("Start")
	edit := strings.NewReplacer(" 20)", " twenty)", " 70)", " seventy)")
	for i := 0; i < total; i += total / changed {
		repo.Write(name(i), edit.Replace(body(i)))
	}
	return repo
}
