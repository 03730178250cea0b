package consult

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// consultFor gets an answer of type T. Codex passes the schema on to the model
// and does not check the reply, so valid says whether it has all that it must.
func consultFor[T any](ctx context.Context, c *call, q question, valid func(T) bool) (answer T, err error) {
	if q.schema, err = json.Marshal(schema.Strict[T]()); err != nil {
		return answer, err
	}
	text, err := c.consult(ctx, q)
	if err != nil {
		return answer, err
	}
	if json.Unmarshal([]byte(text), &answer) != nil || !valid(answer) {
		return answer, schema.Failf(schema.BadAnswer,
			"Codex did not answer in the required JSON form. Ask again, or use a model that supports structured output. Its answer began: %.500q",
			strings.TrimSpace(text))
	}
	return answer, nil
}
