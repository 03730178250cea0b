package edits_test

import (
	"fmt"
	"go/build"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/assert/v2"

	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// trueEdit is an edit of whole lines, as a model would make it if it made no mistake.
type trueEdit struct {
	above, below string
	line         int
	old, fresh   []string // without their endings
	inserted     []bool   // by line of fresh
}

// sources returns excerpts of Go, C, JavaScript and CSS from the Go distribution, indented in tabs and spaces.
func sources(t *testing.T) [][]string {
	t.Helper()
	var all [][]string
	for _, pattern := range []string{
		"net/http/[c-s]*.go", "go/parser/*.go", "runtime/cgo/gcc_l*.c",
		"cmd/vendor/github.com/google/pprof/internal/driver/html/*s",
	} {
		names, _ := filepath.Glob(filepath.Join(build.Default.GOROOT, "src", pattern))
		assert.NotZero(t, names, pattern)
		for i, name := range names[:min(len(names), 12)] {
			data, err := os.ReadFile(name)
			assert.NoError(t, err)
			text := string(data)
			if i%3 == 0 {
				text = strings.ReplaceAll(text, "\t", "    ")
			}
			if lines := strings.Split(text, "\n"); len(lines) > 40 {
				all = append(all, lines[:min(len(lines), 400)])
			}
		}
	}
	return all
}

var (
	word   = regexp.MustCompile(`\b[A-Za-z]\w+\b`)
	indent = regexp.MustCompile(`^[ \t]*`)
)

// newTrueEdit renames a word, inserts a line or a block, or removes a line.
func newTrueEdit(random *rand.Rand, lines []string) trueEdit {
	for {
		start := 1 + random.IntN(len(lines)-8)
		end := start + 1 + random.IntN(6)
		e := trueEdit{above: joined(lines[:start]), below: joined(lines[end:]), line: start + 1, old: lines[start:end]}
		at := random.IntN(len(e.old))
		target, lead := e.old[at], indent.FindString(e.old[at])
		words := word.FindAllStringIndex(target, -1)
		if len(words) == 0 {
			continue
		}
		with, inserted := []string{}, []bool{}
		switch random.IntN(4) {
		case 0:
			w := words[random.IntN(len(words))]
			with, inserted = []string{target[:w[0]] + "renamed" + target[w[1]:]}, []bool{false}
		case 1:
			with, inserted = []string{lead + `trace("here")`, target}, []bool{true, false}
		case 2:
			if lead == "" {
				continue
			}
			level := strings.ReplaceAll(lead[:1], " ", "    ")
			with = []string{lead + "if ready {", level + lead + "act()", lead + "}", target}
			inserted = []bool{true, true, true, false}
		}
		e.fresh = slices.Concat(e.old[:at], with, e.old[at+1:])
		e.inserted = slices.Concat(make([]bool, at), inserted, make([]bool, len(e.old)-at-1))
		return e
	}
}

func joined(lines []string) (text string) {
	if len(lines) == 0 {
		return ""
	}
	return strings.Join(lines, "\n") + "\n"
}

func mapLines(text string, change func(i int, line string) string) string {
	lines := strings.Split(text, "\n")
	for i := range lines[:len(lines)-1] {
		lines[i] = change(i, lines[i])
	}
	return strings.Join(lines, "\n")
}

// damage is a kind of mistake. The file may have, in each line, something that the model
// does not copy; or the model may spoil its edit.
type damage struct {
	name    string
	inFile  func(line string) string
	inEdit  func(e *schema.Edit)
	atLeast int // percent recovered
}

func inBoth(change func(code string, line int) string) func(*schema.Edit) {
	return func(e *schema.Edit) {
		e.OldCode, e.NewCode = change(e.OldCode, e.StartLine), change(e.NewCode, e.StartLine)
	}
}

func numbered(format string) func(code string, line int) string {
	return func(code string, line int) string {
		return mapLines(code, func(i int, text string) string { return fmt.Sprintf(format, line+i, text) })
	}
}

func reindented(from, to string) func(code string, line int) string {
	return func(code string, _ int) string {
		return mapLines(code, func(_ int, text string) string {
			return strings.ReplaceAll(indent.FindString(text), from, to) + strings.TrimLeft(text, " \t")
		})
	}
}

func shiftLeft(e *schema.Edit) {
	common := indent.FindString(strings.TrimLeft(e.OldCode, "\n"))
	for line := range strings.Lines(e.OldCode + e.NewCode) {
		for line != "\n" && !strings.HasPrefix(line, common) {
			common = common[:len(common)-1]
		}
	}
	inBoth(func(code string, _ int) string {
		return mapLines(code, func(_ int, line string) string { return strings.TrimPrefix(line, common) })
	})(e)
}

var damages = []damage{
	{name: "none", inEdit: func(*schema.Edit) {}, atLeast: 100},
	{name: "spaces on blank lines", atLeast: 90, inFile: func(line string) string {
		if line == "" {
			return "    "
		}
		return line
	}},
	{name: "trailing blanks", atLeast: 90, inFile: func(line string) string { return line + " " }},
	{name: "no-break spaces", atLeast: 90, inFile: strings.NewReplacer(", ", ",\u00a0", " = ", "\u00a0= ").Replace},
	{name: "typographic quotes", atLeast: 90, inFile: strings.NewReplacer(`"`, "”", "'", "’").Replace},
	{name: "curled by the model", atLeast: 50, inEdit: inBoth(func(code string, _ int) string {
		return strings.ReplaceAll(code, "'", "’")
	})},
	{name: "no startLine", atLeast: 80, inEdit: func(e *schema.Edit) { e.StartLine = 0 }},
	{name: "startLine one too high", atLeast: 90, inEdit: func(e *schema.Edit) { e.StartLine++ }},
	{name: "startLine one too low", atLeast: 90, inEdit: func(e *schema.Edit) { e.StartLine-- }},
	{name: "numbers in both", atLeast: 90, inEdit: inBoth(numbered("%d\t%s"))},
	{name: "numbers in oldCode", atLeast: 90, inEdit: func(e *schema.Edit) {
		e.OldCode = numbered("%4d|%s")(e.OldCode, e.StartLine)
	}},
	{name: "numbers in newCode", atLeast: 90, inEdit: func(e *schema.Edit) {
		e.NewCode = numbered("%d|%s")(e.NewCode, e.StartLine)
	}},
	{name: "fences", atLeast: 90, inEdit: inBoth(func(code string, _ int) string {
		if code == "" {
			return ""
		}
		return "```go\n" + code + "```"
	})},
	{name: "b/ before the path", atLeast: 100, inEdit: func(e *schema.Edit) { e.File = "b/" + e.File }},
	{name: "spaces for tabs", atLeast: 80, inEdit: inBoth(reindented("\t", "    "))},
	{name: "tabs for spaces", atLeast: 70, inEdit: inBoth(reindented("    ", "\t"))},
	{name: "shifted left", atLeast: 60, inEdit: shiftLeft},
	{name: "only oldCode shifted", inEdit: func(e *schema.Edit) {
		fresh := e.NewCode
		shiftLeft(e)
		e.NewCode = fresh
	}},
}

// apply returns a file, the model's edit of it, and the file that the model means.
// It reports whether any harm was done.
func (d damage) apply(e trueEdit, name string) (before string, edit schema.Edit, want string, harmed bool) {
	edit = replace(name, e.line, joined(e.old), joined(e.fresh))
	old, fresh := edit.OldCode, edit.NewCode
	if d.inFile != nil {
		old = mapLines(old, func(_ int, line string) string { return d.inFile(line) })
		fresh = mapLines(fresh, func(i int, line string) string {
			if e.inserted[i] {
				return line
			}
			return d.inFile(line)
		})
	} else {
		d.inEdit(&edit)
	}
	// Beside an exact quote, new code that is merely indented in another way is taken at its word.
	respaced := slices.Equal(strings.Fields(edit.NewCode), strings.Fields(fresh))
	harmed = edit.OldCode != old || !respaced || edit.StartLine != e.line || edit.File != name
	// A wrong line number on which the quote also starts makes a true edit of another place.
	lines := strings.SplitAfter(e.above+old+e.below, "\n")
	if edit.StartLine > 0 && edit.StartLine != e.line &&
		strings.HasPrefix(strings.Join(lines[edit.StartLine-1:], ""), old) {
		harmed = false
	}
	return e.above + old + e.below, edit, e.above + fresh + e.below, harmed || d.name == "none"
}

// Run with -v to see the share of each kind that is recovered.
func TestDamagedEditsGiveTheTrueFileOrARejection(t *testing.T) {
	t.Parallel()
	const samples = 300
	all := sources(t)
	for seed, d := range damages {
		t.Run(d.name, func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(3, uint64(seed)))
			before, want := files{}, files{}
			var proposed list
			for len(proposed) < samples {
				name := fmt.Sprint("f", len(proposed))
				text, edit, after, harmed := d.apply(newTrueEdit(random, all[random.IntN(len(all))]), name)
				if harmed {
					endings := strings.NewReplacer("\n", []string{"\n", "\n", "\r\n"}[random.IntN(3)])
					before[name], want[name] = endings.Replace(text), endings.Replace(after)
					proposed = append(proposed, edit)
				}
			}
			result := newWorkspace(t, noRepository, before).verify(t, proposed...)
			after := applyInOrder(t, before, result.Edits)
			for i, edit := range proposed {
				if _, accepted := result.Accepted[i]; accepted {
					name := fmt.Sprint("f", i)
					assert.Equal(t, want[name], after[name], "after %#v", edit)
				}
			}
			recovered := 100 * len(result.Edits) / samples
			t.Logf("%d%% recovered (%d of %d)", recovered, len(result.Edits), samples)
			assert.True(t, recovered >= d.atLeast, "%d%% recovered", recovered)
		})
	}
}
