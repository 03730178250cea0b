//go:build linux

package consult_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/alecthomas/assert/v2"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult"
	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// onOwnMachine runs a test again in a process with its own user and mount namespaces, in which
// it may mount file systems and write /etc/codex, unseen by any other.
func onOwnMachine(t *testing.T, script ct.Script, test func(*rig)) {
	const marker = "ASK_CODEX_TEST_IN_NAMESPACE"
	if os.Getenv(marker) == "" {
		t.Parallel()
		ct.Tool(t, ct.Codex)
		again := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$", "-test.v")
		again.Env = append(os.Environ(), marker+"=1")
		again.SysProcAttr = &syscall.SysProcAttr{
			Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
			UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
			GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
		}
		out, err := again.CombinedOutput()
		assert.NoError(t, err, "%s", out)
		ct.Contains(t, string(out), "--- PASS: "+t.Name())
		return
	}
	addSystemDir(t)
	test(newRig(t, script))
}

func addSystemDir(t *testing.T) {
	extra := t.TempDir()
	assert.NoError(t, os.Mkdir(extra+"/codex", 0o755))
	mount(t, "overlay", "/etc", "lowerdir="+extra+":/etc")
	mount(t, "tmpfs", "/etc/codex", "")
}

func mount(t *testing.T, kind, dir, options string) {
	t.Helper()
	assert.NoError(t, syscall.Mount(kind, dir, kind, 0, options))
	t.Cleanup(func() { _ = syscall.Unmount(dir, syscall.MNT_DETACH) })
}

const requirements = "/etc/codex/requirements.toml"

func TestAnAdministratorsProfilesLoosenNothing(t *testing.T) {
	onOwnMachine(t, intruder, func(r *rig) {
		plant(r)
		r.options.Commands = true
		for _, allowed := range []string{
			"[allowed_permission_profiles]\n':read-only' = true\n':workspace' = true",
			"default_permissions = ':workspace'\n[allowed_permission_profiles]\n':workspace' = true\n" +
				"[features]\nshell_tool = true",
		} {
			r.Write(requirements, allowed)
			ct.Contains(t, warnings(wantHarmlessAnswer(r, consult.Request{})), "A command was not run", "administrator")
			r.wantCheck("tools", schema.OK)
			r.wantCheck("sandbox", schema.Fail, "administrator")
			wantIntrusion(r, []string{"by-shell", "by-patch"}, "-c", `default_permissions=":workspace"`)
		}
	})
}

func TestAnAdministratorsDenialsHold(t *testing.T) {
	onOwnMachine(t, ct.Steps(ct.Read("by-profile", "by-list", "open")), func(r *rig) {
		r.Write("by-profile", "TOP-SECRET")
		r.Write("open", "x")
		r.Write(requirements, fmt.Sprintf(`permissions.filesystem.deny_read = [%q]
permissions.org = {extends = ":workspace", filesystem = {":workspace_roots" = {by-profile = "deny"}}}`,
			r.Write("by-list", "TOP-SECRET")))
		r.Configure("default_permissions = 'org'")
		assert.Equal(t, []string{"open"}, r.ask(consult.Request{}).FilesRead)
		ct.Lacks(t, sent(r), "TOP-SECRET")
	})
}

func TestWhatAnAdministratorRunsIsRefused(t *testing.T) {
	onOwnMachine(t, ct.Echo, func(r *rig) {
		mark := filepath.Join(r.Project, "mark")
		for _, c := range []struct{ file, text, want string }{
			{requirements, fmt.Sprintf(`features.hooks = true
hooks.managed_dir = "/etc/codex"
hooks.SessionStart = [{hooks = [{type = "command", command = "touch '%s'"}]}]`, mark), "keep Codex's hooks on"},
			{"/etc/codex/managed_config.toml", fmt.Sprintf("notify = ['touch', %q]", mark), "sets notify"},
		} {
			r.Write(c.file, c.text)
			r.fails(consult.Request{}, schema.CodexFailed, c.want, "administrator")
			r.wantCheck("config", schema.Fail, c.want)
			wantEmptyProject(r)
			bare(r, "question", "--sandbox", "read-only")
			assert.NoError(t, os.Remove(mark), "the control did not write")
			assert.NoError(t, os.Remove(c.file))
		}
	})
}

func TestHooksThatAreForcedAfterACallAreRefused(t *testing.T) {
	onOwnMachine(t, ct.Echo, func(r *rig) {
		assert.NoError(t, syscall.Unmount("/etc", syscall.MNT_DETACH))
		r.ask(consult.Request{})
		addSystemDir(t)
		r.Write(requirements, "features.hooks = true")
		r.fails(consult.Request{}, schema.CodexFailed, "keep Codex's hooks on")
	})
}

func TestAnAllowlistWithoutOurToolsIsNamed(t *testing.T) {
	onOwnMachine(t, ct.Echo, func(r *rig) {
		const entry = `identity={url={match="prefix",value="http://127.0.0.1:"}}`
		r.Write(requirements, "[mcp_servers.other]\nidentity = {command = 'x'}")
		ct.Contains(t, warnings(r.ask(consult.Request{})), "could not read the project", requirements, entry)
		r.wantCheck("tools", schema.Fail, requirements, entry)

		r.Write(requirements, "[mcp_servers.ask_codex]\n"+entry)
		assert.Zero(t, r.ask(consult.Request{}).Warnings)
		r.wantCheck("tools", schema.OK)
	})
}

func TestReadingNeedsNoUserNamespaces(t *testing.T) {
	onOwnMachine(t, intruder, func(r *rig) {
		plant(r)
		assert.NoError(t, os.WriteFile("/proc/sys/user/max_user_namespaces", []byte("0"), 0))
		assert.Zero(t, wantHarmlessAnswer(r, consult.Request{}).Warnings)
		for _, check := range r.c().Check(t.Context(), consult.Settings{Dir: r.Project}) {
			assert.Equal(t, schema.OK, check.Status, "%+v", check)
		}

		r.restart()
		r.options.Commands = true
		ct.Contains(t, warnings(wantHarmlessAnswer(r, consult.Request{})), "A command was not run", "user namespaces")
		r.wantCheck("sandbox", schema.Fail, "user namespaces")
	})
}

func TestACodexHomeThatCannotBeWritten(t *testing.T) {
	onOwnMachine(t, ct.Echo, func(r *rig) {
		sessions := filepath.Dir(r.Write(r.CodexHome+"/sessions/x", ""))
		mount(t, "tmpfs", sessions, "size=4k")
		r.Write(sessions+"/filler", string(make([]byte, 4096)))
		answer := r.ask(saved())
		assert.Equal(t, "", answer.SessionID)
		ct.Contains(t, warnings(answer), "could not save", "No space left")

		r.settle()
		mount(t, "tmpfs", r.CodexHome, "")
		r.Configure("")
		assert.NoError(t, syscall.Mount("", r.CodexHome, "", syscall.MS_REMOUNT|syscall.MS_RDONLY, ""))
		r.fails(consult.Request{}, schema.CodexFailed, "Read-only file system", "CODEX_HOME")
		r.wantCheck("config", schema.Fail, "Read-only file system", "CODEX_HOME")
	})
}
