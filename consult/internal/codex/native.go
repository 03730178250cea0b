package codex

import (
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/proc"
)

// shimTarget finds the launcher in the scripts that npm writes on Windows and
// pnpm writes everywhere.
var shimTarget = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"(?:\$basedir|%dp0%|%~dp0)([^"]*[/\\]codex[/\\]bin[/\\]codex\.js)"`)
})

// native returns the binary that the npm launcher at path would start, or path
// itself. The launcher costs a start of Node, and needs node on PATH.
func native(path string) string {
	launcher, err := filepath.EvalSymlinks(path)
	if err == nil && filepath.Base(launcher) != "codex.js" {
		launcher, err = filepath.EvalSymlinks(shimmed(launcher))
	}
	if err != nil || filepath.Base(launcher) != "codex.js" {
		return path
	}
	system := map[string]struct{ npm, rust, program string }{
		"linux":   {"linux", "unknown-linux-musl", "codex"},
		"darwin":  {"darwin", "apple-darwin", "codex"},
		"windows": {"win32", "pc-windows-msvc", "codex.exe"},
	}[runtime.GOOS]
	cpu := map[string]struct{ npm, rust string }{
		"amd64": {"x64", "x86_64"}, "arm64": {"arm64", "aarch64"},
	}[runtime.GOARCH]
	platformPackage := "node_modules/@openai/codex-" + system.npm + "-" + cpu.npm
	binary := filepath.Join("vendor", cpu.rust+"-"+system.rust, "bin", system.program)
	// Node looks for a package in node_modules at each level above the script.
	for dir := filepath.Dir(launcher); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if candidate := filepath.Join(dir, platformPackage, binary); proc.IsProgram(candidate) {
			return candidate
		}
	}
	return path
}

// shimmed returns the launcher that the script at path runs, or path itself.
func shimmed(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return path
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, 8<<10))
	match := shimTarget().FindSubmatch(head)
	if match == nil {
		return path
	}
	return filepath.Join(filepath.Dir(path), strings.ReplaceAll(string(match[1]), `\`, "/"))
}
