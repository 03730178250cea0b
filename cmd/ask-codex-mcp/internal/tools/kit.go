// Package tools makes the program's MCP servers. Each tool is a thin adapter
// over one [consult.Consultant]: a definition, and one function that turns the
// tool's arguments into a request.
package tools

import (
	"cmp"
	"log/slog"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/agents"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/ask-codex-mcp/internal/settings"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/internal/serve"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult"
	"github.com/ask-codex-mcp/ask-codex-mcp/prompts"
)

const serverName = "ask-codex-mcp"

// Kit is what the tools of one server share.
type Kit struct {
	consultant *consult.Consultant
	log        *slog.Logger
	reviews    recentReviews
	// jobs is nil unless long calls return as pending.
	jobs *jobs
}

// NewKit returns a kit for one server.
func NewKit(s settings.Values) *Kit {
	k := &Kit{consultant: consult.New(s.Options), log: s.Logger}
	if s.Wait > 0 {
		k.jobs = newJobs(s.Wait, s.Logger)
	}
	return k
}

// Close cancels the pending calls and waits until Codex is gone. Call it after the server has
// stopped. A second call does nothing.
func (k *Kit) Close() {
	if k.jobs != nil {
		k.jobs.close()
	}
	k.consultant.Close()
}

// MainServer returns the server that the program runs when it is given no command.
func (k *Kit) MainServer() *mcp.Server {
	consulting := []serve.Tool{
		k.askTool(), k.editTool(), k.reviewTool(), k.startConversationTool(), k.continueConversationTool(),
	}
	server := k.server(serverName, prompts.Server, consulting, k.pingTool(consult.Settings{}))
	addSlashCommands(server)
	return server
}

// AgentsServer returns the server of a team of agents and their factory.
func (k *Kit) AgentsServer(team agents.Team) *mcp.Server {
	name := cmp.Or(team.ServerName, serverName)
	if team.FactoryOnly {
		return serve.NewServer(name, "", k.log, factoryTool())
	}
	var consulting []serve.Tool
	for _, member := range team.Agents {
		consulting = append(consulting, agent{member, k.consultant}.tools()...)
	}
	ping := k.pingTool(team.Agents[0].Settings(consult.Settings{}))
	return k.server(name, prompts.Adapter, consulting, factoryTool(), ping)
}

// CodexServer returns the server that takes the place of `codex mcp-server`.
func (k *Kit) CodexServer(defaults settings.Overrides) *mcp.Server {
	s := consult.Settings{Model: defaults.Model, Effort: defaults.Effort, Defaults: consult.FromCodexConfig}
	return k.server(serverName, prompts.Adapter, mcpServer{k.consultant, defaults}.tools(), k.pingTool(s))
}

// server serves tools that consult Codex, and others that do not. It adds the
// usage counts and, if long calls return as pending, the tool that waits for them.
func (k *Kit) server(name, instructions string, consulting []serve.Tool, others ...serve.Tool) *mcp.Server {
	if k.jobs != nil {
		consulting = k.jobs.manage(consulting)
	}
	for i := range consulting {
		// Without this, Claude Code would put a long answer in a file.
		consulting[i].Meta = mcp.Meta{"anthropic/maxResultSizeChars": 500_000}
	}
	tools := append(slices.Concat(consulting, others), k.usageTool())
	server := serve.NewServer(name, instructions, k.log, tools...)
	k.addUsageResource(server)
	return server
}

// consults annotates a read-only tool that sends text to the model's provider.
func consults(title string) mcp.ToolAnnotations {
	return mcp.ToolAnnotations{Title: title, ReadOnlyHint: true, DestructiveHint: new(false), OpenWorldHint: new(true)}
}

// local annotates a read-only tool that asks no model, and so may be repeated freely.
func local(title string) mcp.ToolAnnotations {
	annotations := consults(title)
	annotations.IdempotentHint, annotations.OpenWorldHint = true, new(false)
	return annotations
}
