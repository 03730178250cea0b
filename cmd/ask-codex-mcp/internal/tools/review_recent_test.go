package tools

import (
	"strconv"
	"testing"

	"github.com/alecthomas/assert/v2"

	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

func TestOnlyTheLatestReviewsAreKept(t *testing.T) {
	var recent recentReviews
	for i := range maxRecentReviews + 1 {
		recent.keep(schema.ReviewResponse{ReviewID: strconv.Itoa(i)})
	}
	_, err := recent.find("0")
	assert.Equal(t, schema.InvalidInput, schema.KindOf(err))
	oldest, err := recent.find("1")
	assert.NoError(t, err)
	assert.Equal(t, &schema.ReviewResponse{ReviewID: "1"}, oldest)
}
