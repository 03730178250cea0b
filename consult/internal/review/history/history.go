// Package history lets a review build on an earlier one: it leaves out what that
// review covered, and carries its findings over. It goes by content, never by
// where a checkout is or by which commits it has.
package history

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review/changes"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review/findings"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review/page"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/snapshot"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// Earlier is an earlier review, seen from the present change.
type Earlier struct {
	// Items are its findings, where they are now.
	Items []findings.Item

	change *changes.Change
	// record is empty if the review has none, or was made with other options.
	record schema.ReviewRecord
	// outdated holds the files whose content is not known to be what the review saw.
	outdated map[string]bool
}

// Open checks that previous is a review of this project, and follows its findings.
// options is the digest of the present review's options.
func Open(
	ctx context.Context, change *changes.Change, locator *findings.Locator,
	previous schema.ReviewResponse, options string,
) (*Earlier, error) {
	if err := check(ctx, change, previous); err != nil {
		return nil, err
	}
	e := &Earlier{change: change, outdated: map[string]bool{}}
	record := *cmp.Or(previous.Record, &schema.ReviewRecord{})
	if record.Options == options {
		e.record = record
	}
	for name, digest := range e.record.Files {
		if _, now, _ := change.Text(ctx, name); now != digest {
			e.outdated[name] = true
		}
	}
	// Git sees no rename of a file that it never had.
	arrivals := map[string]string{}
	for _, f := range change.Files {
		if _, known := record.Files[f.Path]; !known && f.Digest != "" {
			arrivals[f.Digest] = f.Path
		}
	}
	for _, f := range previous.Findings {
		if _, _, err := change.Text(ctx, f.File); errors.Is(err, changes.ErrMissing) {
			f.File = cmp.Or(arrivals[record.Files[f.File]], f.File)
		}
		e.Items = append(e.Items, locator.Follow(ctx, f, record.Neighbors[f.ID]))
	}
	for _, f := range previous.Unverified {
		item := locator.Locate(ctx, f.Claim)
		item.ID = f.ID
		e.Items = append(e.Items, item)
	}
	taken := map[string]bool{}
	for i := range e.Items {
		item := &e.Items[i]
		if item.Status = schema.Open; taken[item.ID] || !usableID(item.ID) {
			item.ID = ""
		}
		taken[item.ID] = true
		if _, known := e.record.Files[item.File]; !known {
			e.outdated[item.File] = true
		}
	}
	findings.Identify(e.Items, taken)
	return e, nil
}

func usableID(id string) bool { return len(id) <= 32 && strings.Trim(id, "0123456789abcdef-") == "" }

// check refuses what is no review, or a review none of whose files this project has or had.
func check(ctx context.Context, change *changes.Change, previous schema.ReviewResponse) error {
	if previous.Coverage == nil {
		return schema.Invalidf(schema.FieldPrevious, "is not a finished review, since it does not say what it covered").
			WithFix("Give the whole result of an earlier review")
	}
	versions := []*snapshot.Snapshot{change.Reviewed, change.Base, change.Base.At(snapshot.Disk)}
	if commits, err := change.Repo.Resolve(ctx, previous.Coverage.Base, previous.Coverage.Head); err == nil {
		for _, commit := range commits {
			if commit.ID != "" {
				versions = append(versions, change.Base.At(snapshot.Version(commit.ID)))
			}
		}
	}
	for _, files := range versions {
		for _, name := range previous.Coverage.Files {
			_, err := files.Read(ctx, change.Path(name), 0)
			if filepath.IsLocal(name) && !errors.Is(err, snapshot.ErrMissing) {
				return nil
			}
		}
	}
	if len(previous.Coverage.Files) == 0 {
		return nil
	}
	return schema.Invalidf(schema.FieldPrevious,
		"is a review of another project: none of its files, such as %.200q, is in %s",
		previous.Coverage.Files[0], change.Top).WithFix("Give a review of this project, or leave it out")
}

// NeedsRuling reports whether something has changed that could settle a finding.
func (e *Earlier) NeedsRuling() bool { return len(e.outdated) > 0 && len(e.Listed()) > 0 }

// Listed returns the findings that the model may be shown.
func (e *Earlier) Listed() []findings.Item {
	return slices.DeleteFunc(slices.Clone(e.Items), func(item findings.Item) bool {
		return filepath.IsLocal(item.File) && e.change.Withholds(item.File)
	})
}

const (
	// maxFieldBytes clips each text of a listed finding, and maxListBytes bounds the list.
	maxFieldBytes = 600
	maxListBytes  = 200 << 10
	// around is how many lines are shown on each side of a finding whose file changed, but is not sent.
	around = 10
)

// Describe lists findings for the model to rule on. sent holds the files of the same request.
func (e *Earlier) Describe(ctx context.Context, items []findings.Item, sent map[string]bool) string {
	var out strings.Builder
	for _, item := range items {
		if out.Len() > maxListBytes {
			break
		}
		where := fmt.Sprintf("now at line %d", item.Line)
		switch {
		case item.Problem != "":
			where = fmt.Sprintf("was at line %d; %s", item.Line, item.Problem)
		case item.Removed:
			where = fmt.Sprintf("removed line %d", item.Line)
		}
		fmt.Fprintf(&out, "id %s, %s, in %s (%s)\n", item.ID, item.Severity,
			page.QuoteName(page.Clip(item.File, maxFieldBytes)), where)
		out.WriteString(page.Quoted(page.Clip(item.Title+"\n"+item.Explanation, maxFieldBytes)))
		out.WriteString("Its quote:\n" + page.Quoted(page.Clip(item.Quote, maxFieldBytes)))
		if text, _, err := e.change.Text(ctx, item.File); err == nil && e.outdated[item.File] && !sent[item.File] {
			lines := changes.Lines(text)
			var chosen []int
			middle := min(max(item.Line, 1), len(lines))
			for at := max(0, middle-1-around); at < min(len(lines), middle+around); at++ {
				chosen = append(chosen, at)
			}
			out.WriteString(page.Excerpt(item.File, "as it is now", lines, chosen).String())
		}
		out.WriteString("\n")
	}
	return out.String()
}
