package consult_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/alecthomas/assert/v2"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult"
	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

func TestEditsAreCheckedAndNotApplied(t *testing.T) {
	onBothVersions(t, ct.Always(ct.Comment(`{"summary":"draft","edits":[]}`).And(ct.Say(`{"summary":"Fix it","edits":[
		{"action":"replace","file":"a.txt","startLine":9,"oldCode":"two\n","newCode":"2\n","description":"d"},
		{"action":"create","file":"new.txt","startLine":null,"oldCode":"","newCode":"new\n","description":"d"},
		{"action":"replace","file":"a.txt","startLine":null,"oldCode":"ghost","newCode":"x","description":"d"}]}`))),
		func(t *testing.T, r *rig) {
			repo := ct.NewRepo(t, map[string]string{"sub dir/a.txt": "one\r\ntwo\r\n"})
			dir, before := filepath.Join(repo.Dir, "sub dir"), ct.Snapshot(t, repo.Dir)
			got := must[schema.EditResponse](t)(r.c().Edit(t.Context(), consult.Request{Prompt: "fix", Settings: consult.Settings{Dir: dir}}))
			assert.Equal(t, before, ct.Snapshot(t, repo.Dir), "the repository")
			assert.Equal(t, "Fix it", got.Response, "summary")
			assert.Equal(t, schema.Edit{Action: "replace", File: "a.txt", StartLine: 2, OldCode: "two\r\n", NewCode: "2\r\n", Description: "d"}, got.Edits[0], "first edit")
			assert.Equal(t, "1ghost", fmt.Sprint(len(got.Rejected), got.Rejected[0].OldCode), "rejected")
			ct.Contains(t, fmt.Sprint(got.Warnings), "1 of 3 edits were rejected")
			wantStrict(t, r.Model.Last().Schema)

			repo.Git("-C", dir, "apply", r.Write("patch", got.Patch))
			assert.Equal(t, "one\r\n2\r\n", string(must[[]byte](t)(os.ReadFile(dir+"/a.txt"))), "a.txt")
			assert.Equal(t, "new\n", string(must[[]byte](t)(os.ReadFile(dir+"/new.txt"))), "new.txt")
		})
}

// wantStrict asserts the rules of OpenAI's strict schemas, at every level.
func wantStrict(t *testing.T, raw json.RawMessage) {
	t.Helper()
	var s struct {
		Properties           map[string]json.RawMessage
		Required             []string
		Items                json.RawMessage
		AdditionalProperties *bool
	}
	assert.NoError(t, json.Unmarshal(raw, &s))
	ct.Lacks(t, string(raw), "oneOf", "$ref")
	if s.Items != nil {
		wantStrict(t, s.Items)
	}
	if s.Properties != nil && (len(s.Required) != len(s.Properties) || s.AdditionalProperties == nil || *s.AdditionalProperties) {
		t.Errorf("not strict: %s", raw)
	}
	for _, property := range s.Properties {
		wantStrict(t, property)
	}
}

func TestNoEditsIsNotABadAnswer(t *testing.T) {
	r := newRig(t, func(r ct.Request) ct.Reply {
		answer, _, _ := strings.Cut(r.Prompt, "\n")
		return ct.Say(answer)
	})
	edit := func(answer string) (schema.EditResponse, error) {
		return r.c().Edit(t.Context(), consult.Request{Prompt: answer, Settings: consult.Settings{Dir: r.Project}})
	}
	ct.Contains(t, ct.JSON(must[schema.EditResponse](t)(edit(`{"summary":"Fine","edits":[]}`))), `"edits":[],"rejected":[],"patch":""`)
	for answer, want := range map[string]string{
		`I would rename it.`: "I would rename it.",
		`{"summary":"Done"}`: "JSON form",
		`{"summary":"s","edits":[{"action":"delete","file":"ghost.go"}]}`: `"ghost.go"`,
	} {
		_, err := edit(answer)
		wantFailure(t, err, schema.BadAnswer, want)
	}
	assert.Equal(t, 4*ct.InputTokens, r.c().Usage().TotalInputTokens, "tokens, which bad answers cost too")
	r.settle()
	ct.Await(t, "the temporary files to go", func() bool { return len(r.Scratch()) == 0 })
}
