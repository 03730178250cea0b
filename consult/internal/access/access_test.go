package access

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/alecthomas/assert/v2"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/paths"
)

func TestCheck(t *testing.T) {
	base := paths.Resolve(t.TempDir())
	at := func(name string) string { return filepath.Join(base, name) }
	assert.NoError(t, os.MkdirAll(at("project/sub"), 0o755))
	assert.NoError(t, os.WriteFile(at("project/.git"), []byte("gitdir: ./.bare\n"), 0o644))
	assert.NoError(t, os.Symlink(at("project"), at("link")))
	policy := New(Spec{
		Dir: at("link/sub"), Roots: []string{at("link"), at("home")}, CodexHome: at("home/.codex"),
		Profiles: []Profile{
			{Rules: []Rule{{Path: at("project/private")}, {Path: at("project/private/open"), Readable: true}}},
			{Rules: []Rule{{Path: at("project"), Pattern: "**/*.vault"},
				{Path: at("project/private"), Readable: true}}},
		},
	})
	for path, want := range map[string]error{
		"a.go": nil, "../b.go": nil, at("link/b.go"): nil, at("home/notes"): nil, "../private/open/x": nil,
		"../.github/x": nil, at("home/.codex/worktrees/1/x"): nil,
		"../../x": ErrOutside, at("project2/x"): ErrOutside, "/etc/passwd": ErrOutside,
		"../.git": ErrGitDir, "../.GIT/config": ErrGitDir, "vendor/.git/config": ErrGitDir,
		"../.bare/config":           ErrGitDir,
		at("home/.codex/auth.json"): ErrCodexHome, at("home/.codex/worktrees/../config.toml"): ErrCodexHome,
		"../private/x": ErrDenied, at("link/private/x"): ErrDenied, "deep/x.vault/y": ErrDenied,
	} {
		assert.Equal(t, want, policy.Check(policy.Abs(path)), path)
	}
	assert.Equal(t, "../b.go", policy.Name(at("project/b.go")))
	assert.Equal(t, filepath.ToSlash(at("home/notes")), policy.Name(at("home/notes")))
	assert.Equal(t, ErrOutside, New(Spec{Dir: base}).Check(at("x")))
}

func TestLooksSecret(t *testing.T) {
	for want, names := range map[bool]string{
		true: ".env|app/.env.local|prod.env|id_ed25519|id_rsa_work|tls.KEY|.aws/credentials|.npmrc|secrets.yaml|" +
			"terraform.tfstate.backup|.kube/config|.ssh/deploy|.env~|.env.swp|#.env#|.#.env|.env copy|.env (1)|" +
			"id_rsa.bak|id_rsa.old~|.id_rsa.swp|tls.key.orig|tls.key.1|secrets - Copy.yaml|secrets copy 2.yaml|" +
			"Copy of secrets.yaml|secrets.old.yaml|credentials (1).json|.npmrc.20260101|.netrc_backup|a\nb.pem",
		false: ".env.example|id_rsa.pub|env.go|secrets.go|credentials.py|keys.json|main.go~|old|.|auth.js|key|.keys",
	} {
		for name := range strings.SplitSeq(names, "|") {
			assert.Equal(t, want, LooksSecret(name), name)
		}
	}
}

func TestMask(t *testing.T) {
	policy := New(Spec{Keys: Keys{"sk-made-up-0123456789abcdef", "ollama"}})
	expand := strings.NewReplacer("BEGIN", "-----BEGIN RSA PRIVATE"+" KEY-----", "END", "-----END RSA PRIVATE KEY-----",
		"GONE", Redacted).Replace
	for text, want := range map[string]string{
		"key = 'sk-made-up-0123456789abcdef' # ollama\n": "key = 'GONE' # ollama\n",
		"BEGIN\r\nMIIE+/ab\r\nAb==\r\nEND\r\nrest\r\n":   "BEGIN\r\nGONE\r\nGONE\r\nEND\r\nrest\r\n",
		"BEGIN\nProc-Type: 4,X\n\nMIIE\nEND\n":           "BEGIN\nProc-Type: 4,X\n\nGONE\nEND\n",
		"# BEGIN AAAA\nimport os\nevil\n":                "# BEGIN GONE\nimport os\nevil\n",
		"# BEGIN\n# AAAA\nevil()\n":                      "# BEGIN\n# GONE\nevil()\n",
		`{"k":"BEGIN\nMIIE\nAb==\nEND\n","n":1}`:         `{"k":"BEGIN\nGONE\nEND\n","n":1}`,
		"k = \"BEGIN\\n\" +\n\t\"MIIE\\n\" +\n\t\"END\"": "k = \"BEGIN\\n\" +\n\t\"GONE\\n\" +\n\t\"END\"",
		"if s == \"BEGIN\" {\n\treturn\n}\n":             "if s == \"BEGIN\" {\n\treturn\n}\n",
	} {
		assert.Equal(t, expand(want), policy.Mask(expand(text)))
	}
}
