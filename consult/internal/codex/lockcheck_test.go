package codex

import (
	"testing"

	"github.com/pelletier/go-toml/v2"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/config"
)

func TestManagedConfigMayNotOutrankTheLock(t *testing.T) {
	for text, allowed := range map[string]bool{
		"model = 'm'\nsandbox_mode = 'workspace-write'\napproval_policy = 'never'\nnotify = []\nfeatures.hooks = false": true,
		"default_permissions = 'theirs'": false,
		"approval_policy = 'on-request'": false,
		"notify = ['program']":           false,
		"[features]\nhooks = true":       false,
	} {
		var managed config.Managed
		if err := toml.Unmarshal([]byte(text), &managed.Settings); err != nil {
			t.Fatal(err)
		}
		if err := checkManaged(managed); (err == nil) != allowed {
			t.Errorf("%q: got %v", text, err)
		}
	}
}
