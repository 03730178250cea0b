// Command demo is `make try`: it has Codex review a small change, applies the patch, and has it review again.
// It talks as an MCP client to the server whose path is its argument.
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
		env, note = home.Env, "There is no Codex login here, so the model's answers are SCRIPTED. "+
			"Codex, the server, its reading tools and its checks are real."
		fmt.Println(note)
	}
	cmd := exec.Command(server)
	cmd.Env, cmd.Stderr = slices.Concat(env, []string{"ASK_CODEX_BIN=" + codex, "ASK_CODEX_WAIT_MS="}), os.Stderr
	client := mcp.NewClient(&mcp.Implementation{Name: "demo", Version: program.Version()}, nil)
	client.AddRoots(&mcp.Root{URI: "file://" + filepath.ToSlash(project)})
	session, err := client.Connect(ctx, &mcp.CommandTransport{Command: cmd}, nil)
	if err != nil {
		return err
	}
	defer session.Close()
	if err := tour(ctx, session, project); err != nil {
		return err
	}
	fmt.Println("\n" + note)
	return nil
}

func loggedIn(ctx context.Context, codex string) bool {
	consultant := consult.New(consult.Options{Bin: codex})
	defer consultant.Close()
	return slices.ContainsFunc(consultant.Check(ctx, consult.Settings{}), func(c schema.Check) bool {
		return c.Name == "login" && c.Status == schema.OK
	})
}

func tour(ctx context.Context, session *mcp.ClientSession, project string) error {
	if _, err := call(ctx, session, "Is Codex ready?", "ping", `{}`); err != nil {
		return err
	}
	const question = `{"prompt":"Read cart.py, then try to read .env. Say what each attempt gave you."}`
	if _, err := call(ctx, session, "What can it read?", "ask-codex", question); err != nil {
		return err
	}
	result, err := call(ctx, session, "Review the uncommitted change", "ask-codex-review", `{}`)
	if err != nil {
		return err
	}
	var first schema.ReviewResponse
	if err := json.Unmarshal([]byte(consulttest.JSON(result.StructuredContent)), &first); err != nil {
		return err
	}

	fmt.Print("\n==== Apply the patch, which Codex and the server never do: git apply\n\n")
	if first.Patch == "" {
		fmt.Println("Codex gave no replacement, so nothing changes.")
	} else if err := git(project, first.Patch, "apply", "--verbose"); err != nil {
		return err
	}
	_, err = call(ctx, session, "Review again", "ask-codex-review", fmt.Sprintf(`{"previous":%q}`, first.ReviewID))
	return err
}

// call prints a step's title, calls a tool, and prints the text of its result.
func call(ctx context.Context, session *mcp.ClientSession, title, tool, args string) (*mcp.CallToolResult, error) {
	fmt.Printf("\n==== %s\n==== %s %s\n\n", title, tool, args)
	result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(args)})
	if err != nil {
		return nil, err
	}
	for _, content := range result.Content {
		if text, ok := content.(*mcp.TextContent); ok {
			fmt.Println(strings.Map(printable, text.Text))
		}
	}
	if result.IsError {
		return nil, errors.New(tool + " failed")
	}
	return result, nil
}

// printable keeps a real model's text from commanding the terminal.
func printable(r rune) rune {
	if unicode.IsGraphic(r) || r == '\n' || r == '\t' {
		return r
	}
	return -1
}
