package tools

import (
	"slices"
	"sync"

	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

const maxRecentReviews = 32

// recentReviews holds a server's latest reviews, for later ones to follow. The zero value is empty and ready.
type recentReviews struct {
	mu sync.Mutex
	// reviews are oldest first.
	reviews []*schema.ReviewResponse
}

// keep adds a review, and forgets the oldest if there are too many.
func (r *recentReviews) keep(review schema.ReviewResponse) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.reviews = append(r.reviews, &review)
	r.reviews = slices.Delete(r.reviews, 0, max(len(r.reviews)-maxRecentReviews, 0))
}

// find returns the review with an id, or nil if id is empty.
func (r *recentReviews) find(id string) (*schema.ReviewResponse, error) {
	if id == "" {
		return nil, nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, review := range slices.Backward(r.reviews) {
		if review.ReviewID == id {
			return review, nil
		}
	}
	return nil, schema.Invalidf(schema.FieldPrevious,
		"%.80q is not the reviewId of a review that this server remembers: it keeps the last %d, until it restarts",
		id, maxRecentReviews).WithFix("Review again without %s", schema.FieldPrevious)
}
