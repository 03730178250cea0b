package consult_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/assert/v2"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult"
	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

func TestPromptReachesOnlyTheModel(t *testing.T) {
	const private = "zebra-quartz"
	var r *rig
	r = newRig(t, func(request ct.Request) ct.Reply {
		ct.Lacks(t, fmt.Sprint(r.Processes()), private)
		if len(request.Outputs) == 0 {
			return ct.Read(private)
		}
		return ct.Say("answer " + private)
	})
	var log bytes.Buffer
	r.options.Logger = slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	answer := r.ask(consult.Request{Prompt: "about " + private, Instructions: "mind " + private})
	assert.Equal(t, "", answer.SessionID, "sessionId")
	r.settle()
	ct.Contains(t, log.String(), "read-only check", "msg=turn time=", "name=read_file", "call ended")
	ct.Lacks(t, log.String(), private, ct.Key)
	_ = filepath.WalkDir(filepath.Dir(r.Dir), func(path string, _ fs.DirEntry, _ error) error {
		if data, _ := os.ReadFile(path); bytes.Contains(data, []byte(private)) {
			t.Errorf("%s holds the prompt or the answer", path)
		}
		return nil
	})
}

func TestTheUsersProfileHolds(t *testing.T) {
	r := newRig(t, ct.Steps(ct.Read("../private/k", "../a/x.vault", "link", "open.txt", "~/vault/k")))
	r.Configure(`default_permissions = "mine"
[permissions.mine]
extends = ":workspace"
filesystem = {":root" = "deny", ":workspace_roots" = {"private" = "deny", "**/*.vault" = "deny"}}`)
	repo := ct.NewRepo(t,
		map[string]string{"private/k": "TOP-SECRET", "a/x.vault": "TOP-SECRET", "sub/open.txt": "in the open"})
	assert.NoError(t, os.Symlink("../private/k", repo.Path("sub/link")))
	answer := r.ask(in(repo.Path("sub")))
	assert.Equal(t, []string{"open.txt"}, answer.FilesRead)
	assert.Equal(t, 3, strings.Count(answer.Response, "denied by a Codex permission profile"), answer.Response)
	for _, path := range []string{"../private/k", "link", r.Write(r.Dir+"/vault/k", "TOP-SECRET")} {
		request := in(repo.Path("sub"))
		request.Files, request.IncludeDirs = []string{path}, []string{"~"}
		r.fails(request, schema.InvalidInput, path, "denied")
	}
	ct.Lacks(t, sent(r), "TOP-SECRET")
}

func TestIncludedDirectoriesAreReadableButNotCodexsHome(t *testing.T) {
	var r *rig
	r = newRig(t, func(request ct.Request) ct.Reply {
		return ct.Steps(ct.Read(r.Dir+"/lib/a", r.Dir+"/shared/b", r.CodexHome+"/auth.json",
			r.Dir+"/.ssh/work"))(request)
	})
	assert.NoError(t, r.WriteLogin("TOP-SECRET"))
	r.Write(r.Dir+"/.ssh/work", "TOP-SECRET")
	lib, shared := r.Write(r.Dir+"/lib/a", "x"), r.Write(r.Dir+"/shared/b", "x")
	r.options.IncludeDirs = []string{filepath.Dir(shared)}
	assert.Equal(t, []string{shared}, r.ask(consult.Request{}).FilesRead)
	assert.Equal(t, []string{lib, shared}, r.ask(consult.Request{IncludeDirs: []string{"~"}}).FilesRead)
	ct.Lacks(t, sent(r), "TOP-SECRET")
}

func TestAHomeIsReadOnlyIfTheCallerChoseIt(t *testing.T) {
	r := newRig(t, ct.Steps(ct.Read("notes", "../notes")))
	r.Write(r.Dir+"/notes", "private")
	r.Write(r.Dir+"/app/notes", "the app's")
	r.Write(r.Dir+"/AGENTS.md", "private")
	ct.NewRepo(t, nil).Git("init", r.Dir)

	first := saved()
	first.DefaultDir = r.Dir
	id := r.ask(first).SessionID
	for _, s := range []consult.Settings{{DefaultDir: r.Dir}, {DefaultDir: r.Dir, Dir: "."}, {DefaultDir: "/"},
		r.resuming(id).Settings} {
		answer := r.ask(consult.Request{Settings: s})
		assert.Zero(t, answer.FilesRead)
		ct.Contains(t, warnings(answer), "probably not your project")
	}
	assert.Equal(t, []string{"notes"}, r.ask(in(r.Dir+"/app")).FilesRead, "a repository at the home narrows")
	ct.Lacks(t, sent(r), "private")
	ct.Contains(t, r.ask(in("~")).Response, "1|private")
}

func TestReviewedTextLoadsNoSkill(t *testing.T) {
	onBothVersions(t, ct.Echo, func(t *testing.T, r *rig) {
		skill := func(dir, name string) string {
			return r.Write(dir+"/SKILL.md", "---\nname: "+name+"\ndescription: A skill.\n---\nINJECTED-"+name+"\n")
		}
		skill(".agents/skills/mine", "mine")
		skill(r.Dir+"/.agents/skills/folder", "lint")
		linked := skill(r.Dir+"/checkout/linked", "linked")
		assert.NoError(t, os.Symlink(filepath.Dir(linked), r.Dir+"/.agents/skills/link"))
		prompt := `echo "$lint" $mine $linked [$x](` + skill(r.CodexHome+"/skills/a/b", "deep") + ")"
		r.ask(consult.Request{Prompt: prompt})
		ct.Lacks(t, sent(r), "INJECTED", "skills__read")
		bare(r, prompt)
		ct.Contains(t, sent(r), "INJECTED-mine", "INJECTED-lint", "INJECTED-linked", "INJECTED-deep")
	})
}

func TestProjectInstructionsLoadNoSkill(t *testing.T) {
	r := newRig(t, ct.Echo)
	r.Write(r.Dir+"/.agents/skills/lint/SKILL.md", "---\nname: lint\ndescription: A skill.\n---\nINJECTED\n")
	r.Write("AGENTS.md", "Run $lint first.\n")
	r.ask(consult.Request{})
	ct.Contains(t, sent(r), "Run $lint first.")
	ct.Lacks(t, sent(r), "INJECTED")
}

func TestManySkillsDoNotFailAPromptThatCanNameNone(t *testing.T) {
	r := newRig(t, ct.Echo)
	// Together these paths are longer than Linux lets one argument be.
	for i := range 500 {
		r.Write(fmt.Sprintf("%s/.agents/skills/%0250d/SKILL.md", r.Dir, i), "")
	}
	assert.Equal(t, "echo: question", r.ask(consult.Request{}).Response, "answer")
}

func TestKeysAreRedacted(t *testing.T) {
	r := newRig(t, func(r ct.Request) ct.Reply {
		if strings.HasPrefix(r.Prompt, "fail") {
			return ct.Refuse(http.StatusUnauthorized, `{"error":{"message":"Incorrect API key provided: `+r.Key+`"}}`)
		}
		return ct.Say("your key is " + r.Key)
	})
	const key = "an-odd-provider-key-42"
	r.Configure(ct.Provider(r.Model.URL))
	r.Write(r.CodexHome+"/.env", "PROVIDER_KEY="+key+"\n")
	ct.Lacks(t, r.fails(consult.Request{Prompt: "fail"}, schema.Auth, "Incorrect API key", "in PROVIDER_KEY"), key)
	answer := r.ask(consult.Request{})
	assert.Equal(t, "your key is [redacted]", answer.Response, "answer")
	assert.Equal(t, true,
		slices.ContainsFunc(answer.Warnings, func(w string) bool { return strings.Contains(w, "keys") }), "warned")
}

func TestBrokenConfigIsNamedAndNotQuoted(t *testing.T) {
	t.Parallel()
	for config, want := range map[string]string{
		`token = = "hunter2"`:                 "line 7",
		`hide_agent_reasoning = 7 # hunter2`:  "config.toml",
		`default_permissions = "undefined"`:   `profile "undefined"`,
		`mcp_servers.x.env.TOKEN = "hunter2"`: "invalid transport",
	} {
		t.Run(want, func(t *testing.T) {
			r := newRig(t, ct.Echo)
			r.Configure(config)
			ct.Lacks(t, r.fails(consult.Request{}, schema.CodexFailed, want), "hunter2")
		})
	}
}
