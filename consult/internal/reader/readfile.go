package reader

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/access"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/snapshot"
)

// maxFileBytes limits a file that is read.
const maxFileBytes = 32 << 20

func readFileTool() tool {
	return tool{
		name:        "read_file",
		description: "Read a file as numbered lines: all of it, or start to end. Up to 32 KB a call.",
		properties: `"path":{"type":"string"},"start":{"type":"integer"},"end":{"type":"integer"},` +
			`"rev":{"type":"string","description":"Read it at this git revision"}`,
		required: "path",
		run:      readFile,
	}
}

func readFile(ctx context.Context, c *call) error {
	c.report("reading %s", c.Path)
	return c.printFile(ctx, c.files, string(c.Path))
}

// printFile writes the lines of a file from c.Start to c.End.
func (c *call) printFile(ctx context.Context, files *snapshot.Snapshot, path string) error {
	file, err := files.Read(ctx, path, maxFileBytes)
	if err != nil {
		return explain(files, path, err)
	}
	text := file.Text()
	if text.Binary() {
		return fmt.Errorf("%s is a binary file of %d bytes, and only text can be read", path, len(file.Data))
	}
	text.Body = files.Policy().Mask(text.Body)
	total := strings.Count(strings.TrimSuffix(text.Body, "\n"), "\n") + 1
	first, last := c.Start.or(1), min(c.End.or(total), total)
	if c.Start < 0 {
		first = max(1, total+1+int(c.Start))
	}
	switch {
	case text.Body == "":
		c.note("The file is empty.")
		return nil
	case first > total:
		return fmt.Errorf("start is %d, but %s ends at line %d", first, path, total)
	case first > last:
		return fmt.Errorf("end is %d, which is before start. It is the number of the last line to read", last)
	}
	n := 0
	for line := range strings.Lines(text.Body) {
		if n++; n > last || n >= first && !c.line(strconv.Itoa(n)+"|"+strings.TrimSuffix(line, "\n")) {
			break
		}
	}
	if c.full {
		c.note("Cut at %d KB. The file has %d lines; go on with start=%d.", maxOutputBytes/1000, total, n)
	} else if last < total {
		c.note("The file has %d lines.", total)
	}
	if text.Garbled {
		c.note("The file is not valid UTF-8, so some characters show as \uFFFD.")
	}
	c.read = append(c.read, file.Path)
	return nil
}

// explain words a snapshot's error about a path, with what to try instead.
func explain(files *snapshot.Snapshot, path string, err error) error {
	advice := ""
	switch {
	case errors.Is(err, access.ErrOutside):
		advice = ". You can read " + strings.Join(files.Policy().Roots(), ", ") +
			". If you need more, say so in your answer"
	case access.Refused(err):
		advice = ". No tool will show it, so go on without it"
	case errors.Is(err, snapshot.ErrMissing):
		advice = ". Paths start at " + files.Policy().Dir() + "; find it with list_files and globs"
	case errors.Is(err, snapshot.ErrDirectory):
		advice = ". Use list_files"
	}
	return fmt.Errorf("%s %w%s", start(path, maxLineBytes/2), err, advice)
}
