package edits_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/alecthomas/assert/v2"

	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// sample is a random file, edits that all apply to it, and the outcome that they intend.
type sample struct {
	before   string
	proposed list
	want     string // with LF endings and no byte order mark
	endings  []string
}

// newSample draws from few words, so that text repeats and edits need widening.
func newSample(random *rand.Rand, name string) sample {
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	words := []string{"a", "a", "aa", "b", "", " ", "é", "\t}", "-- x", strings.Repeat("é", 120)}
	s := sample{endings: [][]string{{"\n"}, {"\r\n"}, {"\n", "\r\n"}}[random.IntN(3)]}
	lines := make([]string, 2+random.IntN(60))
	for i := range lines {
		lines[i] = pick(words...)
	}
	lines[len(lines)-1] += "z"
	finalNewline := random.IntN(2) == 0
	s.before = pick("", bom)
	for i, line := range lines {
		s.before += line
		if finalNewline || i < len(lines)-1 {
			s.before += pick(s.endings...)
		}
	}
	for i := 0; i < len(lines); {
		n := min(1+random.IntN(3), len(lines)-i)
		code := strings.Join(lines[i:i+n], "\n") + "\n"
		if random.IntN(4) == 0 {
			// A line of its own keeps every edit from cancelling another.
			replacement := pick("", pick(words...)+"\n") + "new\n" + pick("", code)
			s.proposed = append(s.proposed, replace(name, i+1, code, replacement))
			code = replacement
		}
		s.want += code
		i += n
	}
	if !finalNewline {
		s.want = strings.TrimRight(s.want, "\n")
	}
	return s
}

func TestEditsDoWhatWasMeant(t *testing.T) {
	t.Parallel()
	for seed, at := range places {
		t.Run(at.name, func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(1, uint64(seed)))
			before, samples := files{}, map[string]sample{}
			var proposed list
			for i := range 200 {
				name := fmt.Sprint("f", i)
				s := newSample(random, name)
				before[name], samples[name] = s.before, s
				proposed = append(proposed, s.proposed...)
			}
			random.Shuffle(len(proposed), func(i, j int) { proposed[i], proposed[j] = proposed[j], proposed[i] })
			result, after := newWorkspace(t, at, before).check(t, proposed...)
			noneRejected(t, result)
			assert.Equal(t, len(proposed), len(result.Edits), "the number of edits")
			for name, s := range samples {
				text, marked := strings.CutPrefix(after[name], bom)
				assert.Equal(t, strings.HasPrefix(s.before, bom), marked, name+" has a byte order mark")
				if len(s.endings) == 1 {
					assert.Equal(t, strings.ReplaceAll(s.want, "\n", s.endings[0]), text, name)
				} else {
					assert.Equal(t, s.want, strings.ReplaceAll(text, "\r\n", "\n"), name)
				}
			}
		})
	}
}

// Here edits cut anywhere, so they touch, overlap and fail as they happen to.
func TestArbitraryEditsMatchGitApply(t *testing.T) {
	t.Parallel()
	for seed, at := range places {
		t.Run(at.name, func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(2, uint64(seed)))
			text := func(most int) (s string) {
				pieces := []string{"a", "(", ")", ")", "«", " ", "\n", "\n", "\n", "\r\n", "\r\n", "\r", bom}
				for range random.IntN(most + 1) {
					s += pieces[random.IntN(len(pieces))]
				}
				return s
			}
			before := files{}
			var proposed list
			for i := range 500 {
				name := fmt.Sprint("f", i)
				before[name] = text(5 + i%40)
				runes := []rune(before[name])
				for range 5 {
					start := random.IntN(len(runes) + 1)
					end := min(len(runes), start+1+random.IntN(4))
					line := 1 + strings.Count(string(runes[:start]), "\n")
					proposed = append(proposed, replace(name, line, string(runes[start:end]), text(3)))
				}
			}
			result, after := newWorkspace(t, at, before).check(t, proposed...)
			assert.Equal(t, len(proposed), len(result.Edits)+len(result.Rejected), "the edits accounted for")
			if len(result.Edits) < len(proposed)/4 {
				t.Errorf("only %d of %d edits apply, too few to test anything", len(result.Edits), len(proposed))
			}
			for name := range before {
				keepsFinalNewline(t, before[name], after[name])
			}
		})
	}
}

func keepsFinalNewline(t *testing.T, before, after string) {
	t.Helper()
	if strings.TrimPrefix(before, bom) != "" && strings.TrimPrefix(after, bom) != "" &&
		strings.HasSuffix(before, newlineOf(before)) != strings.HasSuffix(after, newlineOf(before)) {
		t.Errorf("%q became %q", before, after)
	}
}

func FuzzVerify(f *testing.F) {
	f.Add("a\nb\n", "a", "b", uint8(1), "b", "a", uint8(2), "new", uint8(0))
	f.Add("x\r\nx\nx", "x\n", "", uint8(2), "x", "", uint8(3), "d/é \"q\"", uint8(1))
	f.Add(bom+"a\n\nb", "a\n", "c\n\n", uint8(0), "b", "", uint8(0), ".GIT/x", uint8(2))
	f.Add("", "", "a", uint8(0), "", "b", uint8(0), "f/g", uint8(3))
	f.Add("a\n\n", "a\n", "b", uint8(1), "\n", "", uint8(2), "./f", uint8(7))
	f.Fuzz(func(t *testing.T, text, old1, new1 string, line1 uint8, old2, new2 string, line2 uint8,
		name string, choice uint8,
	) {
		action := []schema.Action{schema.Create, schema.Replace, schema.Delete}[choice/3%3]
		third := schema.Edit{Action: action, File: name, NewCode: new1}
		result, after := newWorkspace(t, places[choice%3], files{"f": text}).
			check(t, replace("f", int(line1), old1, new1), replace("f", int(line2), old2, new2), third)
		assert.Equal(t, 3, len(result.Edits)+len(result.Rejected), "the edits accounted for")
		keepsFinalNewline(t, text, after["f"])
	})
}
