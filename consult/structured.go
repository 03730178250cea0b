package consult

import (
	"bytes"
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
	// The keys are looked for again, since JSON's escapes may have spelt one in another way.
	if json.Unmarshal([]byte(c.hideKeys(onlyObject(text))), &answer) != nil || !valid(answer) {
		return answer, schema.Failf(schema.BadAnswer,
			"Codex did not answer in the required JSON form. Its answer began: %.500q", strings.TrimSpace(text),
		).WithFix("Ask again, or use a model that supports structured output")
	}
	return answer, nil
}

// onlyObject returns the JSON object in a text, written in one standard way, without a Markdown fence or
// sentences around it. If the text has a second object, even a broken one, either might be the answer,
// and the result is empty.
func onlyObject(text string) string {
	var object []byte
	for {
		start := strings.IndexByte(text, '{')
		if start < 0 {
			return string(object)
		}
		if !strings.HasPrefix(strings.TrimLeft(text[start+1:], " \t\r\n"), `"`) {
			text = text[start+1:]
			continue
		}
		var value any
		decoder := json.NewDecoder(strings.NewReader(text[start:]))
		decoder.UseNumber()
		if decoder.Decode(&value) != nil {
			return ""
		}
		found, _ := json.Marshal(value) // what was decoded can be encoded
		if object != nil && !bytes.Equal(object, found) {
			return ""
		}
		object, text = found, text[start+int(decoder.InputOffset()):]
	}
}
