package codex

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/config"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/proc"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// notInstalled returns a failure that says how to get Codex.
func notInstalled(format string, args ...any) error {
	return schema.Failf(schema.CodexMissing, format, args...).
		WithFix("Install it with `npm install -g @openai/codex`, or set %s to its path", schema.FieldBin)
}

// systemFolders hold Codex when it is installed for every user.
var systemFolders = []string{
	"/opt/homebrew/bin", "/usr/local/bin", "/home/linuxbrew/.linuxbrew/bin", "/usr/bin",
}

// desktopFolders hold Codex inside a macOS app that is installed in a directory.
func desktopFolders(applications string) []string {
	chatGPT := filepath.Join(applications, "ChatGPT.app/Contents/Resources")
	return []string{
		filepath.Join(chatGPT, "codex-cli/bin"), chatGPT, filepath.Join(applications, "Codex.app/Contents/Resources"),
	}
}

// Locate returns the program that the user would run as bin, or as codex if bin
// is empty. Desktop apps pass a bare PATH, so the usual folders are searched too.
func Locate(env config.Env, bin string) (string, error) {
	name, folders := cmp.Or(bin, "codex"), filepath.SplitList(env.Get("PATH"))
	if name != filepath.Base(name) {
		path := env.Abs("", name)
		if found := programIn([]string{filepath.Dir(path)}, filepath.Base(path)); found != "" {
			return found, nil
		}
		return "", notInstalled("%s is %s, which is not a program that can be run", schema.FieldBin, bin)
	}
	if found := programIn(folders, name); found != "" {
		return found, nil
	}
	folders = slices.Concat(userFolders(env), systemFolders,
		desktopFolders("/Applications"), desktopFolders(filepath.Join(env.Home(), "Applications")))
	if found := programIn(folders, name); found != "" {
		return found, nil
	}
	return "", notInstalled("the Codex CLI (%s) is not on PATH or in the usual install folders", name)
}

// programIn is [proc.Find] with the extensions that Codex is installed under on Windows.
func programIn(folders []string, name string) string {
	if runtime.GOOS == "windows" && filepath.Ext(name) == "" {
		return proc.Find(folders, name+".exe", name+".cmd")
	}
	return proc.Find(folders, name)
}

func userFolders(env config.Env) []string {
	home := func(path string) string { return filepath.Join(env.Home(), path) }
	under := func(variable, path string) string { return filepath.Join(env.Get(variable), path) }
	folders := []string{
		home(".local/bin"), home(".npm-global/bin"), home(".bun/bin"), home(".volta/bin"), home(".yarn/bin"),
		under("APPDATA", "npm"), under("LOCALAPPDATA", "Programs/OpenAI/Codex/bin"), env.Get("NVM_SYMLINK"),
	}
	for _, pnpm := range []string{
		env.Get("PNPM_HOME"), home(".local/share/pnpm"), home("Library/pnpm"), under("LOCALAPPDATA", "pnpm"),
	} {
		folders = append(folders, pnpm, filepath.Join(pnpm, "bin"))
	}
	for _, manager := range []struct{ versions, bin string }{
		{filepath.Join(cmp.Or(env.Get("NVM_DIR"), home(".nvm")), "versions/node"), "bin"},
		{home(".local/share/fnm/node-versions"), "installation/bin"},
		{home("Library/Application Support/fnm/node-versions"), "installation/bin"},
		{home(".local/share/mise/installs/node"), "bin"},
		{home(".asdf/installs/nodejs"), "bin"},
	} {
		versions, _ := os.ReadDir(manager.versions)
		slices.SortFunc(versions, func(a, b os.DirEntry) int { return compareVersions(b.Name(), a.Name()) })
		for _, version := range versions {
			folders = append(folders, filepath.Join(manager.versions, version.Name(), manager.bin))
		}
	}
	return folders
}
