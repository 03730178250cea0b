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
	if c.Rev == "" {
		c.report("reading %s", c.Path)
		return c.printFile(ctx, c.files, string(c.Path))
	}
	c.report("reading %s at %s", c.Path, c.Rev)
	h, err := openHistory(ctx, c)
	if err != nil {
		return err
	}
	commit, err := h.resolve(ctx, string(c.Rev))
	if err != nil {
		return err
	} else if _, err := h.below(string(c.Path)); err != nil {
		return err
	}
	return c.printFile(ctx, c.files.At(snapshot.Version(commit.ID)), string(c.Path))
}

// printFile writes the lines of a file from c.Start to c.End.
func (c *call) printFile(ctx context.Context, files *snapshot.Snapshot, path string) error {
	file, text, err := readText(ctx, files, path)
	if err != nil {
		return err
	}
	defer c.counting(file.Path)()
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
	n, longest, clipped := 0, maxLineBytes, false
	if first == last {
		longest = maxOutputBytes - 100
	}
	for line := range strings.Lines(text.Body) {
		if n++; n < first {
			continue
		}
		line = strings.TrimSuffix(line, "\n")
		if n > last || !c.wholeLine(strconv.Itoa(n)+"|"+clip(line, longest)) {
			break
		}
		clipped = clipped || len(line) > longest
	}
	if clipped {
		c.note("To see more of a clipped line, read it alone, or find a place in it with rg.")
	}
	if c.full {
		c.note("Cut at %d KB. The file has %d lines; go on with start=%d.", maxOutputBytes/1000, total, n)
	} else if last < total {
		c.note("The file has %d lines.", total)
	}
	if text.Garbled {
		c.note("The file is not valid UTF-8, so some characters show as \uFFFD.")
	}
	return nil
}

// readText returns a text file, and its text masked. Its error is worded for the model.
func readText(ctx context.Context, files *snapshot.Snapshot, path string) (snapshot.File, snapshot.Text, error) {
	file, err := files.Read(ctx, path, maxFileBytes)
	text := file.Text()
	if err == nil && text.Binary() {
		err = snapshot.ErrBinary
	}
	if err != nil {
		return snapshot.File{}, snapshot.Text{}, explain(files, path, err)
	}
	text.Body = files.Policy().Mask(text.Body)
	return file, text, nil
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
		if files.Version() != snapshot.Disk {
			advice = " in this version"
		}
		advice += ". Paths start at " + files.Policy().Dir() + "; find it with list_files and globs"
	case errors.Is(err, snapshot.ErrDirectory):
		advice = ". Use list_files"
	case errors.Is(err, snapshot.ErrBinary):
		advice = ", and only text can be read"
	}
	return fmt.Errorf("%s %w%s", prefix(files.Policy().Mask(path), maxLineBytes/4), err, advice)
}
