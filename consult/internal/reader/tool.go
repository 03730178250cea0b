package reader

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/sync/semaphore"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/snapshot"
)

// tool is one of the tools. Its definition is in every request to the model, so each word has to earn its place.
type tool struct {
	name, description string
	// properties is the JSON Schema of each argument, and required the name of the one that must be given, if any.
	properties, required string
	run                  func(context.Context, *call) error
	// ownLimits means that maxTime and maxAtOnce do not apply.
	ownLimits bool
}

func (s *Server) tools() []tool {
	tools := []tool{readFileTool(), searchTool(), listTool(), gitTool()}
	if s.options.Run != nil {
		tools = append(tools, runTool(s.options.Run))
	}
	return tools
}

func (t tool) definition() *mcp.Tool {
	schema := `{"type":"object","properties":{` + t.properties + `}`
	if t.required != "" {
		schema += `,"required":["` + t.required + `"]`
	}
	return &mcp.Tool{
		Name: t.name, Description: t.description, InputSchema: json.RawMessage(schema + "}"),
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true},
	}
}

// call is one use of a tool: its arguments, what it may read, and what it has written so far.
type call struct {
	arguments
	output
	files    *snapshot.Snapshot
	progress func(activity string)
	// read holds the absolute paths of the files whose text is in the output.
	read []string
}

// report tells the caller what the tool is about to do, on one short line.
func (c *call) report(format string, a ...any) {
	if c.progress != nil {
		activity := c.files.Policy().Keys().Hide(fmt.Sprintf(format, a...))
		c.progress(prefix(strings.Join(strings.Fields(printable(activity)), " "), maxActivityBytes))
	}
}

// counting returns a function that counts a file as read, if any line has been written in between.
func (c *call) counting(path string) (done func()) {
	before := c.lines.Len()
	return func() {
		if c.lines.Len() > before {
			c.read = append(c.read, path)
		}
	}
}

// name returns an absolute path as the model is shown it, on one line.
func (c *call) name(path string) string {
	name := c.files.Policy().Name(path)
	if strings.ContainsFunc(name, unicode.IsControl) {
		return strconv.Quote(name)
	}
	return name
}

const (
	// maxTime limits a call. It is less than the time after which Codex gives up, so the model learns what to try.
	maxTime = 50 * time.Second
	// maxAtOnce limits the calls that run together, and so the memory that a batch of any size takes.
	maxAtOnce = 6
)

var (
	errTooSlow = errors.New("this took too long. Narrow it with paths")
	errNoRoots = errors.New("no files can be read in this consultation, since it has no project directory. " +
		"Answer from the prompt, and say what you could not check")
)

// call runs a tool, and returns its output or the text of its error. Either way the text is masked.
func (s *Server) call(ctx context.Context, t tool, rawArguments json.RawMessage) (text string, failed bool) {
	began := time.Now()
	c := &call{files: s.options.Files.WithIgnored(), progress: s.options.Progress}
	err := c.run(ctx, t, rawArguments, s.turns)
	if text = c.files.Policy().Mask(c.String()); err != nil {
		text = "error: " + prefix(c.files.Policy().Mask(err.Error()), maxLineBytes)
	} else {
		s.mu.Lock()
		for _, path := range c.read {
			s.read[path] = true
		}
		s.mu.Unlock()
	}
	s.options.Logger.Debug("tool", "name", t.name, "time", time.Since(began), "bytes", len(text), "failed", err != nil)
	return strings.ToValidUTF8(text, "\uFFFD"), err != nil
}

func (c *call) run(ctx context.Context, t tool, rawArguments json.RawMessage, turns *semaphore.Weighted) (err error) {
	defer func() {
		if recover() != nil {
			err = errors.New(t.name + " failed on this call, through a fault of its own. Try other arguments")
		}
	}()
	if len(c.files.Policy().Roots()) == 0 {
		return errNoRoots
	}
	if c.arguments, err = parseArguments(t, rawArguments); err != nil {
		return err
	}
	if !t.ownLimits {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, maxTime, errTooSlow)
		defer cancel()
		if turns.Acquire(ctx, 1) != nil {
			return context.Cause(ctx)
		}
		defer turns.Release(1)
	}
	if err = t.run(ctx, c); ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}
