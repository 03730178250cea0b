package consult_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/alecthomas/assert/v2"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult"
	ct "github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
)

// runsThePrompt is a model that runs the prompt's first line as a command, and answers with the output.
func runsThePrompt(r ct.Request) ct.Reply {
	command, _, _ := strings.Cut(r.Prompt, "\n")
	return ct.Steps(ct.Run(command))(r)
}

func TestACommandReadsWhatThePolicyAllows(t *testing.T) {
	onBothVersions(t, runsThePrompt, func(t *testing.T, r *rig) {
		r.options.Commands = true
		r.Env = append(r.Env, "DEPLOY=TOP-SECRET")
		r.Configure("default_permissions = 'p'\npermissions.p = {extends = ':read-only', " +
			"filesystem = {'/etc/passwd' = 'deny', ':workspace_roots' = {private = 'deny'}}}")
		main := ct.NewRepo(t, map[string]string{
			"sub/open": "in the open\n", "committed.env": "a template\n", "private/.env": "TOP-SECRET",
			".gitattributes": "*.sops filter=sops\n", "a.sops": "cipher",
		})
		repo := &ct.Repo{Dir: r.Dir + "/it's [a] worktree", T: t}
		main.Git("worktree", "add", "--detach", repo.Dir)
		for _, name := range []string{"a.sops", "app/[id]/.env", "odd */tls [1].key", "vendor/x/.git/config",
			"new\nline.pem"} {
			repo.Write(name, "TOP-SECRET")
		}
		assert.NoError(t, os.Symlink(r.Write(r.Dir+"/diary", "TOP-SECRET"), repo.Path("link")))
		lib := r.Write(r.Dir+"/lib/a", "in a library\n")

		request := in(repo.Path("sub"))
		request.IncludeDirs = []string{"~/lib"}
		request.Prompt = fmt.Sprintf("cat open ../committed.env %s ../link ../.git /etc/passwd; "+
			"grep -rs TOP.SECRET ..; "+
			"env | base64 -w0 | base64 -d; cat /proc/*/environ | rev; [[ -n bash ]] && exit 3", lib)
		answer := r.ask(request)
		assert.Zero(t, answer.Warnings)
		ct.Contains(t, answer.Response, "in the open", "a template", "in a library", "/etc/passwd: Permission denied",
			"[exit code 3]")
		ct.Lacks(t, answer.Response, "TOP-SECRET", "TERCES", "gitdir:", "API_KEY", "YEK_IPA")
	})
}

func TestACommandHasNoNetworkAndLeavesNothing(t *testing.T) {
	r := newRig(t, runsThePrompt)
	r.options.Commands = true
	address := strings.Replace(strings.TrimPrefix(r.Model.URL, "http://"), ":", "/", 1)
	answer := r.ask(consult.Request{Prompt: "setsid sleep 600 & (echo > /dev/tcp/" + address +
		") || echo no connection; seq 1000000"})
	ct.Contains(t, answer.Response, "no connection", "\n1000000\n[exit code 0]")
	r.settle()
	ct.Await(t, "the temporary files to go", func() bool { return len(r.Scratch()) == 0 })
}
