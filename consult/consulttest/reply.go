package consulttest

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// Reply is one response of a [Model]. The zero value completes with no message.
type Reply struct {
	items  []string
	ending string
	status int
	body   string
}

// JSON marshals a value that is known to marshal.
func JSON[T any](v T) string {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return string(data)
}

func message(text, phase string) Reply {
	return Reply{items: []string{fmt.Sprintf(
		`{"type":"message","role":"assistant","id":"m%s",%s"content":[{"type":"output_text","text":%s}]}`,
		rand.Text(), phase, JSON(text))}}
}

// Say answers with text.
func Say(text string) Reply { return message(text, "") }

// Comment sends commentary, which is not an answer.
func Comment(text string) Reply { return message(text, `"phase":"commentary",`) }

// Code runs JavaScript in Codex's exec tool, from which its other tools are called.
func Code(source string) Reply {
	return Reply{items: []string{fmt.Sprintf(`{"type":"custom_tool_call","call_id":"c%s","name":"exec","input":%s}`,
		rand.Text(), JSON(source))}}
}

// Shell runs a command, where Codex has a shell. Its output is in the next request.
func Shell(command string) Reply {
	return Code("text((await tools.exec_command({cmd:" + JSON(command) + "})).output)")
}

// Compaction answers Codex's request to shorten a thread.
func Compaction() Reply {
	return Reply{items: []string{`{"type":"compaction","encrypted_content":"x"}`}}
}

// Refuse answers with an HTTP error.
func Refuse(status int, body string) Reply { return Reply{status: status, body: body} }

// OverQuota refuses with a usage limit that resets in 2100.
func OverQuota() Reply {
	return Refuse(http.StatusTooManyRequests, `{"error":{"type":"usage_limit_reached","resets_at":4118126400}}`)
}

// And adds another reply's items.
func (r Reply) And(next Reply) Reply {
	r.items = slices.Concat(r.items, next.items)
	return r
}

// Failing ends the reply with an API error in place of its completion.
func (r Reply) Failing(code, message string) Reply {
	r.ending = fmt.Sprintf(`{"type":"response.failed","response":{"id":"r","error":{"code":%q,"message":%s}}}`, code,
		JSON(message))
	return r
}

// Costing ends the reply with this many input tokens in place of [InputTokens].
func (r Reply) Costing(input int) Reply {
	r.ending = completed(input)
	return r
}

func completed(input int) string {
	return fmt.Sprintf(`{"type":"response.completed","response":{"id":"r","usage":{"input_tokens":%d,`+
		`"input_tokens_details":{"cached_tokens":%d},"output_tokens":%d,`+
		`"output_tokens_details":{"reasoning_tokens":%d},"total_tokens":%d}}}`,
		input, CachedTokens, OutputTokens, ThinkingTokens, input+OutputTokens)
}

// Unmetered ends the reply without token counts.
func (r Reply) Unmetered() Reply {
	r.ending = `{"type":"response.completed","response":{"id":"r"}}`
	return r
}

// Always gives the same reply to every request.
func Always(reply Reply) Script { return func(Request) Reply { return reply } }

// Echo answers with the prompt's first line.
func Echo(r Request) Reply {
	line, _, _ := strings.Cut(r.Prompt, "\n")
	return Say("echo: " + line)
}

// Steps makes each tool call in turn, then answers with all their outputs.
func Steps(calls ...Reply) Script {
	return func(r Request) Reply {
		if len(r.Outputs) < len(calls) {
			return calls[len(r.Outputs)]
		}
		return Say("outputs:\n" + strings.Join(r.Outputs, "\n"))
	}
}

// Hang never replies.
func Hang(r Request) Reply {
	<-r.Context.Done()
	return Reply{}
}

// Use calls one of the reading tools with arguments given as JSON. Its output is in the next request.
func Use(tool, args string) Reply {
	return Code("text((await tools.mcp__ask_codex__" + tool + "(" + args + ")).content[0].text)")
}

// Read reads files with the read_file tool, all at once. Their text, or each refusal, is in the next request.
func Read(paths ...string) Reply {
	return Code("for (const result of await Promise.all(" + JSON(paths) +
		".map(path => tools.mcp__ask_codex__read_file({path})))) text(result.content[0].text)")
}

// Run runs a command with the run tool, which is offered only where commands are allowed.
func Run(command string) Reply { return Use("run", `{"cmd":`+JSON(command)+`}`) }
