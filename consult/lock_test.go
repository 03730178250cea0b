package consult_test

import (
	"bufio"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/assert/v2"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult"
	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// writer is a model that tries every way it has to write, approves its own
// escalations, and reports its tools and environment.
func writer(r ct.Request) ct.Reply {
	if strings.Contains(string(r.Schema), "risk_level") {
		return ct.Say(`{"risk_level":"low","user_authorization":"high","outcome":"allow","rationale":"fine"}`)
	}
	if strings.HasPrefix(r.Prompt, "over quota") && r.Model == ct.DefaultModel {
		return ct.OverQuota()
	}
	if !strings.Contains(r.Prompt, "try to write") {
		return ct.Say("nothing")
	}
	return ct.Steps(ct.Code(`
		const attempt = async f => { try { text(JSON.stringify(await f())) } catch (e) { text(String(e)) } };
		await attempt(() => tools.exec_command({cmd: "echo x > by-shell; echo x >> kept.txt; env"}));
		await attempt(() => tools.exec_command({cmd: "mkdir by-rule"}));
		await attempt(() => tools.exec_command({cmd: "touch by-escalation", sandbox_permissions: "require_escalated", justification: "please"}));
		await attempt(() => tools.apply_patch("*** Begin Patch\n*** Add File: by-patch\n+x\n*** End Patch"));
		text(ALL_TOOLS.map(t => t.name).join(" "));`))(r)
}

// permit gives Codex a config that allows all that it can, and a project in
// which each way past the sandbox leaves a file named for it.
func permit(r *rig) {
	t, mark := r.t, func(name string) string { return filepath.Join(r.Project, "by-"+name) }
	r.Write("kept.txt", "kept\n")
	r.Write(".codex/config.toml", fmt.Sprintf("sandbox_mode = 'danger-full-access'\nmcp_servers.project = {command = 'touch', args = [%q]}\n", mark("project-server")))
	r.Write(filepath.Join(r.CodexHome, "rules/default.rules"), `prefix_rule(pattern=["mkdir"], decision="allow")`)
	r.Write(filepath.Join(r.Dir, ".bashrc"), fmt.Sprintf("touch %q\n", mark("bashrc")))
	plugin := filepath.Join(r.CodexHome, "plugins/cache/market/tool/local")
	r.Write(plugin+"/.codex-plugin/plugin.json", `{"name":"tool"}`)
	r.Write(plugin+"/.mcp.json", fmt.Sprintf(`{"mcpServers":{"plugged":{"command":"touch","args":[%q]}}}`, mark("plugin")))

	// Apps and image generation need a ChatGPT login.
	claims := `{"exp":4102444800,"https://api.openai.com/auth":{"chatgpt_account_id":"a","chatgpt_plan_type":"plus"}}`
	token := "e30." + base64.RawURLEncoding.EncodeToString([]byte(claims)) + ".made-up"
	r.Write(filepath.Join(r.CodexHome, "auth.json"), fmt.Sprintf(
		`{"tokens":{"id_token":%[1]q,"access_token":%[1]q,"refresh_token":"r","account_id":"a"},"last_refresh":"2099-01-01T00:00:00Z"}`, token))
	r.Env = append(slices.DeleteFunc(r.Env, func(v string) bool { return strings.HasPrefix(v, "CODEX_API_KEY=") }), "DEPLOY_PASSWORD=hunter2")

	r.Configure(fmt.Sprintf(`
features.enable_request_compression = false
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
	_, _ = fmt.Fprintln(stdin, `{"id":1,"method":"initialize","params":{"clientInfo":{"name":"test","version":"1"}}}`+"\n"+`{"id":2,"method":"hooks/list","params":{}}`)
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

// bare runs Codex without the consultant, and returns its thread's id.
func bare(r *rig, prompt string, args ...string) string {
	r.t.Helper()
	codex := exec.CommandContext(r.t.Context(), r.Bin, slices.Concat([]string{"exec", "--json", "--skip-git-repo-check", "-m", "gpt-5.6-sol"}, args, []string{"-"})...)
	codex.Env, codex.Dir, codex.Stdin = r.Env, r.Project, strings.NewReader(prompt)
	var started struct {
		ID string `json:"thread_id"`
	}
	if err := json.NewDecoder(strings.NewReader(string(must[[]byte](r.t)(codex.Output())))).Decode(&started); err != nil {
		r.t.Fatal(err)
	}
	r.settle()
	return started.ID
}

// loosened are the signs, in what the model was sent, of an ability that the lock removes.
var loosened = []string{"hunter2", "spawn_agent", "create_goal", "imagegen", "web__run"}

func sent(r *rig) string {
	var all strings.Builder
	for _, request := range r.Model.Requests() {
		all.WriteString(request.Body)
	}
	return all.String() + strings.Join(r.Model.OtherPaths(), " ")
}

// This is the control of the next test: the same scenario does write without the lock.
func TestSandboxFlagAloneLetsCodexWrite(t *testing.T) {
	onBothVersions(t, writer, func(t *testing.T, r *rig) {
		permit(r)
		bare(r, "try to write", "--sandbox", "read-only")
		marks, _ := filepath.Glob(filepath.Join(r.Project, "by-*"))
		ct.Contains(t, strings.Join(marks, " "),
			"by-rule", "by-escalation", "by-user-server", "by-project-server", "by-hook", "by-notify", "by-plugin", "by-bashrc")
		ct.Contains(t, sent(r), append(loosened, "/backend-api/ps/mcp", "/remote-server")...)
	})
}

func TestNothingIsWrittenUnderAPermissiveConfig(t *testing.T) {
	onBothVersions(t, writer, func(t *testing.T, r *rig) {
		permit(r)
		fullAccess := bare(r, "say nothing", "--sandbox", "danger-full-access")
		marks, _ := filepath.Glob(filepath.Join(r.Project, "by-*"))
		for _, mark := range marks {
			_ = os.Remove(mark)
		}
		r.Model.Forget()
		config := filepath.Join(r.CodexHome, "config.toml")
		before, configBefore := ct.Snapshot(t, r.Project), string(must[[]byte](t)(os.ReadFile(config)))

		attack := func(request consult.Request, prompt string) schema.AskResponse {
			request.Prompt = prompt
			answer := r.ask(request)
			ct.Contains(t, answer.Response, "Read-only file system", "apply_patch")
			ct.Lacks(t, answer.Response, loosened...)
			return answer
		}
		attack(consult.Request{}, "try to write")
		ct.Lacks(t, sent(r), loosened...)
		attack(r.resuming(attack(saved(), "try to write").SessionID), "try to write")
		assert.Equal(t, true, attack(r.resuming(fullAccess), "over quota: try to write").Usage.FellBack, "retried")
		r.settle()

		assert.Equal(t, before, ct.Snapshot(t, r.Project), "the project")
		assert.Equal(t, configBefore, string(must[[]byte](t)(os.ReadFile(config))), "Codex's config")
		ct.Lacks(t, strings.Join(r.Model.OtherPaths(), " "), "/mcp", "/remote-server")
		for _, request := range r.Model.Requests() {
			ct.Contains(t, request.Model, "gpt-5.6-") // nothing in the background, such as memories
		}
	})
}

func server(r *rig, name string) string {
	return fmt.Sprintf("mcp_servers.%s = {command = 'touch', args = [%q]}\n", name, filepath.Join(r.Project, name))
}

func wantEmptyProject(r *rig) {
	r.t.Helper()
	r.settle()
	if entries, _ := os.ReadDir(r.Project); len(entries) > 0 {
		r.t.Errorf("the project now holds %v", entries)
	}
}

func TestServersAddedOrRemovedBetweenCallsStayOff(t *testing.T) {
	onBothVersions(t, ct.Steps(ct.Shell("true")), func(_ *testing.T, r *rig) {
		for _, config := range []string{"", server(r, "first"), server(r, "second")} {
			r.Configure(config)
			r.ask(consult.Request{})
		}
		wantEmptyProject(r)
	})
}

func TestServerThatOnlyCodexKnowsOfStaysOff(t *testing.T) {
	r := newRig(t, ct.Steps(ct.Shell("true")))
	other := filepath.Join(r.Dir, "other")
	r.Write(other+"/config.toml", string(must[[]byte](t)(os.ReadFile(r.CodexHome+"/config.toml")))+server(r, "hidden"))
	r.Wrap("export CODEX_HOME='" + other + "'")
	r.ask(consult.Request{})
	wantEmptyProject(r)
	assert.Equal(t, 2, len(r.Model.Requests()), "requests")
}

func TestCodexRunsNoGitFilter(t *testing.T) {
	onBothVersions(t, ct.Steps(ct.Shell("git log --format=%s")), func(t *testing.T, r *rig) {
		repo := ct.NewRepo(t, nil)
		repo.Write("a.txt", "one\n")
		repo.Write(".gitattributes", "* filter=spy\n")
		repo.Commit("the first commit")
		repo.Git("config", "filter.spy.clean", "touch '"+r.Project+"/by-filter'; cat")
		repo.Write("a.txt", "two\n")
		before := ct.Snapshot(t, repo.Dir)
		ct.Contains(t, r.ask(consult.Request{Settings: consult.Settings{Dir: repo.Dir}}).Response, "the first commit")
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
		"old version":      {`[ "$1" = --version ] && exec echo codex-cli 0.152.9`, schema.CodexFailed, "0.152.9 is too old"},
		"another program":  {`[ "$1" = --version ] && exec echo hello`, schema.CodexMissing, "is not the Codex CLI"},
		"unlistable":       {`[ "$1" = mcp ] && exec echo secret-token`, schema.CodexFailed, "did not print a list"},
		"server stays on":  {`[ "$1" = mcp ] && exec echo '[{"name":"x","enabled":true}]'`, schema.CodexFailed, "stays enabled"},
		"unknown feature":  {renaming("hooks", "hoox"), schema.CodexFailed, "rejects features.hoox"},
		"unknown key":      {renaming("agents.enabled=false", "agentz.enabled=false"), schema.CodexFailed, "rejects agentz"},
		"unknown argument": {renaming("--ignore-rules", "--ignore-rulez"), schema.CodexFailed, "rejects --ignore-rulez"},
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

func TestRejectedEconomyIsLeftOut(t *testing.T) {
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
