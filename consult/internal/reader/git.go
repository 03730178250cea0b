package reader

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// Git itself is asked only for names, IDs and messages. Each line of a file that this tool prints comes from a
// snapshot, and so has passed the policy.
func gitTool() tool {
	return tool{
		name: "git",
		description: "Read git history. revs are like HEAD~2, main..HEAD or HEAD:path, never options. " +
			"diff with no revs shows what is uncommitted. search is log -S. " +
			"limit is 20 commits by default for log, else lines. start is the first line of output to show.",
		properties: `"command":{"type":"string","enum":["log","show","diff","blame","status"]},` +
			`"revs":{"type":"array","items":{"type":"string"}},"paths":{"type":"array","items":{"type":"string"}},` +
			`"stat":{"type":"boolean"},"search":{"type":"string"},"limit":{"type":"integer"},` +
			`"start":{"type":"integer"}`,
		required: "command",
		run:      useGit,
	}
}

func useGit(ctx context.Context, c *call) error {
	name := strings.TrimPrefix(strings.TrimSpace(string(c.Command)), "git ")
	command := map[string]func(*history, context.Context) error{
		"log": (*history).log, "show": (*history).show, "diff": (*history).diff,
		"blame": (*history).blame, "status": (*history).status,
	}[name]
	if command == nil {
		return fmt.Errorf("command is %.40q, but must be log, show, diff, blame or status alone. "+
			"The rest goes in revs and paths", name)
	} else if c.Search != "" && name != "log" {
		return errors.New("search works only with log. To search files, use rg")
	}
	c.report("reading git %s %s %s", name, strings.Join(c.Revs, " "), strings.Join(c.Paths, " "))
	h, err := openHistory(ctx, c)
	if err != nil {
		return err
	}
	if err := h.choosePaths(); err != nil {
		return err
	}
	if c.skip = c.Start.or(1) - 1; name != "log" {
		c.most = c.Limit.or(0)
	}
	if err := command(h, ctx); err != nil {
		return err
	}
	if len(h.refused) > 0 {
		c.note("Left out: %s.", firstFew(h.refused))
	}
	switch {
	case c.full:
		c.note("Cut after line %d; a call gives %d KB at most. Go on with start=%d, or narrow it with paths or stat.",
			c.count, maxOutputBytes/1000, c.count+1)
	case c.count > 0 && c.count <= c.skip:
		c.note("The output ends at line %d.", c.count)
	}
	return nil
}
