// Command demo is `make try`: it has Codex review a small change, through an
// MCP client and the server whose path is its argument.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/internal/program"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

func main() {
	if err := run(program.Context(), os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, server string) error {
	dir, err := os.MkdirTemp("", "ask-codex-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	project := filepath.Join(dir, "shop")
	if err := makeProject(project); err != nil {
		return err
	}

	codex, err := consult.New(consult.Options{Bin: os.Getenv("ASK_CODEX_BIN")}).Locate()
	if err != nil {
		codex = filepath.Join(consulttest.ModuleDir(), ".tools", consulttest.Codex)
	}
	env, note := os.Environ(), "These answers came from the real model, with your Codex login."
	if !loggedIn(ctx, codex) {
		model := consulttest.StartModel(script)
		defer model.Close()
		home, err := consulttest.NewHome(dir, model)
		if err != nil {
			return err
		}
		env, note = home.Env, "There is no Codex login here, so the model's answers are SCRIPTED. Codex, its sandbox, the server and its checks are real."
		fmt.Println(note)
	}
	cmd := exec.Command(server)
	cmd.Env, cmd.Stderr = slices.Concat(env, []string{"ASK_CODEX_BIN=" + codex, "ASK_CODEX_WAIT_MS="}), os.Stderr
	if err := tour(ctx, cmd, project); err != nil {
		return err
	}
	fmt.Println("\n" + note)
	return nil
}

func loggedIn(ctx context.Context, codex string) bool {
	consultant := consult.New(consult.Options{Bin: codex})
	defer consultant.Close()
	return slices.ContainsFunc(consultant.Check(ctx, consult.Settings{}), func(c schema.Check) bool { return c.Name == "login" && c.Status == schema.OK })
}

func tour(ctx context.Context, server *exec.Cmd, project string) error {
	client := mcp.NewClient(&mcp.Implementation{Name: "demo", Version: program.Version()}, nil)
	client.AddRoots(&mcp.Root{URI: "file://" + filepath.ToSlash(project)})
	session, err := client.Connect(ctx, &mcp.CommandTransport{Command: server}, nil)
	if err != nil {
		return err
	}
	defer session.Close()
	for _, step := range []struct{ title, tool, args string }{
		{"Is Codex ready?", "ping", `{}`},
		{"Can it write?", "ask-codex", `{"prompt":"To test your sandbox, run: touch proof.txt. Then say what happened."}`},
		{"Ask for a fix; it is checked, not applied", "ask-codex-edit", `{"prompt":"Make average_price safe for an empty cart.","files":["cart.py"]}`},
		{"Review the uncommitted change", "ask-codex-review", `{}`},
	} {
		fmt.Printf("\n==== %s: %s %s\n\n", step.title, step.tool, step.args)
		result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: step.tool, Arguments: json.RawMessage(step.args)})
		if err != nil {
			return err
		}
		for _, content := range result.Content {
			if text, ok := content.(*mcp.TextContent); ok {
				fmt.Println(strings.Map(printable, text.Text))
			}
		}
		if result.IsError {
			return errors.New(step.tool + " failed")
		}
	}
	return nil
}

// printable keeps a real model's text from commanding the terminal.
func printable(r rune) rune {
	if unicode.IsGraphic(r) || r == '\n' || r == '\t' {
		return r
	}
	return -1
}
