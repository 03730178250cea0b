package review_test

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/assert/v2"

	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review/changes"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

func bug(file, quote string) schema.Claim {
	return schema.Claim{Severity: schema.High, Title: "Fault at " + quote, File: file, Quote: quote}
}

// saved returns a review as it is after a trip through a file.
func saved(t *testing.T, response schema.ReviewResponse) (loaded *schema.ReviewResponse) {
	assert.NoError(t, json.Unmarshal([]byte(ct.JSON(response)), &loaded))
	return loaded
}

// statuses maps each finding's quote to its status, and says of an unverified one that it is.
func statuses(r schema.ReviewResponse) map[string]string {
	all := map[string]string{}
	for _, f := range slices.Concat(r.Findings, r.Resolved) {
		all[f.Quote] += string(f.Status)
	}
	for _, f := range r.Unverified {
		all[f.Quote] += string(f.Status) + ", unverified"
	}
	return all
}

func rule(r *schema.ReviewResponse, quote, status string) schema.Ruling {
	i := slices.IndexFunc(r.Findings, func(f schema.Finding) bool { return f.Quote == quote })
	return schema.Ruling{ID: r.Findings[i].ID, Status: status}
}

func TestFindingsStayUntilCodexRules(t *testing.T) {
	t.Parallel()
	repo := ct.NewRepo(t, files{"reverted": "fine\n", "cut": "guard\nrest\n", "caller": "call\n"})
	write(repo, files{
		"fixed": "one\n", "moved": "two\n", "same": "three\n", "reverted": "four\n", "deleted": "five\n",
		"silent": "six\n", "wrong": "seven\n", "cut": "rest\n", "renamed": "eight\n",
	})
	first := saved(t, prepare(repo, ask{}).finds(
		bug("fixed", "one"), bug("moved", "two"), bug("same", "three"), bug("reverted", "four"), bug("deleted", "five"),
		bug("silent", "six"), bug("wrong", "seven"), bug("renamed", "eight"),
		bug("cut", "guard"), bug("caller", "call"),
		bug("ghost", "boo")))
	write(repo, files{"fixed": "1\n", "moved": "new\ntwo\n", "reverted": "fine\n", "silent": "6\n", "to": "eight\n"})
	remove(repo, "deleted", "renamed")

	p := prepare(repo, ask{Previous: first})
	assert.Equal(t, []string{"fixed", "moved", "silent", "to"}, p.Parts[0].Files)
	ct.Contains(t, p.section("earlier_findings"), first.Findings[0].ID,
		"> boo", "=== reverted (as it is now)\n 1|fine\n")
	repeat := bug("same", "three")
	repeat.Severity, repeat.Title = schema.Low, "The three is at fault"
	got := p.answer([]schema.Ruling{
		rule(first, "one", "Fixed"), rule(first, "seven", "withdrawn"), rule(first, "three", "fixed"),
		rule(first, "two", "open"), rule(first, "two", "fixed"), rule(first, "six", "maybe"),
		{ID: "x", Status: "fixed"},
	}, repeat, bug("moved", "new")).Response
	const gone = "open, unverified"
	assert.Equal(t, map[string]string{
		"one": "fixed", "seven": "withdrawn", "new": "new", "two": "open", "three": "open", "guard": "open",
		"call": "open", "eight": "open", "four": gone, "five": gone, "six": gone, "boo": gone,
	}, statuses(got))
	for _, f := range got.Findings {
		if f.Status == schema.Open {
			assert.Equal(t, rule(first, f.Quote, "").ID, f.ID)
			assert.Equal(t, schema.High, f.Severity)
			assert.Equal(t, f.Quote == "two", f.Line == 2)
		}
	}
}

func TestAnotherFaultOnTheSameLineIsNew(t *testing.T) {
	t.Parallel()
	repo := edited(t, "", "bad()\n")
	first := prepare(repo, ask{}).finds(bug("a.go", "bad()"))
	repo.Write("a.go", "bad()\nmore\n")
	other := bug("a.go", "bad()")
	other.Title = "Leaks a handle"
	rulings := []schema.Ruling{rule(&first, "bad()", "withdrawn")}
	got := prepare(repo, ask{Previous: &first}).answer(rulings, other).Response
	assert.Equal(t, map[string]string{"bad()": "newwithdrawn"}, statuses(got))
	assert.NotEqual(t, got.Resolved[0].ID, got.Findings[0].ID)
}

func TestOpenFindingFollowsItsOwnLine(t *testing.T) {
	t.Parallel()
	const code = "func a() {\n\treturn nil\n} // a\nfunc b() {\n\treturn nil\n} // b\n"
	repo := edited(t, "", code)
	claim := schema.Claim{File: "a.go", Line: 5, Quote: "\treturn nil", Replacement: new("\treturn err")}
	first := prepare(repo, ask{}).finds(claim)
	repo.Write("a.go", "\n\n\n"+code)
	got := prepare(repo, ask{Previous: &first}).finds()
	assert.Equal(t, 8, got.Findings[0].Line)
	apply(repo, got.Patch)
	// The line is fixed now, and its twin must not get the fix too.
	assert.Zero(t, prepare(repo, ask{Previous: &got}).finds().Patch)
}

func TestNothingChangedCostsNothing(t *testing.T) {
	t.Parallel()
	repo := edited(t, "gone\n", "bad\n")
	fixable := bug("a.go", "bad")
	fixable.Replacement = new("good")
	first := saved(t, prepare(repo, ask{}).finds(fixable, bug("a.go", "gone"), bug("ghost", "boo")))
	want := *saved(t, *first)
	want.Findings[0].Status, want.Findings[1].Status, want.Unverified[0].Status = schema.Open, schema.Open, schema.Open

	// The same change, committed, in another checkout.
	repo.Commit("Change")
	p := prepare(clone(repo), ask{Commit: "HEAD", Previous: first})
	assert.Zero(t, p.Parts)
	got := p.finds()
	assert.Equal(t, want.Findings, got.Findings)
	assert.Equal(t, want.Unverified, got.Unverified)
	assert.Equal(t, want.Patch, got.Patch)
	assert.Equal(t, want.Record, got.Record)
	assert.Equal(t, schema.NeedsAttention, got.Verdict)
	assert.Equal(t, 1, got.Coverage.Unchanged)

	// With no change left, the findings still stand.
	p = prepare(repo, ask{Previous: first})
	assert.Zero(t, p.Parts)
	assert.Equal(t, schema.NeedsAttention, p.finds().Verdict)

	assert.Equal(t, []string{"a.go"}, prepare(repo, ask{Commit: "HEAD", Previous: first, Focus: "x"}).Parts[0].Files)
}

func TestRevertedChangeIsRuledOn(t *testing.T) {
	t.Parallel()
	repo := edited(t, "good\n", "bad\n")
	first := prepare(repo, ask{}).finds(bug("a.go", "bad"))
	repo.Write("a.go", "good\n")
	got := prepare(repo, ask{Previous: &first}).answer([]schema.Ruling{rule(&first, "bad", "fixed")}).Response
	assert.Equal(t, map[string]string{"bad": "fixed"}, statuses(got))
	assert.Equal(t, schema.Approve, got.Verdict)
}

func TestMovedBaseAndNewRulesAreNoticed(t *testing.T) {
	t.Parallel()
	repo := ct.NewRepo(t, files{"a": "1\n", "b": "1\n", "web/c": "1\n"})
	change := files{"a": "2\n", "b": "2\n", "web/c": "2\n"}
	write(repo, change)
	first := prepare(repo, ask{}).finds()
	write(repo, files{"a": "guard\n1\n", "b": "1\n", "web/c": "1\n", "web/AGENTS.md": "New rule.\n"})
	repo.Commit("Move the base")
	write(repo, change)
	assert.Equal(t, []string{"a", "web/c"}, prepare(repo, ask{Previous: &first}).Parts[0].Files)
}

func TestFailedPartIsSentAgain(t *testing.T) {
	t.Parallel()
	repo := ct.NewRepo(t, nil)
	filler := strings.Repeat("x", changes.MaxDiffBytes*2/3) + "\n"
	write(repo, files{"a": "one\n" + filler, "b": "two\n" + filler})
	first := prepare(repo, ask{}).finds(bug("b", "two"))
	write(repo, files{"a": "one\ny" + filler, "b": "two\ny" + filler})

	// The first part rules on a finding that it was not shown.
	answers := []review.Answer{{}, {Err: schema.Failf(schema.Network, "down")}}
	answers[0].Earlier = []schema.Ruling{rule(&first, "two", "fixed")}
	second, err := prepare(repo, ask{Previous: &first}).Conclude(t.Context(), answers)
	assert.NoError(t, err)
	assert.Equal(t, map[string]string{"two": "open"}, statuses(second.Response))
	assert.Equal(t, schema.Incomplete, second.Response.Verdict)

	parts := prepare(repo, ask{Previous: &second.Response}).Parts
	want := review.Part{Prompt: parts[0].Prompt, Files: []string{"b"}, Earlier: []string{first.Findings[0].ID}}
	assert.Equal(t, []review.Part{want}, parts)
}

func TestOnlyTheChangedPiecesOfALargeFileAreSentAgain(t *testing.T) {
	t.Parallel()
	lines := changes.Lines(numbered("statement number %d", 2000))
	repo := edited(t, "", strings.Join(lines, "\n")+"\n")
	first := prepare(repo, ask{}).finds()
	again := func(lines ...[]string) string {
		repo.Write("a.go", strings.Join(slices.Concat(lines...), "\n")+"\n")
		diff := prepare(repo, ask{Previous: &first}).section("diff")
		assert.True(t, len(diff) < 8<<10, "%d bytes", len(diff))
		return diff
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 10 {
		at := 1 + random.IntN(1900)
		ct.Contains(t, again(lines[:at], []string{"inserted"}, lines[at:]), "|"+lines[at-1]+"\n", "|inserted\n")
		ct.Contains(t, again(lines[:at], lines[at+90:]), "|"+lines[at-1]+"\n", "|"+lines[at+90]+"\n")
		ct.Contains(t, again(lines[:at]), "|"+lines[at-1]+"\n")
	}
}

func TestReviewSavedByAnOlderVersion(t *testing.T) {
	t.Parallel()
	const old = `{"provider":"codex","response":"s","cwd":"/elsewhere","verdict":"needs_attention",
		"findings":[{"severity":"high","title":"T","file":"a.go","line":1,"quote":"bad","explanation":"e",
		"endLine":1,"inDiff":true}],"unverified":[{"severity":"low","title":"G","file":"ghost","line":9,"quote":"boo",
		"explanation":"e","reason":"r"}],"coverage":{"files":["a.go"],"skipped":[]}}`
	var previous schema.ReviewResponse
	assert.NoError(t, json.Unmarshal([]byte(old), &previous))
	p := prepare(edited(t, "", "bad\n"), ask{Previous: &previous})
	assert.Equal(t, []string{"a.go"}, p.Parts[0].Files)
	got := p.answer([]schema.Ruling{{ID: p.Parts[0].Earlier[1], Status: "withdrawn"}}).Response
	assert.Equal(t, map[string]string{"bad": "open", "boo": "withdrawn"}, statuses(got))

	other := ct.NewRepo(t, files{"b.go": "1\n"})
	refused(other, ask{Previous: &previous}, "previous", "another project", "a.go")
	refused(other, ask{Previous: &schema.ReviewResponse{}}, "previous", "not a finished review")
}

func TestEarlierFindingOfADeniedFileIsNotSent(t *testing.T) {
	t.Parallel()
	repo := ct.NewRepo(t, nil)
	write(repo, files{"private": "hush\n", "a": "1\n"})
	first := prepare(repo, ask{}).finds(bug("private", "hush"))
	repo.Write("a", "2\n")
	p := prepare(repo, ask{Previous: &first, Deny: "private"})
	ct.Lacks(t, p.prompt(), "hush")
	assert.Equal(t, map[string]string{"hush": "open, unverified"}, statuses(p.finds()))
}

// FuzzPrevious checks that no saved review, however damaged, loses a finding or gives two the same id.
func FuzzPrevious(f *testing.F) {
	repo := edited(f, oldCode, newCode)
	f.Add(ct.JSON(prepare(repo, ask{}).finds(bug("a.go", "n := 20"), bug("a.go", "n := 10"), bug("../x", "boo"))))
	f.Add(`{"coverage":{},"findings":[{"id":"a","line":-9,"file":"a.go"},{"id":"a","file":"/"}],"record":{}}`)
	change, err := tryGather(f.Context(), repo, ask{})
	assert.NoError(f, err)
	f.Fuzz(func(t *testing.T, text string) {
		var previous schema.ReviewResponse
		if json.Unmarshal([]byte(text), &previous) != nil {
			return
		}
		r, err := review.Prepare(t.Context(), change, review.Options{Previous: &previous})
		if err != nil {
			assert.Equal(t, schema.InvalidInput, schema.KindOf(err))
			return
		}
		got, ids := prepared{r, change, t}.finds(), map[string]bool{}
		for _, f := range got.Findings {
			ids[f.ID] = true
		}
		for _, f := range got.Unverified {
			ids[f.ID] = true
		}
		assert.Equal(t, len(previous.Findings)+len(previous.Unverified), len(ids))
	})
}
