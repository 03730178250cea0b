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
	r = newRig(t, func(ct.Request) ct.Reply {
		ct.Lacks(t, fmt.Sprint(r.Processes()), private)
		return ct.Say("answer " + private)
	})
	var log bytes.Buffer
	r.options.Logger = slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	answer := r.ask(consult.Request{Prompt: "about " + private, Instructions: "mind " + private})
	assert.Equal(t, "", answer.SessionID, "sessionId")
	r.settle()
	ct.Contains(t, log.String(), "call ended")
	ct.Lacks(t, log.String(), private, ct.Key)
	_ = filepath.WalkDir(filepath.Dir(r.Dir), func(path string, _ fs.DirEntry, _ error) error {
		if data, _ := os.ReadFile(path); bytes.Contains(data, []byte(private)) {
			t.Errorf("%s holds the prompt or the answer", path)
		}
		return nil
	})
}

const deniedProfile = `default_permissions = "mine"
[permissions.parent]
extends = ":workspace"
filesystem = {"~/vault" = "deny", "~/reopened" = "deny"}
[permissions.mine]
extends = "parent"
[permissions.mine.filesystem]
"~/reopened" = "write"
glob_scan_max_depth = 4
":workspace_roots" = {"." = "write", "private" = "deny", "**/*.env" = "deny"}
`

func TestDeniedPathsStayDenied(t *testing.T) {
	script := ct.Steps(ct.Shell(`cat ~/vault/k private/k a/b/x.env link ~/.codex/auth.json ~/reopened open.txt; touch new ~/reopened`))
	onBothVersions(t, script, func(t *testing.T, r *rig) {
		r.Configure(deniedProfile)
		denied := []string{filepath.Join(r.Dir, "vault/k"), "private/k", "a/b/x.env"}
		for _, path := range denied {
			r.Write(path, "TOP-SECRET\n")
		}
		assert.NoError(t, os.Symlink("private/k", filepath.Join(r.Project, "link")))
		assert.NoError(t, r.WriteLogin("TOP-SECRET"))
		r.Write("open.txt", "in the open\n")
		r.Write(filepath.Join(r.Dir, "reopened"), "reopened by the child\n")

		first := r.ask(saved())
		for _, answer := range []schema.AskResponse{first, r.ask(r.resuming(first.SessionID))} {
			ct.Contains(t, answer.Response, "in the open", "reopened by the child")
			assert.Equal(t, 5, strings.Count(answer.Response, "Permission denied"), "refused reads")
			assert.Equal(t, 2, strings.Count(answer.Response, "Read-only file system"), "refused writes")
		}
		for _, path := range append(denied, "link", "~/.codex/auth.json") {
			r.fails(consult.Request{Files: []string{path}, IncludeDirs: []string{"~"}}, schema.InvalidInput, path, "denied")
		}
		r.ask(consult.Request{Files: []string{"~/reopened"}, IncludeDirs: []string{"~"}})
		ct.Lacks(t, sent(r), "TOP-SECRET")
	})
}

func TestProfileThatListsWhatMayBeRead(t *testing.T) {
	onBothVersions(t, ct.Steps(ct.Shell("cat open.txt ~/elsewhere; touch new")), func(t *testing.T, r *rig) {
		r.Configure(fmt.Sprintf("default_permissions = 'p'\npermissions.p.filesystem = {':minimal' = 'read', ':workspace_roots' = 'write', %q = 'read'}",
			filepath.Join(ct.ModuleDir(), ".tools")))
		r.Write("open.txt", "in the open\n")
		r.Write(filepath.Join(r.Dir, "elsewhere"), "TOP-SECRET\n")
		ct.Contains(t, r.ask(consult.Request{Files: []string{"open.txt"}}).Response, "in the open", "Read-only file system")
		r.fails(consult.Request{Files: []string{"~/elsewhere"}, IncludeDirs: []string{"~"}}, schema.InvalidInput, "denied")
		ct.Lacks(t, sent(r), "TOP-SECRET")
	})
}

func TestLoginIsDeniedInAHomeWithAnOddName(t *testing.T) {
	onBothVersions(t, ct.Steps(ct.Shell("cat ~/caf*/auth.json")), func(t *testing.T, r *rig) {
		assert.NoError(t, r.WriteLogin("stored-key"))
		odd := filepath.Join(r.Dir, `café [work] "1"`)
		assert.NoError(t, os.Rename(r.CodexHome, odd))
		r.Env = append(r.Env, "CODEX_HOME="+odd, "CODEX_API_KEY=")
		ct.Contains(t, r.ask(consult.Request{}).Response, "Permission denied")
		assert.Equal(t, "stored-key", r.Model.Last().Key, "the key that Codex used")
	})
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
	assert.Equal(t, true, slices.ContainsFunc(answer.Warnings, func(w string) bool { return strings.Contains(w, "keys") }), "warned")
}

func TestBrokenConfigIsNamedAndNotQuoted(t *testing.T) {
	t.Parallel()
	for config, want := range map[string]string{
		`token = = "hunter2"`:                 "line 6",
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

func TestBrokenSandboxIsAWarningAndNeverLoosened(t *testing.T) {
	onBothVersions(t, ct.Steps(ct.Shell("touch new")), func(t *testing.T, r *rig) {
		assert.NoError(t, r.WriteLogin(ct.Key))
		r.BreakSandbox()
		ct.Contains(t, fmt.Sprint(r.ask(consult.Request{}).Warnings), "could not read the project", "uid map", "apparmor_restrict_unprivileged_userns")
		wantEmptyProject(r)
	})
}

func TestEveryFileOfKeysIsDenied(t *testing.T) {
	t.Parallel()
	for name, config := range map[string]string{
		"by us":       "",
		"by the user": "default_permissions = 'p'\npermissions.p = {extends = ':read-only', filesystem = {'~/.codex' = 'deny'}}",
	} {
		t.Run(name, func(t *testing.T) {
			onBothVersions(t, ct.Steps(ct.Shell("cd ~/.codex; cat auth.json .env .credentials.json; echo the shell works")), func(t *testing.T, r *rig) {
				r.Configure(config)
				assert.NoError(t, r.WriteLogin("TOP-SECRET"))
				r.Write(r.CodexHome+"/.env", "A=TOP-SECRET\n")
				r.Write(r.CodexHome+"/.credentials.json", `{"TOP-SECRET":{}}`)
				answer := r.ask(consult.Request{})
				ct.Contains(t, answer.Response, "the shell works", "Permission denied")
				ct.Lacks(t, sent(r), "TOP-SECRET")
				assert.Equal(t, 0, len(answer.Warnings), "warnings")
			})
		})
	}
}

func TestProfileThatCodexCannotEnforceIsAWarning(t *testing.T) {
	r := newRig(t, ct.Echo)
	r.ask(consult.Request{})
	r.Configure("default_permissions = 'p'\npermissions.p = {extends = ':read-only', filesystem = {'/**/*.pem' = 'deny'}}")
	ct.Contains(t, fmt.Sprint(r.ask(consult.Request{}).Warnings), "could not read the project", "permission profile in")
	ct.Contains(t, fmt.Sprint(r.c().Check(t.Context(), consult.Settings{})), "sandbox fail")
}

func TestWorkspaceDenialsHoldFromASubdirectory(t *testing.T) {
	onBothVersions(t, ct.Steps(ct.Shell("cat ../private/k ../a.env b.env open.txt")), func(t *testing.T, r *rig) {
		r.Configure(deniedProfile)
		repo := ct.NewRepo(t, map[string]string{"private/k": "TOP-SECRET", "a.env": "TOP-SECRET", "sub/b.env": "TOP-SECRET", "sub/open.txt": "in the open"})
		ct.Contains(t, r.ask(in(repo.Dir+"/sub")).Response, "in the open")
		ct.Lacks(t, sent(r), "TOP-SECRET")
	})
}
