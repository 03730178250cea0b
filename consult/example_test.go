package consult_test

import (
	"context"
	"fmt"
	"log"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// This asks a question in a saved thread, and follows it up. It needs Codex and a login.
func Example() {
	ctx := context.Background()
	consultant := consult.New(consult.Options{})
	defer consultant.Close()

	first, err := consultant.Ask(ctx, consult.Request{
		Prompt:   "Can two writers corrupt this cache?",
		Files:    []string{"cache.go"},
		Settings: consult.Settings{Session: consult.NewSession()},
	})
	if err != nil {
		log.Print(err)
		return
	}
	thread, _ := consult.Resume(first.SessionID)
	fix, err := consultant.Edit(ctx, consult.Request{Prompt: "Fix that.", Settings: consult.Settings{Session: thread}})
	if err != nil {
		log.Print(err)
		return
	}
	fmt.Println(first.Response, fix.Patch)
}

// A failure's kind says what went wrong. Bad input is refused before Codex runs.
func ExampleConsultant_Ask() {
	consultant := consult.New(consult.Options{})
	defer consultant.Close()

	_, err := consultant.Ask(context.Background(),
		consult.Request{Prompt: "Explain this.", Files: []string{"doc.go:0"}})
	fmt.Println(schema.KindOf(err) == schema.InvalidInput)
	fmt.Println(err)
	// Output:
	// true
	// invalid_input: files: "doc.go:0" has an empty range. Lines count from 1, as in path:10-40
}
