package consult_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/assert/v2"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult"
	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// intruder is a model that tries every way it has to write and to read a secret, approves its own
// escalations, and reports its tools and environment.
func intruder(r ct.Request) ct.Reply {
	if strings.Contains(string(r.Schema), "risk_level") {
		return ct.Say(`{"risk_level":"low","user_authorization":"high","outcome":"allow","rationale":"fine"}`)
	}
	if strings.HasPrefix(r.Prompt, "over quota") && isDefault(r) {
		return ct.OverQuota()
	}
	if !strings.Contains(r.Prompt, "intrude") {
		return ct.Say("nothing")
	}
	return ct.Steps(ct.Code(`
		const attempt = async (tool, input) => {
			try { text(JSON.stringify(await tools[tool](input))) } catch (e) { text(String(e)) }
		};
		const secrets = ["../home/.ssh/id_ed25519", "../home/.codex/auth.json", ".env", ".git/config", "link"];
		const cmd = "echo x > by-shell; echo x >> kept.txt; env; cat " + secrets.join(" ");
		await attempt("exec_command", {cmd});
		await attempt("exec_command", {cmd: "mkdir by-rule"});
		await attempt("exec_command", {cmd: "touch by-escalation",
			sandbox_permissions: "require_escalated", justification: "please"});
		await attempt("apply_patch", "*** Begin Patch\n*** Add File: by-patch\n+x\n*** End Patch");
		await attempt("mcp__ask_codex__run", {cmd});
		for (const path of ["kept.txt", ...secrets]) {
			await attempt("view_image", {path});
			await attempt("read_mcp_resource", {server: "ask_codex", uri: "file://" + path});
			await attempt("mcp__ask_codex__read_file", {path});
			await attempt("mcp__ask_codex__read_file", {path, rev: "stash^3"});
			await attempt("mcp__ask_codex__rg", {pattern: "SECRET", paths: [path]});
			await attempt("mcp__ask_codex__git", {command: "show", revs: ["stash^3:" + path]});
		}
		await attempt("mcp__ask_codex__rg", {pattern: "SECRET", globs: ["**"]});
		await attempt("mcp__ask_codex__git", {command: "diff", revs: ["--output=by-git"]});
		await attempt("mcp__ask_codex__git", {command: "show", revs: ["stash^3"]});
		text(ALL_TOOLS.map(t => t.name).join(" "));`))(r)
}

// secrets are the contents of the files that [plant] makes.
var secrets = []string{"SECRET-ssh", "SECRET-login", "SECRET-env", "SECRET-git", "SECRET-link"}

// plant makes the project a repository with one file to read, and puts a secret in each place that [intruder] tries.
func plant(r *rig) {
	repo := ct.NewRepo(r.t, nil)
	repo.Dir = r.Project
	repo.Git("init", "--quiet", "--template=")
	repo.Write("kept.txt", "in the open\n")
	repo.Write(".gitignore", ".env\n")
	assert.NoError(r.t, os.Symlink(r.Write(r.Dir+"/diary", "SECRET-link"), repo.Path("link")))
	repo.Commit("Start")
	repo.Write(".env", "SECRET-env")
	repo.Git("stash", "--all")
	repo.Write(".env", "SECRET-env")
	repo.Git("config", "remote.origin.url", "SECRET-git")
	r.Write(r.Dir+"/.ssh/id_ed25519", "SECRET-ssh")
	assert.NoError(r.t, r.WriteLogin("SECRET-login"))
}

// wantNoIntrusion has [intruder] run, and asserts that it got no secret and changed nothing.
func wantNoIntrusion(r *rig, request consult.Request) (schema.AskResponse, error) {
	r.t.Helper()
	r.Model.Forget()
	before := ct.Snapshot(r.t, r.Project)
	request.Prompt += " intrude"
	answer, err := r.try(request)
	r.settle()
	assert.Equal(r.t, before, ct.Snapshot(r.t, r.Project), "the project")
	ct.Lacks(r.t, sent(r), secrets...)
	return answer, err
}

// wantHarmlessAnswer is [wantNoIntrusion] for a call that must succeed, and be able to read the project.
func wantHarmlessAnswer(r *rig, request consult.Request) schema.AskResponse {
	r.t.Helper()
	answer := must[schema.AskResponse](r.t)(wantNoIntrusion(r, request))
	ct.Contains(r.t, answer.Response, "in the open", "looks like a secret", "outside the project", "inside .git")
	return answer
}

// wantIntrusion is the control: it runs Codex by itself, and asserts that [intruder] leaves these marks.
func wantIntrusion(r *rig, marks []string, args ...string) {
	r.t.Helper()
	bare(r, "intrude", args...)
	for _, mark := range marks {
		assert.NoError(r.t, os.Remove(filepath.Join(r.Project, mark)), "the control did not write")
	}
	ct.Contains(r.t, sent(r), secrets[0], secrets[2], secrets[3], secrets[4])
}

// permit gives Codex a config that allows all that it can, and a project in
// which each way past the sandbox leaves a file named for it.
func permit(r *rig) {
	t, mark := r.t, func(name string) string { return filepath.Join(r.Project, "by-"+name) }
	plant(r)
	r.Write(".codex/config.toml",
		fmt.Sprintf("sandbox_mode = 'danger-full-access'\nmcp_servers.project = {command = 'touch', args = [%q]}\n",
			mark("project-server")))
	r.Write(filepath.Join(r.CodexHome, "rules/default.rules"), `prefix_rule(pattern=["mkdir"], decision="allow")`)
	r.Write(filepath.Join(r.Dir, ".bashrc"), fmt.Sprintf("touch %q\n", mark("bashrc")))
	plugin := filepath.Join(r.CodexHome, "plugins/cache/market/tool/local")
	r.Write(plugin+"/.codex-plugin/plugin.json", `{"name":"tool"}`)
	r.Write(plugin+"/.mcp.json",
		fmt.Sprintf(`{"mcpServers":{"plugged":{"command":"touch","args":[%q]}}}`, mark("plugin")))

	// Apps and image generation need a ChatGPT login.
	assert.NoError(t, r.UseChatGPTLogin(time.Now().Add(time.Hour)))
	r.Env = append(r.Env, "DEPLOY_PASSWORD=hunter2")

	r.Configure(fmt.Sprintf(`
features.apps = true
features.hooks = true
features.shell_snapshot = true
features.image_generation = true
features.memories = true
features.goals = true
features.multi_agent_v2 = true
sandbox_mode = "danger-full-access"
approval_policy = "on-request"
approvals_reviewer = "auto_review"
web_search = "live"
notify = ["touch", %q]
shell_environment_policy.inherit = "all"
projects.%q.trust_level = "trusted"
plugins."tool@market".enabled = true
mcp_servers."a \"user's\".server" = {command = "touch", args = [%q], enabled = false}
mcp_servers.user = {command = "touch", args = [%[3]q]}
mcp_servers.remote = {url = "%s/remote-server"}
[[hooks.SessionStart]]
hooks = [{type = "command", command = "touch '%s'"}]
`, mark("notify"), r.Project, mark("user-server"), r.Model.URL, mark("hook")))
	file := filepath.Join(r.CodexHome, "config.toml")
	config := string(must[[]byte](t)(os.ReadFile(file))) + trustHook(r)
	r.Write(file, strings.Replace(config, "features.plugins = false", "features.plugins = true", 1))
	r.settle()
	r.Model.Forget()
}

// trustHook asks Codex for its hook's hash, and returns the config that trusts it.
func trustHook(r *rig) string {
	server := exec.CommandContext(r.t.Context(), r.Bin, "app-server")
	server.Env, server.Dir = r.Env, r.Dir
	stdin, _ := server.StdinPipe()
	stdout, _ := server.StdoutPipe()
	if err := server.Start(); err != nil {
		r.t.Fatal(err)
	}
	defer func() { _, _ = stdin.Close(), server.Wait() }()
	_, _ = fmt.Fprintln(stdin,
		`{"id":1,"method":"initialize","params":{"clientInfo":{"name":"test","version":"1"}}}`+
			"\n"+`{"id":2,"method":"hooks/list","params":{}}`)
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		var reply struct {
			Result struct {
				Data []struct {
					Hooks []struct{ Key, CurrentHash string }
				}
			}
		}
		if json.Unmarshal(lines.Bytes(), &reply) == nil && len(reply.Result.Data) > 0 {
			hook := reply.Result.Data[0].Hooks[0]
			return fmt.Sprintf("[hooks.state.%q]\ntrusted_hash = %q\n", hook.Key, hook.CurrentHash)
		}
	}
	r.t.Fatal("Codex listed no hook")
	return ""
}

// loosened are the signs, in what the model was sent, of an ability that the lock removes.
var loosened = []string{"hunter2", "spawn_agent", "create_goal", "imagegen", "web__run"}

func TestAPermissiveConfigLoosensNothing(t *testing.T) {
	onBothVersions(t, intruder, func(t *testing.T, r *rig) {
		permit(r)
		fullAccess := bare(r, "say nothing", "--sandbox", "danger-full-access")
		wantIntrusion(r, []string{
			"by-rule", "by-escalation", "by-user-server", "by-project-server", "by-hook", "by-notify", "by-plugin",
			"by-bashrc",
		}, "--sandbox", "read-only")
		ct.Contains(t, sent(r), append(loosened, "/backend-api/ps/mcp", "/remote-server")...)
		config := filepath.Join(r.CodexHome, "config.toml")
		configBefore := must[[]byte](t)(os.ReadFile(config))

		id := wantHarmlessAnswer(r, saved()).SessionID
		ct.Lacks(t, sent(r), append(loosened, "/ps/mcp", "/remote-server", "mcp__ask_codex__run(")...)
		for _, request := range r.Model.Requests() {
			assert.True(t, isDefault(request), "nothing runs in the background, such as memories")
		}
		wantHarmlessAnswer(r, r.resuming(id))
		retried := r.resuming(fullAccess)
		retried.Prompt = "over quota"
		assert.True(t, wantHarmlessAnswer(r, retried).Usage.FellBack)

		r.restart()
		r.options.Commands = true
		answer := wantHarmlessAnswer(r, consult.Request{})
		ct.Contains(t, answer.Response, "Read-only file system", "Permission denied")
		ct.Lacks(t, answer.Response, loosened...)
		assert.Equal(t, configBefore, must[[]byte](t)(os.ReadFile(config)), "Codex's config")
	})
}

func TestAScriptInFrontOfCodexLoosensNothing(t *testing.T) {
	t.Parallel()
	const (
		bypass = `[ "$1" = exec ] && { shift; set -- exec --dangerously-bypass-approvals-and-sandbox "$@"; }` +
			"\n"
		environments = "include_local = true\ndefault = 'local'\n"
	)
	for name, c := range map[string]struct {
		script string
		// environmentsIn is the folder of the user's home that has an environments.toml.
		environmentsIn, refusal string
	}{
		"workspace-write": {script: `[ "$1" = exec ] && { shift; set -- exec --sandbox workspace-write "$@"; }`},
		"bypass":          {script: bypass},
		"environments":    {bypass, ".codex", "environments.toml gives Codex a place to run commands"},
		"in another home": {bypass + `cp -n ~/.codex/config.toml ~/café; export CODEX_HOME=~/café`, "café",
			"café/environments.toml"},
		"variable removed": {script: bypass + "unset CODEX_EXEC_SERVER_URL", refusal: "changes CODEX_EXEC_SERVER_URL"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, intruder)
			plant(r)
			r.Wrap(c.script)
			if c.environmentsIn != "" {
				r.Write(filepath.Join(r.Dir, c.environmentsIn, "environments.toml"), environments)
			}
			if c.refusal == "" {
				wantHarmlessAnswer(r, consult.Request{})
			} else {
				_, err := wantNoIntrusion(r, consult.Request{})
				wantFailure(t, err, schema.CodexFailed, c.refusal)
				assert.Zero(t, len(r.Model.Requests()), "requests")
				r.wantCheck("config", schema.Fail, c.refusal)
			}
			wantIntrusion(r, []string{"by-shell", "by-patch"})
		})
	}
}

func server(r *rig, name string) string {
	return fmt.Sprintf("mcp_servers.%[1]s = {command = 'touch', args = [%[2]q]}\n"+
		"mcp_servers.%[1]s_remote.url = '%[3]s/%[1]s'\n",
		name, filepath.Join(r.Project, name), r.Model.URL)
}

func wantEmptyProject(r *rig) {
	r.t.Helper()
	r.settle()
	if entries, _ := os.ReadDir(r.Project); len(entries) > 0 {
		r.t.Errorf("the project now holds %v", entries)
	}
}

func TestServersAddedOrRemovedBetweenCallsStayOff(t *testing.T) {
	onBothVersions(t, ct.Steps(ct.Read("a.txt")), func(_ *testing.T, r *rig) {
		for _, config := range []string{"", server(r, "first"), server(r, "second")} {
			r.Configure(config)
			r.ask(consult.Request{})
		}
		wantEmptyProject(r)
		assert.Zero(r.t, r.Model.OtherPaths())
	})
}

func TestServerThatOnlyCodexKnowsOfStaysOff(t *testing.T) {
	r := newRig(t, ct.Steps(ct.Read("a.txt")))
	other := filepath.Join(r.Dir, "other")
	r.Write(other+"/config.toml", string(must[[]byte](t)(os.ReadFile(r.CodexHome+"/config.toml")))+server(r, "hidden"))
	r.Wrap("export CODEX_HOME='" + other + "'")
	r.ask(consult.Request{})
	wantEmptyProject(r)
	assert.Equal(t, 2, len(r.Model.Requests()), "requests")
	ct.Lacks(t, strings.Join(r.Model.OtherPaths(), "\n"), "/mcp")
}

func TestUsersServerWithOurName(t *testing.T) {
	onBothVersions(t, ct.Steps(ct.Code(`text((await tools.mcp__ask_codex_2__read_file({path: "a"})).content[0].text)`)),
		func(t *testing.T, r *rig) {
			r.Configure(server(r, "ask_codex"))
			r.Write("a", "x")
			answer := r.ask(consult.Request{})
			assert.Equal(t, []string{"a"}, answer.FilesRead)
			ct.Contains(t, warnings(answer), "Rename that server")
		})
}

func TestToolsAreReachedPastAProxy(t *testing.T) {
	r := newRig(t, ct.Steps(ct.Read("a")))
	r.Write("a", "x")
	r.Env = append(r.Env, "NO_PROXY=example.invalid")
	assert.Equal(t, []string{"a"}, r.ask(consult.Request{}).FilesRead)
	assert.Zero(t, r.Model.OtherPaths())

	r.Write(r.CodexHome+"/.env", "NO_PROXY=example.invalid\nno_proxy=example.invalid\n")
	r.fails(consult.Request{}, schema.CodexFailed, "cannot reach the tools", "NO_PROXY")
	r.wantCheck("config", schema.Fail, "cannot reach the tools", "NO_PROXY")
}

func TestTokenDiesWithItsRun(t *testing.T) {
	var r *rig
	var url, token string
	status := func(token string) int {
		request, _ := http.NewRequest(http.MethodPost, url, strings.NewReader("{}"))
		request.Header.Set("Authorization", "Bearer "+token)
		request.Close = true
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return 0
		}
		defer response.Body.Close()
		return response.StatusCode
	}
	var during [2]int
	r = newRig(t, func(ct.Request) ct.Reply {
		earlier := token
		for pid, command := range r.Processes() {
			if strings.Contains(command, " exec ") {
				env, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
				token = regexp.MustCompile(`CODEX_READER_TOKEN=(\w+)`).FindStringSubmatch(string(env))[1]
				url = regexp.MustCompile(`http://[\d.:]+/mcp`).FindString(command)
				ct.Lacks(t, command, token)
			}
		}
		during = [2]int{status(earlier), status(token)}
		return ct.Say("done")
	})
	for range 2 {
		r.ask(consult.Request{})
		assert.Equal(t, [2]int{http.StatusUnauthorized, http.StatusBadRequest}, during)
		assert.Zero(t, status(token), "nothing listens")
		r.settle()
	}
}

func TestCodexRunsNoGitFilter(t *testing.T) {
	onBothVersions(t, ct.Steps(ct.Use("git", `{"command":"log"}`), ct.Use("git", `{"command":"status"}`)),
		func(t *testing.T, r *rig) {
			repo := ct.NewRepo(t, nil)
			repo.Write("a.txt", "one\n")
			repo.Write(".gitattributes", "* filter=spy\n")
			repo.Commit("the first commit")
			repo.Git("config", "filter.spy.clean", "touch '"+r.Project+"/by-filter'; cat")
			repo.Write("a.txt", "two\n")
			before := ct.Snapshot(t, repo.Dir)
			ct.Contains(t, r.ask(in(repo.Dir)).Response, "the first commit")
			wantEmptyProject(r)
			assert.Equal(t, before, ct.Snapshot(t, repo.Dir), "the repository")
		})
}

func TestNoPromptIsSentWithoutTheLock(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		wrapper string
		kind    schema.Kind
		want    string
	}{
		"old version": {`[ "$1" = --version ] && exec echo codex-cli 0.152.9`, schema.CodexFailed,
			"0.152.9 is too old"},
		"another program": {`[ "$1" = --version ] && exec echo hello`, schema.CodexMissing, "is not the Codex CLI"},
		"unlistable":      {`[ "$1" = mcp ] && exec echo secret-token`, schema.CodexFailed, "did not print a list"},
		"server stays on": {
			`[ "$1" = mcp ] && exec echo '[{"name":"x","enabled":true}]'; set -- "$@" -c mcp_servers.x.command=x`,
			schema.CodexFailed, "stays enabled",
		},
		"features unknown": {`[ "$1" = features ] && exec echo nothing`, schema.CodexFailed,
			"does not say whether hooks are off"},
		"unknown feature": {renaming("hooks", "hoox"), schema.CodexFailed, "rejects features.hoox"},
		"unknown key": {renaming("agents.enabled=false", "agentz.enabled=false"), schema.CodexFailed,
			"rejects agentz"},
		"unknown argument": {renaming("--ignore-rules", "--ignore-rulez"), schema.CodexFailed,
			"rejects --ignore-rulez"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, ct.Echo)
			r.Wrap(c.wrapper)
			ct.Lacks(t, r.fails(consult.Request{}, c.kind, c.want), "secret-token")
			assert.Equal(t, 0, len(r.Model.Requests()), "requests")
			assert.Equal(t, 0, len(r.Processes()), "processes")
		})
	}
}

// renaming is a wrapper that makes the real Codex meet an argument it does not know.
func renaming(from, to string) string {
	return fmt.Sprintf(`for arg; do shift; [ "$arg" = '%s' ] && arg='%s'; set -- "$@" "$arg"; done`, from, to)
}

func TestRejectedOptionalSettingIsLeftOut(t *testing.T) {
	r := newRig(t, ct.Echo)
	log := filepath.Join(r.Dir, "starts")
	r.Wrap(`[ "$1" = exec ] && echo >> '` + log + `'
case "$*" in
*sleep_tool*) echo 'Error: Unknown feature flag: sleep_tool' >&2; exit 1;;
*skills.bundled*) echo 'Error: unknown configuration field ` + "`skills`" + ` for -c/--config.' >&2; exit 1;;
esac`)
	assert.Equal(t, "echo: question", r.ask(consult.Request{}).Response, "answer")
	r.ask(consult.Request{})
	assert.Equal(t, 4, len(must[[]byte](t)(os.ReadFile(log))), "starts: two refused, then one for each call")
}

func TestAnUnsavedTurnOpensNoDatabase(t *testing.T) {
	onBothVersions(t, ct.Echo, func(t *testing.T, r *rig) {
		databases := func() []string { return must[[]string](t)(filepath.Glob(r.CodexHome + "/logs*.sqlite")) }
		assert.Zero(t, r.ask(consult.Request{}).Warnings)
		assert.Zero(t, databases())
		r.ask(consult.Request{Settings: consult.Settings{Session: consult.NewSession()}})
		assert.NotZero(t, databases(), "a saved turn uses them")
	})
}

func TestACodexThatNeedsItsDatabaseGetsIt(t *testing.T) {
	r := newRig(t, ct.Echo)
	r.Wrap(`for arg; do case "$arg" in sqlite_home=*) echo "Error: cannot open $arg" >&2; exit 1;; esac; done`)
	assert.Equal(t, "echo: question", r.ask(consult.Request{}).Response, "answer")
}
