package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/alecthomas/assert/v2"

	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// reviewRig is a repository in which a.txt is new, with a model that gives whatever reply was last set.
type reviewRig struct {
	rig
	reply *atomic.Pointer[ct.Reply]
}

func newReviewRig(t *testing.T) reviewRig {
	r := reviewRig{reply: new(atomic.Pointer[ct.Reply])}
	r.answer(ct.Say(oneFinding))
	r.rig = newRig(t, func(ct.Request) ct.Reply { return *r.reply.Load() })
	r.withChange()
	return r
}

func (r reviewRig) answer(reply ct.Reply) { r.reply.Store(&reply) }

func (r reviewRig) git(args ...string) {
	r.t.Helper()
	r.run("git", slices.Concat([]string{"-c", "user.name=Test", "-c", "user.email=test@example.com"}, args)...)
}

func TestTheReviewToolFollowsAnEarlierReview(t *testing.T) {
	r := newReviewRig(t)
	r.answer(ct.Say(strings.Replace(oneFinding, `"replacement":null`, `"replacement":"new"`, 1)))
	r.Write("b.txt", "unchanged text\n")
	r.Write("c.txt", "excluded text\n")
	s := r.serve()
	first := s.Call("ask-codex-review", `{"exclude":["c.*"]}`)
	var review schema.ReviewResponse
	assert.NoError(t, json.Unmarshal([]byte(first.JSON), &review))
	assert.Zero(t, review.Record)
	id := review.ReviewID
	ct.Contains(t, first.Text, id, "-old\n+new", "diff --git", "Target: the uncommitted", "Skipped `c.txt`")
	ct.Lacks(t, r.Model.Last().Prompt, "excluded text")

	again := s.Call("ask-codex-review", `{"exclude":["c.*"],"previous":%q}`, id)
	ct.Contains(t, again.Text, "It is old", "still open")
	assert.Equal(t, 1, len(r.Model.Requests()))

	r.Write("a.txt", "new\n")
	ruling := `{"id":"` + review.Findings[0].ID + `","status":"fixed"}`
	r.answer(ct.Say(`{"summary":"Fixed","findings":[],"earlier":[` + ruling + `]}`))
	second := s.Call("ask-codex-review", `{"exclude":["c.*"],"previous":%q}`, id)
	assert.Equal(t, string(schema.Approve), second.Field("verdict"))
	ct.Contains(t, second.Text, "fixed: It is old")
	ct.Lacks(t, r.Model.Last().Prompt, "unchanged text")

	refusal := s.Refused("ask-codex-review", `{"previous":"r-1"}`)
	ct.Contains(t, refusal, `invalid_input: previous: "r-1" is not the reviewId`)
}

func TestAReviewSavedWithoutARecordIsFollowed(t *testing.T) {
	r := newReviewRig(t)
	r.answer(ct.Say(`{"summary":"Nothing new","findings":[],"earlier":[]}`))
	r.Write("café.py", "# Moved down\ndef mean(xs):\n    return sum(xs) / len(xs)\n")
	saved := filepath.Join(ct.ModuleDir(), "testdata", "reviews", "without-record.json")
	out := r.run("ask-codex-mcp", "review", "--previous", saved)
	ct.Contains(t, out, "café.py:3 (still open)", "Ghost")
	ct.Contains(t, r.Model.Last().Prompt, "def mean", "Fails on an empty list")
}

// The hook's manifest is flat, so its lines can be read without pre-commit or a YAML parser.
func TestThePreCommitHookReviewsACommitThatOnlyDeletes(t *testing.T) {
	manifest, err := os.ReadFile(filepath.Join(ct.ModuleDir(), ".pre-commit-hooks.yaml"))
	assert.NoError(t, err)
	values := map[string]string{}
	for line := range strings.Lines(string(manifest)) {
		key, value, _ := strings.Cut(strings.Trim(line, "- \n"), ": ")
		values[key] = value
	}
	assert.Equal(t, []string{"false", "true"}, []string{values["pass_filenames"], values["always_run"]})
	ct.Contains(t, ct.Page(t, "reviews.md"), "- id: "+values["id"]+"\n")

	r := newReviewRig(t)
	r.git("add", ".")
	r.git("commit", "--quiet", "--message", "Add")
	r.git("rm", "--quiet", "a.txt")
	words := append(strings.Fields(values["entry"]), strings.Split(strings.Trim(values["args"], "[]"), ", ")...)
	cmd := r.command(words[0], words[1:]...)
	out, _ := cmd.Output()
	assert.Equal(t, exitNo, cmd.ProcessState.ExitCode())
	ct.Contains(t, string(out), "It is old", "removed code")
}
