package review_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/assert/v2"

	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review/changes"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review/page"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review/related"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review/request"
)

// BenchmarkGather compares gathering, its git processes included, with the
// least that git itself must run for the same review: one diff with the same
// context and, for the working tree, the list of untracked files.
//
// Each related row times the search for related code alone. Its one caller is in
// the last file, so found says how often the search got through the whole repository.
func BenchmarkGather(b *testing.B) {
	for _, size := range []struct{ changed, total int }{{200, 5000}, {2000, 50000}} {
		b.Run(fmt.Sprintf("%d_of_%d", size.changed, size.total), func(b *testing.B) {
			repo := changedRepo(b, size.changed, size.total)
			race := func(name string, a ask, commands ...[]string) {
				b.Run(name, func(b *testing.B) {
					var ours, gits time.Duration
					for b.Loop() {
						start := time.Now()
						_, pages := layOut(b, repo, a)
						middle := time.Now()
						for _, args := range commands {
							repo.Git(args...)
						}
						ours, gits = ours+middle.Sub(start), gits+time.Since(middle)
						assert.Equal(b, size.changed, len(pages))
					}
					b.ReportMetric(0, "ns/op")
					b.ReportMetric(ours.Seconds()*1000/float64(b.N), "ours-ms")
					b.ReportMetric(gits.Seconds()*1000/float64(b.N), "git-ms")
					b.ReportMetric(float64(ours)/float64(gits), "ratio")
				})
				b.Run(name+"_related", func(b *testing.B) {
					a.Paths = []string{"pkg0/sub0/file0.go"}
					change, pages := layOut(b, repo, a)
					found := 0
					for b.Loop() {
						code := related.Find(b.Context(), change, request.Pack(pages), 8<<10)
						found += strings.Count(code[0], "lastCaller")
					}
					b.ReportMetric(0, "ns/op")
					b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N), "ours-ms")
					b.ReportMetric(float64(found)/float64(b.N), "found")
				})
			}
			locate := []string{"rev-parse", "--show-toplevel", "HEAD"}
			untracked := []string{"ls-files", "--others", "--exclude-standard"}
			race("uncommitted", ask{}, locate, []string{"diff", "-U10", "HEAD"}, untracked)
			repo.Git("add", ".")
			race("staged", ask{Staged: true}, locate, []string{"diff", "-U10", "--cached"})
			repo.Commit("Change")
			race("commit", ask{Commit: "HEAD"}, locate, []string{"diff", "-U10", "HEAD^", "HEAD"})
		})
	}
}

func layOut(b *testing.B, repo *ct.Repo, a ask) (*changes.Change, []page.Page) {
	change, err := tryGather(b.Context(), repo, a)
	assert.NoError(b, err)
	pages, err := request.Pages(change)
	assert.NoError(b, err)
	return change, pages
}

// changedRepo has files of 100 lines, some with two of them edited.
func changedRepo(b *testing.B, changed, total int) *ct.Repo {
	repo := ct.NewRepo(b, nil)
	name := func(i int) string { return fmt.Sprintf("pkg%d/sub%d/file%d.go", i/500, i/50, i) }
	body := func(i int) string {
		return fmt.Sprintf("func step%d() {\n", i) + numbered(fmt.Sprintf("\tresult = compute(%d, %%d)", i), 98) + "}\n"
	}
	repo.Write("zz/last.go", "func lastCaller() {\n\tstep0()\n}\n")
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
