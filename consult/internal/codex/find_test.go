package codex

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/config"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

func TestNativeBinaryIsFoundFromABarePATH(t *testing.T) {
	if runtime.GOOS+"/"+runtime.GOARCH != "linux/amd64" {
		t.Skip("the layouts are those of linux/amd64")
	}
	const (
		launcher = "node_modules/@openai/codex/bin/codex.js"
		binary   = "node_modules/@openai/codex-linux-x64/vendor/x86_64-unknown-linux-musl/bin/codex"
		nested   = "node_modules/@openai/codex/" + binary
		nvm      = ".nvm/versions/node/"
		pnpm     = ".local/share/pnpm/"
	)
	// Each entry is a file, a link (->) or a script (=). The last is the one to find.
	for name, layout := range map[string][]string{
		"npm": {".npm-global/bin/codex->../lib/" + launcher, ".npm-global/lib/" + launcher,
			".npm-global/lib/" + nested},
		"bun": {".bun/bin/codex->../install/global/" + launcher, ".bun/install/global/" + launcher,
			".bun/install/global/" + binary},
		"brew": {"brew/Caskroom/codex/1/codex-x86", "brew/bin/codex->../Caskroom/codex/1/codex-x86"},
		"newest nvm": {
			nvm + "v9.0.0/bin/codex", nvm + "v24.0.0/bin/node",
			nvm + "v22.1.0/bin/codex->../lib/" + launcher, nvm + "v22.1.0/lib/" + launcher,
			nvm + "v22.1.0/lib/" + nested,
		},
		"pnpm": {
			pnpm + `codex=exec node "$basedir/global/5/` + launcher + `" "$@"`,
			pnpm + "global/5/node_modules/@openai/codex->../../.pnpm/c/node_modules/@openai/codex",
			pnpm + "global/5/.pnpm/c/" + launcher, pnpm + "global/5/.pnpm/c/" + binary,
		},
		"codex.cmd": {
			`npm/codex.cmd=endLocal & "%_prog%"  "%dp0%\node_modules\@openai\codex\bin\codex.js" %*`,
			"npm/" + launcher, "npm/" + nested,
		},
		"the desktop app":      {"Applications/ChatGPT.app/Contents/Resources/codex-cli/bin/codex"},
		"an older desktop app": {"Applications/ChatGPT.app/Contents/Resources/codex"},
		"a user's wrapper": {"lib/" + launcher, "lib/" + nested,
			`.local/bin/codex=KEY=1 exec "$HOME/lib/` + launcher + `"`},
	} {
		t.Run(name, func(t *testing.T) {
			home, want := t.TempDir(), ""
			for _, entry := range layout {
				want = install(t, home, entry)
			}
			onlySystemFolder(t, filepath.Join(home, "brew/bin"))
			client := Client{}
			if name == "codex.cmd" {
				client.bin = "~/npm/codex.cmd"
			}
			if path, err := client.Path(config.Env{"HOME=" + home, "PATH=/nowhere"}); err != nil || path != want {
				t.Errorf("found %s, %v; want %s", path, err, want)
			}
		})
	}
}

func TestCodexIsNeverTakenFromTheProjectOrRunThroughCmd(t *testing.T) {
	home := t.TempDir()
	install(t, home, "codex")
	install(t, home, "codex.cmd=@echo off")
	onlySystemFolder(t, home+"/none")
	t.Chdir(home)
	for _, bin := range []string{"", "~/codex.cmd", "~/missing"} {
		_, err := (&Client{bin: bin}).Path(config.Env{"HOME=" + home, "PATH=.:"})
		if schema.KindOf(err) != schema.CodexMissing {
			t.Fatalf("%q: got %v", bin, err)
		}
		consulttest.Contains(t, err.Error(), "npm install", string(schema.FieldBin))
	}
}

func onlySystemFolder(t *testing.T, folder string) {
	usual := systemFolders
	systemFolders = []string{folder}
	t.Cleanup(func() { systemFolders = usual })
}

func install(t *testing.T, home, entry string) (path string) {
	name, script, _ := strings.Cut(entry, "=")
	name, target, isLink := strings.Cut(name, "->")
	path = filepath.Join(home, name)
	err := os.MkdirAll(filepath.Dir(path), 0o755)
	if err == nil && isLink {
		err = os.Symlink(target, path)
	} else if err == nil {
		err = os.WriteFile(path, []byte(script), 0o755)
	}
	if err != nil {
		t.Fatal(err)
	}
	return path
}
