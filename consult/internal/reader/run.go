package reader

import (
	"context"
	"strings"
)

func runTool(run func(ctx context.Context, command string) (string, error)) tool {
	return tool{
		name: "run",
		description: "Run a shell command to check a claim, in a sandbox with no writes, network or .git. " +
			"It sees the files on the disk. Read and search with the other tools.",
		properties: `"cmd":{"type":"string"}`,
		required:   "cmd",
		ownLimits:  true,
		run: func(ctx context.Context, c *call) error {
			c.report("running %s", c.Cmd)
			printed, err := run(ctx, string(c.Cmd))
			c.printEnds(c.files.Policy().Mask(printed))
			return err
		},
	}
}

// printEnds writes a command's output. If it is too long, the middle goes, since the verdict and the exit code
// come last.
func (c *call) printEnds(printed string) {
	lines := strings.Split(strings.TrimSuffix(printed, "\n"), "\n")
	tail := len(lines)
	for size := 0; tail > 0 && size < maxOutputBytes/3; tail-- {
		size += min(len(lines[tail-1]), maxLineBytes) + 1
	}
	var end output
	for _, line := range lines[tail:] {
		end.line(line)
	}
	for i, line := range lines[:tail] {
		if c.lines.Len()+end.lines.Len() >= maxOutputBytes-maxLineBytes || !c.line(line) {
			c.note("Cut at %d KB: %d lines are left out here. Filter the output with grep, head or tail.",
				maxOutputBytes/1000, tail-i)
			break
		}
	}
	c.notes.WriteString(end.String())
}
