package codex

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/config"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/paths"
)

// skillDepth is how far below a folder of skills Codex looks for one.
const skillDepth = 6

// skillsOff disables the user's skills. Codex adds a skill to any prompt that has $NAME in it, as a
// shell script under review may, or a Markdown link from a $ to the skill's file.
// The list can be too long for a command line, so it is left out for a prompt that has no $.
func skillsOff(env config.Env, prompt func() string) []setting {
	var entries []string
	// searched holds how many levels below each directory have been looked at.
	searched := map[string]int{}
	var visit func(dir string, levels int)
	visit = func(dir string, levels int) {
		// Skills are often links to a checkout elsewhere.
		if dir = paths.Resolve(dir); levels <= searched[dir] {
			return
		}
		searched[dir] = levels
		children, _ := os.ReadDir(dir)
		for _, child := range children {
			switch path := filepath.Join(dir, child.Name()); {
			case strings.EqualFold(child.Name(), "SKILL.md"):
				entries = append(entries, "{enabled=false,path="+quote(path)+"}")
			case !child.Type().IsRegular() && !strings.HasPrefix(child.Name(), "."):
				visit(path, levels-1)
			}
		}
	}
	for _, dir := range []string{filepath.Join(env.Home(), ".agents"), env.CodexHome(), env.SystemDir()} {
		visit(filepath.Join(dir, "skills"), 1+skillDepth)
	}
	if len(entries) == 0 || !strings.Contains(prompt(), "$") {
		return nil
	}
	return []setting{{"skills.config", "[" + strings.Join(entries, ",") + "]"}}
}
