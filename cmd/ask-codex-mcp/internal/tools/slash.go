package tools

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ask-codex-mcp/ask-codex-mcp/prompts"
)

// cutArgument follows a prompt's argument, because Claude Code passes on only
// its first word, though its model still sees all that was typed.
const cutArgument = "\n(If the user typed more words after the command than are shown here, use all of them.)"

func addSlashCommands(server *mcp.Server) {
	for _, command := range prompts.Commands() {
		argument := &mcp.PromptArgument{Name: "request", Description: command.ArgumentHint}
		prompt := &mcp.Prompt{
			Name: command.Name, Description: command.Description, Arguments: []*mcp.PromptArgument{argument},
		}
		server.AddPrompt(prompt, func(_ context.Context, request *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
			text := &mcp.TextContent{Text: command.Text(request.Params.Arguments[argument.Name] + cutArgument)}
			messages := []*mcp.PromptMessage{{Role: "user", Content: text}}
			return &mcp.GetPromptResult{Description: command.Description, Messages: messages}, nil
		})
	}
}
