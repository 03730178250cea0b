package bench

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/assert/v2"

	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// review races each target. The bare Codex gets the same prompt, after the one git command that gives the diff.
func (f features) review() {
	for _, changed := range []int{20, 200} {
		files := pythonFiles(changed*25, 40)
		repo := f.newProject(files)
		repo.Git("switch", "-c", "topic")
		answer := schema.ReviewAnswer{Summary: done}
		for i := 0; i < changed*25; i += 25 {
			// The line uses a name from the next file, so that there is related code to find.
			line := fmt.Sprintf("risky(value_%d_3)", i+1)
			repo.Write(pythonFile(i), files[pythonFile(i)]+line+"\n")
			if i%250 == 0 {
				claim := schema.Claim{Severity: schema.High, Title: "Risky", File: pythonFile(i), Line: 1, Quote: line}
				answer.Findings = append(answer.Findings, claim)
			}
		}
		f.answer(ct.JSON(answer))
		size := fmt.Sprintf("%d of %d files", changed, changed*25)
		target := func(name, args, flags, git string) {
			mcp := func() { f.ours.call("ask-codex-review", "needs_attention", `{"cwd":%q%s}`, repo.Dir, args) }
			prompt, bareArgs := f.sent(mcp)
			f.compare("Review, "+name+", "+size, mcp, f.cli("", "needs_attention", strings.Fields("review "+flags)...),
				func() {
					f.run("", "", "git", strings.Fields(git)...)
					f.bare(prompt, done, bareArgs...)
				}, nil)
		}
		target("uncommitted", "", "", "diff HEAD")
		f.reviewAgain(repo, size)
		repo.Git("add", ".")
		target("staged", `,"staged":true`, "--staged", "diff --cached")
		repo.Commit("Change")
		target("the branch", "", "", "diff main")
		target("a commit", `,"commit":"HEAD"`, "--commit HEAD", "show")
		target("a range", `,"base":"main","commit":"topic"`, "--base main --commit topic", "diff main topic")
		whole := strings.Fields("pkg0 pkg1 pkg2 pkg3")[:changed/50]
		for i := range changed % 50 {
			whole = append(whole, pythonFile(i))
		}
		target("whole files", `,"whole":true,"paths":`+ct.JSON(whole), "--whole "+strings.Join(whole, " "), "ls-files")
	}
}

// reviewAgain times a second review and the hook: after a one-line fix, and with nothing changed.
func (f features) reviewAgain(repo *ct.Repo, size string) {
	reply := f.ours.call("ask-codex-review", "reviewId", `{"cwd":%q}`, repo.Dir)
	id := regexp.MustCompile(`"reviewId":"([^"]+)"`).FindStringSubmatch(reply)[1]
	saved, err := f.command(built("ask-codex-mcp"), "review", "--format", "json").Output()
	assert.NoError(f.b, err)
	previous := f.Write(f.Dir+"/review.json", string(saved))
	mcp := func() { f.ours.call("ask-codex-review", "needs_attention", `{"cwd":%q,"previous":%q}`, repo.Dir, id) }
	cli := f.cli("", "needs_attention", "review", "--previous", previous)
	hook := f.cli(fmt.Sprintf(`{"cwd":%q}`, repo.Dir), "", "hook")
	f.compare("Review again, nothing changed, "+size, mcp, cli, nil, nil)
	f.compare("Hook, nothing changed, "+size, nil, hook, nil, nil)

	text := repo.Read(pythonFile(25))
	fix := func() { repo.Write(pythonFile(25), text+f.unique("fixed()")+"\n") }
	fix()
	f.compare("Review again, after a fix, "+size, mcp, cli, nil, nil)
	f.compare("Hook, after a fix, "+size, nil, func() { fix(); hook() }, nil, nil)
}

// reviewCase is a commit that brought in a bug, with the lines that it takes to see that bug.
type reviewCase struct {
	Repo    string `json:"repo"`
	Culprit string `json:"culprit"`
	Needed  []struct {
		File       string `json:"file"`
		Start, End int
	} `json:"needed"`
}

// BenchmarkReviewCost counts what a review sends to a model that reads only what it must, beside `codex exec review`.
// REVIEW_CASES names a file with a [reviewCase] on each line, and each case's repo is a clone below that file's
// directory. The clones are checked out at each culprit in turn. Without it, two small cases are made up.
func BenchmarkReviewCost(b *testing.B) {
	n := newBench(b)
	file := cmp.Or(os.Getenv("REVIEW_CASES"), madeUpCases(n))
	lines, err := os.ReadFile(file)
	assert.NoError(b, err)
	var bytes, trips [2]float64
	cases := float64(strings.Count(string(lines), "\n"))
	for line := range strings.Lines(string(lines)) {
		var c reviewCase
		assert.NoError(b, json.Unmarshal([]byte(line), &c))
		repo := &ct.Repo{Dir: filepath.Join(filepath.Dir(file), c.Repo), T: b}
		repo.Git("checkout", "--quiet", "--detach", c.Culprit)
		n.Project = repo.Dir
		n.script.Store(new(c.reviewer(repo)))
		for i, review := range []func(){
			func() { n.run("", "approve", built("ask-codex-mcp"), "review", "--commit", c.Culprit) },
			func() { n.run("", done, n.native, "exec", "--sandbox", "read-only", "review", "--commit", c.Culprit) },
		} {
			n.Model.Forget()
			review()
			for _, request := range n.Model.Requests() {
				bytes[i], trips[i] = bytes[i]+float64(len(request.Body))/1000/cases, trips[i]+1/cases
			}
		}
	}
	header(fmt.Sprintf("The mean of %.0f reviews", cases), "Ours", "codex exec review", "Theirs / ours")
	versus("Input in all (KB)", bytes[0], bytes[1])
	fmt.Printf("| Round trips | %.2f | %.2f | %s |\n", trips[0], trips[1], ratio(trips[1], trips[0]))
}

// reviewer returns a model that gets the diff if it was not given one, then reads in one
// round trip about 180 lines around each needed place that it has not seen, and then answers.
func (c reviewCase) reviewer(repo *ct.Repo) ct.Script {
	return func(r ct.Request) ct.Reply {
		ours, looks := strings.Contains(r.Body, "mcp__ask_codex__"), len(r.Outputs)
		if !ours && looks == 0 {
			return ct.Shell("git show " + c.Culprit)
		}
		seen := r.Prompt + strings.Join(r.Outputs, "\n")
		var reads ct.Reply
		missing := false
		for _, needed := range c.Needed {
			lines := strings.Split(repo.Read(needed.File), "\n")[needed.Start-1 : needed.End]
			if !slices.ContainsFunc(lines,
				func(line string) bool { return !strings.Contains(seen, strings.TrimSpace(line)) }) {
				continue
			}
			start, end := max(needed.Start-90, 1), needed.End+90
			read := step{
				tool: "read_file", args: fmt.Sprintf(`{"path":%q,"start":%d,"end":%d}`, needed.File, start, end),
				shell: fmt.Sprintf("nl -ba %s | sed -n %d,%dp", needed.File, start, end),
			}
			reads, missing = reads.And(read.reply(r)), true
		}
		if missing && looks <= 1 {
			return reads
		}
		return ct.Say(`{"summary":"` + done + `","findings":[],"overall_correctness":"patch is correct",` +
			`"overall_explanation":"` + done + `","overall_confidence_score":1}`)
	}
}

// madeUpCases makes one bug that the diff shows and one that needs a caller, and returns their file.
func madeUpCases(n *bench) string {
	repo := n.newProject(map[string]string{
		"price.py": "def net_price(gross):\n    return gross / 1.2\n",
		"cart.py":  "from price import net_price\n\n\ndef total(items):\n    return sum(net_price(i) for i in items)\n",
	})
	var cases strings.Builder
	for _, c := range [][2]string{
		{"def net_price(gross):\n    return gross / 0\n", `{"file":"price.py","start":2,"end":2}`},
		{"def net_price(gross, rate):\n    return gross / rate\n", `{"file":"cart.py","start":5,"end":5}`},
	} {
		repo.Write("price.py", c[0])
		fmt.Fprintf(&cases, `{"repo":%q,"culprit":%q,"needed":[%s]}`+"\n", filepath.Base(repo.Dir),
			repo.Commit("Change"), c[1])
	}
	return n.Write(filepath.Join(repo.Dir, "..", "cases.jsonl"), cases.String())
}
