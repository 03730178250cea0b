// Package review is all of a review but the model. [Prepare] turns a change into
// requests, and [Review.Conclude] turns their answers into a checked result.
//
// Its stages are the packages below it, in this order:
//
//   - target settles what is compared with what;
//   - changes reads the files that differ, less those that skip leaves out;
//   - page lays each out, and history drops what an earlier review covered;
//   - request packs them into parts, with the team's rules and related code;
//   - findings checks the answers against the code.
package review

import (
	"context"
	"slices"
	"strconv"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/config"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review/changes"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review/findings"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review/history"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review/page"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review/related"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review/request"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review/rules"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// The most related code in one part. A second review that leaves out most of the change needs less.
const (
	relatedBytes      = 8 << 10
	relatedBytesAgain = 2 << 10
)

// Options say how a change is reviewed.
type Options struct {
	Focus       string
	Adversarial bool
	// Reviewer names the model and its effort. An earlier review by another covers nothing.
	Reviewer string
	Docs     config.Docs
	// Previous is an earlier review, or nil.
	Previous *schema.ReviewResponse
}

// Review is a change that is ready for the model.
type Review struct {
	// Parts is empty if there is nothing to ask.
	Parts []Part
	// Warnings say what the requests lack.
	Warnings []schema.Text

	change  *changes.Change
	locator *findings.Locator
	// previous is the earlier review as it was given, and earlier as it stands now. Both may be nil.
	previous *schema.ReviewResponse
	earlier  *history.Earlier
	// record has every file that is not skipped, whether or not it is sent.
	record    schema.ReviewRecord
	unchanged int
}

// Part is one request.
type Part struct {
	Prompt string
	Files  []string
	// Earlier holds the ids of the earlier findings on which the model is asked to rule.
	Earlier []string
}

// Prepare makes the requests for a change. It fails with ctx's cause or with a [schema.Failure].
func Prepare(ctx context.Context, change *changes.Change, options Options) (*Review, error) {
	pages, err := request.Pages(change)
	if err != nil {
		return nil, err
	}
	r := &Review{change: change, locator: findings.NewLocator(change), record: schema.ReviewRecord{
		Options:       changes.Digest(options.Focus, strconv.FormatBool(options.Adversarial), options.Reviewer),
		DefaultBranch: change.DefaultBranch,
		Files:         map[string]string{}, Diffs: map[string]string{}, Neighbors: map[string][2]string{},
	}}
	if r.previous = options.Previous; r.previous != nil {
		if r.earlier, err = history.Open(ctx, change, r.locator, *options.Previous, r.record.Options); err != nil {
			return nil, err
		}
	}
	book := rules.Load(ctx, change, options.Docs)
	var unseen []page.Page
	for _, p := range pages {
		f, needed := change.File(p.Name), true
		governing := book.Digest(f.Paths())
		r.record.Files[f.Path], r.record.Diffs[f.Path] = f.Digest, history.Fingerprint(p, governing)
		if r.earlier != nil {
			p, needed = r.earlier.Unseen(p, governing)
		}
		if needed {
			unseen = append(unseen, p)
		}
	}
	r.unchanged = len(pages) - len(unseen)
	limit := relatedBytes
	if size(unseen) < size(pages)/2 {
		limit = relatedBytesAgain
	}
	packed := request.Pack(unseen)
	if len(packed) == 0 && r.earlier != nil && r.earlier.NeedsRuling() {
		packed = append(packed, nil)
	}
	if len(packed) > 0 {
		r.compose(ctx, options, book, packed, related.Find(ctx, change, packed, limit))
	}
	return r, context.Cause(ctx)
}

func size(pages []page.Page) (rows int) {
	for _, p := range pages {
		rows += len(p.Rows)
	}
	return rows
}

// compose writes the parts. An earlier finding goes with its file, or else with the first part.
func (r *Review) compose(
	ctx context.Context, options Options, book *rules.Book, packed [][]page.Page, related []string,
) {
	partOf, sent := map[string]int{}, map[string]bool{}
	for i, pages := range packed {
		for _, p := range pages {
			partOf[p.Name], sent[p.Name] = i, true
		}
	}
	messages := request.Messages(ctx, r.change)
	for i, pages := range packed {
		var part Part
		var governed []string
		for _, p := range pages {
			part.Files, governed = append(part.Files, p.Name), append(governed, r.change.File(p.Name).Paths()...)
		}
		req := request.Request{
			Change: r.change, Part: i + 1, Parts: len(packed), Pages: pages, Unchanged: r.unchanged,
			Adversarial: options.Adversarial, Focus: options.Focus,
			Rules: book.For(governed), Messages: messages, Related: related[i],
		}
		if r.earlier != nil {
			elsewhere := func(item findings.Item) bool { return partOf[item.File] != i }
			items := slices.DeleteFunc(r.earlier.Listed(), elsewhere)
			for _, item := range items {
				part.Earlier = append(part.Earlier, item.ID)
			}
			req.Earlier = r.earlier.Describe(ctx, items, sent)
		}
		part.Prompt = req.String()
		r.Parts = append(r.Parts, part)
	}
	r.Warnings = book.Warnings
}
