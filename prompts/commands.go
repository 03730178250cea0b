package prompts

import (
	"embed"
	"path"
	"strings"
)

//go:embed plugin/commands/*.md
var commandFiles embed.FS

// Command is a slash command. Its file is also the Claude Code plugin's command.
type Command struct {
	Name         string
	Description  string
	ArgumentHint string
	body         string
}

// Commands returns every slash command.
func Commands() []Command {
	const dir = "plugin/commands"
	files, _ := commandFiles.ReadDir(dir) // embedded, so it cannot fail
	commands := make([]Command, len(files))
	for i, file := range files {
		text, _ := commandFiles.ReadFile(path.Join(dir, file.Name()))
		header, body, _ := strings.Cut(string(text), "\n---\n")
		field := func(name string) string {
			_, value, _ := strings.Cut(header, "\n"+name+": ")
			value, _, _ = strings.Cut(value, "\n")
			return strings.Trim(value, `"`)
		}
		name := strings.TrimSuffix(file.Name(), ".md")
		commands[i] = Command{name, field("description"), field("argument-hint"), body}
	}
	return commands
}

// Text returns the command's prompt for what the user typed after its name.
func (c Command) Text(arguments string) string {
	return strings.ReplaceAll(c.body, "$ARGUMENTS", arguments)
}
