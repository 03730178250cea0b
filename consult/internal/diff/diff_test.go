package diff_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/assert/v2"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/diff"
)

// changedLines checks that the edits turn a into b, and counts the lines that they remove and add.
func changedLines(t *testing.T, a, b []string) (changed int) {
	t.Helper()
	var result []string
	done := 0
	for i, e := range diff.Lines(a, b) {
		assert.True(t, i == 0 || e.Removed.Start > done, "edit %d touches the one before", i)
		result = append(result, a[done:e.Removed.Start]...)
		assert.Equal(t, e.Added.Start, len(result))
		result = append(result, b[e.Added.Start:e.Added.End]...)
		done, changed = e.Removed.End, changed+e.Removed.Len()+e.Added.Len()
	}
	assert.True(t, slices.Equal(b, append(result, a[done:]...)), "the edits do not give the new version")
	return changed
}

func rows(n, period int, prefix string) []string {
	lines := make([]string, n)
	for i := range lines {
		lines[i] = fmt.Sprint(prefix, i%period)
	}
	return lines
}

// edited replaces n lines, chosen by a fixed seed.
func edited(lines []string, n int, with func(i int) string) []string {
	lines = slices.Clone(lines)
	for _, i := range rand.New(rand.NewPCG(1, 2)).Perm(len(lines))[:n] {
		lines[i] = with(i)
	}
	return lines
}

func TestLargeDiffsStaySmall(t *testing.T) {
	repeating, distinct := rows(20_000, 7, "row"), rows(20_000, 20_000, "line")
	fresh := func(i int) string { return fmt.Sprint("new", i) }
	reused := func(i int) string { return repeating[(i+3)%7] }
	for name, c := range map[string]struct {
		a, b []string
		most int
	}{
		"120 new rows":      {repeating, edited(repeating, 120, fresh), 240},
		"120 reused rows":   {repeating, edited(repeating, 120, reused), 240},
		"3,000 new rows":    {repeating, edited(repeating, 3000, fresh), 6600},
		"3,000 reused rows": {repeating, edited(repeating, 3000, reused), 6600},
		"a long insertion": {
			repeating, slices.Insert(edited(repeating, 120, fresh), 9000, rows(2000, 5, "other")...), 2240,
		},
		"a moved block":  {distinct, slices.Concat(distinct[2000:], distinct[:2000]), 4000},
		"nothing shared": {distinct, repeating, 40_000},
		"a new file":     {nil, repeating, 20_000},
	} {
		t.Run(name, func(t *testing.T) {
			changed := changedLines(t, c.a, c.b)
			assert.True(t, changed <= c.most, "%d lines changed, want at most %d", changed, c.most)
		})
	}
}

func FuzzLinesIsMinimal(f *testing.F) {
	random := rand.New(rand.NewPCG(3, 4))
	word := func() string {
		letters := make([]byte, random.IntN(30))
		for i := range letters {
			letters[i] = "abc"[random.IntN(3)]
		}
		return string(letters)
	}
	for range 200 {
		f.Add(word(), word())
	}
	f.Fuzz(func(t *testing.T, x, y string) {
		a, b := strings.Split(x[:min(len(x), 200)], ""), strings.Split(y[:min(len(y), 200)], "")
		longest := make([]int, len(b)+1) // of the common subsequences
		for _, line := range a {
			above := slices.Clone(longest)
			for j := range b {
				if longest[j+1] = max(longest[j], above[j+1]); line == b[j] {
					longest[j+1] = above[j] + 1
				}
			}
		}
		assert.Equal(t, len(a)+len(b)-2*longest[len(b)], changedLines(t, a, b))
	})
}

// BenchmarkLines shows that time is linear in the worst case: rows that repeat, in another order.
func BenchmarkLines(b *testing.B) {
	for _, n := range []int{20_000, 200_000} {
		before := rows(n, 100, "row")
		after := slices.Clone(before)
		rand.New(rand.NewPCG(5, 6)).Shuffle(n, func(i, j int) { after[i], after[j] = after[j], after[i] })
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				diff.Lines(before, after)
			}
		})
	}
}
