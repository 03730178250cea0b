package consult_test

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/alecthomas/assert/v2"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult"
	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

func editAnswer(edits ...schema.Edit) ct.Reply {
	return ct.Say(ct.JSON(schema.EditAnswer{Summary: "Fix it", Edits: edits}))
}

func replacing(file string, line int, oldCode, newCode string) schema.Edit {
	return schema.Edit{Action: schema.Replace, File: file, StartLine: line, OldCode: oldCode, NewCode: newCode}
}

func (r *rig) edit(prompt string, files ...string) (schema.EditResponse, error) {
	request := consult.Request{Prompt: prompt, Files: files, Settings: consult.Settings{Dir: r.Project}}
	return r.c().Edit(r.t.Context(), request)
}

// answerWithPrompt answers with the prompt's first paragraph.
func answerWithPrompt(r ct.Request) ct.Reply {
	answer, _, _ := strings.Cut(r.Prompt, "\n\n")
	return ct.Say(answer)
}

func TestEditsAreCheckedAndNotApplied(t *testing.T) {
	split, removal := replacing("a.txt", 3, "limit = 10", "limit = 20"), schema.Edit{Action: schema.Delete, File: "old"}
	creation := schema.Edit{Action: schema.Create, File: "new.txt", NewCode: "new\n"}
	answer := editAnswer(replacing("b/a.txt", 9, "t o\n", "2|t 2\n"), creation, split, removal)
	onBothVersions(t, ct.Always(ct.Comment(`{"summary":"draft","edits":[]}`).And(answer)), func(t *testing.T, r *rig) {
		repo := ct.NewRepo(t, map[string]string{
			"sub dir/a.txt": "one\r\nt\u00a0o\r\nlimit = 100\r\n", "sub dir/old": "",
		})
		r.Project = repo.Path("sub dir")
		before := ct.Snapshot(t, repo.Dir)
		got := must[schema.EditResponse](t)(r.edit("fix"))
		assert.Equal(t, before, ct.Snapshot(t, repo.Dir), "the repository")
		assert.Equal(t, "Fix it", got.Response, "summary")
		assert.Equal(t, []schema.Edit{replacing("a.txt", 2, "t\u00a0o\r\n", "t\u00a02\r\n"), creation}, got.Edits)
		assert.Equal(t, []schema.Edit{split, removal}, []schema.Edit{got.Rejected[0].Edit, got.Rejected[1].Edit})
		ct.Contains(t, strings.Join(got.Warnings, "\n"), "2 of 4 edits were rejected")
		wantStrict(t, r.Model.Last().Schema)

		repo.Git("-C", r.Project, "apply", r.Write(filepath.Join(r.Dir, "patch"), got.Patch))
		assert.Equal(t, "one\r\nt\u00a02\r\nlimit = 100\r\n", repo.Read("sub dir/a.txt"))
		assert.Equal(t, "new\n", repo.Read("sub dir/new.txt"))
	})
}

func TestLineNumbersOfAFileThatChangedAreNotTrusted(t *testing.T) {
	var r *rig
	r = newRig(t, func(request ct.Request) ct.Reply {
		if len(request.Outputs) == 0 {
			return ct.Use("read_file", `{"path":"a"}`)
		}
		if strings.HasPrefix(request.Prompt, "change") {
			r.Write("a", "new\nnew\nx\ny\nx\n")
		}
		return editAnswer(replacing("a", 3, "x", "z"))
	})
	for _, files := range [][]string{{"a"}, nil} {
		r.Write("a", "x\ny\nx\n")
		ct.Contains(t, must[schema.EditResponse](t)(r.edit("leave it", files...)).Patch, " y\n-x\n+z\n")
		_, err := r.edit("change it", files...)
		wantFailure(t, err, schema.BadAnswer, "changed during the call")
	}
}

func TestEditsNeitherShowNorMaskAKey(t *testing.T) {
	const key = "sk-made/up-0123456789abcdef"
	r := newRig(t, func(request ct.Request) ct.Reply {
		if strings.Contains(request.Prompt, `"read"`) && len(request.Outputs) == 0 {
			return ct.Use("read_file", `{"path":"keyed"}`)
		}
		return answerWithPrompt(request)
	})
	r.Env = append(r.Env, "CODEX_API_KEY="+key)
	r.Write("keyed", "one\ntwo\n"+key+"\n")
	r.Write(".env", "A=1\n")
	answer := func(summary string, edit schema.Edit) string {
		return ct.JSON(schema.EditAnswer{Summary: summary, Edits: []schema.Edit{edit}})
	}
	writing := func(text string) schema.Edit { return schema.Edit{Action: schema.Create, File: "copy", NewCode: text} }

	got := must[schema.EditResponse](t)(r.edit(answer("", replacing("keyed", 1, "one", "1")), "keyed"))
	assert.HasSuffix(t, got.Patch, "-one\n+1\n two\n")
	ct.Lacks(t, r.Model.Last().Prompt, key)
	got = must[schema.EditResponse](t)(r.edit(answer("", writing("log([redacted])"))))
	ct.Contains(t, got.Patch, "+log([redacted])")

	for text, files := range map[string][]string{
		answer("", writing(key)):                                 nil,
		strings.ReplaceAll(answer(key, writing(key)), "/", `\/`): nil,
		answer("", writing("[redacted]")):                        {"keyed"},
		answer("read", writing("[redacted]")):                    nil,
	} {
		_, err := r.edit(text, files...)
		ct.Lacks(t, wantFailure(t, err, schema.BadAnswer, "stand for a key"), key)
	}

	secret := answer("", replacing(".env", 1, "A=1", "A=2"))
	_, err := r.edit(secret, ".")
	wantFailure(t, err, schema.BadAnswer, "looks like a secret")
	ct.Contains(t, must[schema.EditResponse](t)(r.edit(secret, ".env")).Patch, "+A=2")
}

func TestAKeyThatWasMaskedInHistoryKeepsTheMaskOutOfEdits(t *testing.T) {
	const key = "sk-made-up-0123456789abcdef"
	restore := schema.Edit{Action: schema.Create, File: "restored", NewCode: "[redacted]\n"}
	r := newRig(t, func(request ct.Request) ct.Reply {
		if len(request.Outputs) == 0 {
			return ct.Use("read_file", `{"path":"keyed","rev":"HEAD"}`)
		}
		return ct.Say(ct.JSON(schema.EditAnswer{Edits: []schema.Edit{restore}}))
	})
	r.Env = append(r.Env, "CODEX_API_KEY="+key)
	repo := ct.NewRepo(t, map[string]string{"keyed": key + "\n"})
	repo.Write("keyed", "clean\n")
	r.Project = repo.Dir
	_, err := r.edit("restore it")
	wantFailure(t, err, schema.BadAnswer, "stand for a key")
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
	if s.Properties != nil &&
		(len(s.Required) != len(s.Properties) || s.AdditionalProperties == nil || *s.AdditionalProperties) {
		t.Errorf("not strict: %s", raw)
	}
	for _, property := range s.Properties {
		wantStrict(t, property)
	}
}

func TestAnswersAsModelsWriteThem(t *testing.T) {
	r := newRig(t, answerWithPrompt)
	r.Write("a", "x\nx\n")
	got := must[schema.EditResponse](t)(r.edit(`{"summary":"Fine","edits":[]}`))
	ct.Contains(t, ct.JSON(got), `"edits":[],"rejected":[],"patch":""`)
	got = must[schema.EditResponse](t)(r.edit("Here it is:\n```json\n" +
		`{"summary":"s","edits":[{"action":"Replace","file":"a","startLine":"2","oldCode":"x","newCode":"y"}]}` +
		"\n```"))
	assert.HasSuffix(t, got.Patch, " x\n-x\n+y\n")
	for answer, want := range map[string]string{
		`I would rename it.`: "I would rename it.",
		`{"summary":"Done"}`: "JSON form",
		`{"summary":"s","edits":[{"action":"replace","file":"a","oldCode":"x\nx","new":"y"}]}`: "JSON form",
		`{"summary":"s","edits":[{"action":"delete","file":"ghost.go"}]}`:                      `"ghost.go"`,
	} {
		_, err := r.edit(answer)
		wantFailure(t, err, schema.BadAnswer, want)
	}
	assert.Equal(t, 6*ct.InputTokens, r.c().Usage().TotalInputTokens, "tokens, which bad answers cost too")
	r.settle()
	ct.Await(t, "the temporary files to go", func() bool { return len(r.Scratch()) == 0 })
}
