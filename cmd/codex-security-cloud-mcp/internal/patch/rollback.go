package patch

import (
	"context"
	"fmt"
	"strings"
)

// rollBack puts the touched paths back, and says in what state that leaves the
// user's files. A hook's edit cannot be told from one that the user made
// meanwhile, so none is destroyed: in a touched file it is saved first, and in
// any other file it is left in place and named.
func (a *attempt) rollBack(ctx context.Context) string {
	ctx, cancel := cleanupContext(ctx)
	defer cancel()
	saved, err := a.restore(ctx)
	notes := []string{"The index and the touched files are as they were"}
	if err != nil {
		notes[0] = fmt.Sprintf("The index is as it was, but the touched files could not all be restored (%v); "+
			"their former content is in HEAD, so see git status", err)
	}
	notes = append(notes, saved...)
	if others := a.editedElsewhere(ctx); len(others) > 0 {
		notes = append(notes,
			fmt.Sprintf("A hook or another program changed %s meanwhile, which was left alone", firstFew(others)))
	}
	return strings.Join(notes, ". ")
}

// restore returns a note on each edit that it saved.
func (a *attempt) restore(ctx context.Context) (saved []string, err error) {
	now, err := takeSnapshot(a.root, a.report.Touched)
	if err != nil {
		return nil, err
	}
	for _, name := range now.topDown() {
		content := now[name].content
		if content == "" || content == a.patched[name].content || content == a.before[name].content {
			continue
		}
		hash, err := a.git.run(ctx, content, "hash-object", "-w", "--stdin", "--no-filters")
		if err != nil {
			return saved, fmt.Errorf("saving a later edit of %q: %w", name, err)
		}
		saved = append(saved, fmt.Sprintf("%q held something other than the patched text; "+
			"`git show %s` prints that version", name, strings.TrimSpace(hash)))
	}
	return saved, a.before.restore(a.root, now)
}
