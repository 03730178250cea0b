// Package tools makes the program's MCP servers. Each tool is a thin adapter
// over one [consult.Consultant].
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
	// jobs is nil unless long calls return as pending.
	jobs *jobs
}

// NewKit returns a kit for one server.
func NewKit(s settings.Settings) *Kit {
	k := &Kit{consultant: consult.New(s.Options), log: s.Logger}
	if s.Wait > 0 {
		k.jobs = newJobs(s.Wait, s.Logger)
	}
	return k
}

// Close cancels the pending calls and waits until Codex is gone. Call it after the server has stopped.
func (k *Kit) Close() {
	if k.jobs != nil {
		k.jobs.close()
	}
	k.consultant.Close()
}

// Consultant returns the main server.
func (k *Kit) Consultant() *mcp.Server {
	tools := []serve.Tool{k.ask(), k.edit(), k.review(), k.startConversation(), k.continueConversation()}
	server := k.server(serverName, prompts.Server, tools, k.ping(consult.Settings{}))
	addSlashCommands(server)
	return server
}

// Agents returns the server of a team of agents and their factory.
func (k *Kit) Agents(team agents.Team) *mcp.Server {
	name := cmp.Or(team.ServerName, serverName)
	if team.FactoryOnly {
		return serve.NewServer(name, "", k.log, factory())
	}
	var tools []serve.Tool
	for _, agent := range team.Agents {
		tools = append(tools, k.agent(agent)...)
	}
	return k.server(name, prompts.Adapter, tools, factory(), k.ping(team.Agents[0].Settings(consult.Settings{})))
}

// StandIn returns the server that takes the place of `codex mcp-server`.
func (k *Kit) StandIn(defaults settings.Overrides) *mcp.Server {
	ping := k.ping(consult.Settings{Model: defaults.Model, Effort: defaults.Effort, Defaults: consult.FromCodexConfig})
	return k.server(serverName, prompts.Adapter, []serve.Tool{k.codex(defaults), k.codexReply()}, ping)
}

// server adds what goes with any tools that consult Codex.
func (k *Kit) server(name, instructions string, consulting []serve.Tool, others ...serve.Tool) *mcp.Server {
	tools := slices.Concat(consulting, others, []serve.Tool{k.usageStats()})
	if k.jobs != nil {
		tools = append(tools, k.jobs.tool(consulting))
	}
	server := serve.NewServer(name, instructions, k.log, tools...)
	k.addUsageResource(server)
	return server
}

// readOnly annotates a tool. An open-world one sends text to the model's provider.
func readOnly(title string, openWorld bool) mcp.ToolAnnotations {
	return mcp.ToolAnnotations{Title: title, ReadOnlyHint: true, DestructiveHint: new(false), IdempotentHint: !openWorld, OpenWorldHint: &openWorld}
}
