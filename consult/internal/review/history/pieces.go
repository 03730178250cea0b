package history

import (
	"hash/crc32"
	"slices"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review/changes"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review/page"
)

const (
	// A piece has about pieceRows rows, and at most four times as many.
	pieceRows = 16
	// A page of up to smallPage bytes is sent again whole if any of it has changed.
	smallPage = 8 << 10
)

// piece is a run of a page's rows. Its digest also covers the piece before it, so that a
// removal or a move shows. It does not cover line numbers.
type piece struct {
	rows   []page.Row
	digest string
}

// split cuts a page where its content says, so that an edit in one place leaves the other pieces as they were.
// rules is the digest of the rules under which the page is reviewed.
func split(p page.Page, rules string) (pieces []piece) {
	before := changes.Digest(p.Notes...)
	var texts []string
	end := func(at int, last string) {
		own := changes.Digest(texts...)
		pieces = append(pieces, piece{p.Rows[at-len(texts) : at], changes.Digest(rules, before, own, last)})
		before, texts = own, nil
	}
	for i, row := range p.Rows {
		texts = append(texts, string(row.Mark)+row.Text)
		boundary := crc32.ChecksumIEEE([]byte(row.Text))%pieceRows == 1 && len(texts) >= pieceRows/4
		if i+1 < len(p.Rows) && (boundary || len(texts) == 4*pieceRows) {
			end(i+1, "")
		}
	}
	end(len(p.Rows), "last")
	return pieces
}

// Fingerprint returns what a record keeps of a page.
func Fingerprint(p page.Page, rules string) string {
	var digests []string
	for _, piece := range split(p, rules) {
		digests = append(digests, piece.digest)
	}
	return strings.Join(digests, " ")
}

// Unseen returns what must be sent of a page, and false if the earlier review covered all of it.
func (e *Earlier) Unseen(p page.Page, rules string) (_ page.Page, needed bool) {
	recorded := e.record.Diffs[p.Name]
	if recorded == Fingerprint(p, rules) {
		return p, e.outdated[p.Name]
	} else if len(p.String()) <= smallPage {
		return p, true
	}
	seen := map[string]bool{}
	for digest := range strings.FieldsSeq(recorded) {
		seen[digest] = true
	}
	pieces := split(p, rules)
	var rows []page.Row
	leftOut := false
	for i, piece := range pieces {
		// The piece after a new one is new as well, and the one before it is its context.
		if !seen[piece.digest] || i+1 < len(pieces) && !seen[pieces[i+1].digest] {
			rows = append(rows, piece.rows...)
		} else if leftOut = true; len(rows) == 0 || rows[len(rows)-1].Mark != page.Gap {
			rows = append(rows, page.Row{Mark: page.Gap})
		}
	}
	if leftOut && len(rows) > 1 {
		p.Rows, p.Notes = rows, append(slices.Clip(p.Notes), "what an earlier review saw is left out")
	}
	return p, true
}
