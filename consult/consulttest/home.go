package consulttest

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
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
		"PATH=" + os.Getenv("PATH"), "HOME=" + h.Dir, "CODEX_HOME=" + h.CodexHome, "TMPDIR=" + h.TempDir,
		"CODEX_API_KEY=" + Key,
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
features.enable_request_compression = false
%s
`, h.model.URL, extra), 0o600)
}

// WriteLogin stores key as `codex login --with-api-key` does.
func (h *Home) WriteLogin(key string) error {
	return os.WriteFile(filepath.Join(h.CodexHome, "auth.json"), []byte(`{"OPENAI_API_KEY":`+JSON(key)+`}`), 0o600)
}

// ChatGPTToken returns a made-up access token that ends at expiry.
func ChatGPTToken(expiry time.Time) string {
	claims := fmt.Appendf(nil,
		`{"exp":%d,"https://api.openai.com/auth":{"chatgpt_account_id":"a","chatgpt_plan_type":"plus"}}`, expiry.Unix())
	return "e30." + base64.RawURLEncoding.EncodeToString(claims) + ".made-up"
}

// UseChatGPTLogin replaces the account's API key with a ChatGPT login, as `codex login` stores it.
func (h *Home) UseChatGPTLogin(expiry time.Time) error {
	h.Env = slices.DeleteFunc(h.Env, func(entry string) bool { return strings.HasPrefix(entry, "CODEX_API_KEY=") })
	return os.WriteFile(filepath.Join(h.CodexHome, "auth.json"), fmt.Appendf(nil,
		`{"tokens":{"id_token":%[1]q,"access_token":%[1]q,"refresh_token":"first","account_id":"a"},"last_refresh":%q}`,
		ChatGPTToken(expiry), time.Now().UTC().Format(time.RFC3339)), 0o600)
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
