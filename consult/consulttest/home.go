package consulttest

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// Key is the made-up API key in a [Home]'s environment.
const Key = "sk-made-up-0123456789abcdef"

// Home is a user's account in which Codex talks only to a scripted model.
type Home struct {
	Dir, CodexHome, TempDir string
	// Env is a whole environment, which has nothing of this process's but PATH.
	Env   []string
	model *Model
}

// NewHome makes an account in dir.
func NewHome(dir string, model *Model) (*Home, error) {
	// Codex sets up its helpers only in a home outside the temporary directory.
	h := &Home{Dir: filepath.Join(dir, "home"), TempDir: filepath.Join(dir, "tmp"), model: model}
	h.CodexHome = filepath.Join(h.Dir, ".codex")
	h.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + h.Dir, "CODEX_HOME=" + h.CodexHome, "TMPDIR=" + h.TempDir, "CODEX_API_KEY=" + Key,
		"HTTPS_PROXY=" + model.URL, "HTTP_PROXY=" + model.URL, "NO_PROXY=127.0.0.1",
	}
	return h, errors.Join(os.MkdirAll(h.CodexHome, 0o755), os.MkdirAll(h.TempDir, 0o755), h.WriteConfig(""))
}

// WriteConfig writes Codex's config.toml: the lines that keep it on loopback, then extra.
func (h *Home) WriteConfig(extra string) error {
	return os.WriteFile(filepath.Join(h.CodexHome, "config.toml"), fmt.Appendf(nil, `openai_base_url = "%[1]s/v1"
chatgpt_base_url = "%[1]s/backend-api/"
check_for_update_on_startup = false
analytics.enabled = false
features.plugins = false
%s
`, h.model.URL, extra), 0o600)
}

// WriteLogin stores key as `codex login --with-api-key` does.
func (h *Home) WriteLogin(key string) error {
	return os.WriteFile(filepath.Join(h.CodexHome, "auth.json"), []byte(`{"OPENAI_API_KEY":`+JSON(key)+`}`), 0o600)
}

// Provider returns config for a custom provider at url that never retries, so
// that a failure is immediate. Its key is in PROVIDER_KEY.
func Provider(url string) string {
	return fmt.Sprintf(`model_provider = "custom"
[model_providers.custom]
name = "Custom"
base_url = "%s/v1"
env_key = "PROVIDER_KEY"
request_max_retries = 0
stream_max_retries = 0
`, url)
}

// Processes returns the command lines of the live processes in this account, by
// id. It finds none outside Linux.
func (h *Home) Processes() map[int]string {
	found := map[int]string{}
	dirs, _ := filepath.Glob("/proc/[0-9]*")
	for _, dir := range dirs {
		if env, _ := os.ReadFile(dir + "/environ"); bytes.Contains(env, []byte("HOME="+h.Dir+"\x00")) {
			command, _ := os.ReadFile(dir + "/cmdline")
			pid, _ := strconv.Atoi(filepath.Base(dir))
			found[pid] = strings.ReplaceAll(string(command), "\x00", " ")
		}
	}
	return found
}

// Scratch returns the consultant's temporary files in this account.
func (h *Home) Scratch() []string {
	found, _ := filepath.Glob(filepath.Join(h.TempDir, "ask-codex-*"))
	return found
}
