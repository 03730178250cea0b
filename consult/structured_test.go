package consult

import (
	"encoding/json"
	"testing"

	"github.com/alecthomas/assert/v2"
)

func TestOnlyObject(t *testing.T) {
	const object = `{"a":[{"b":"` + "```" + ` {\"c\"}"}],"n":12345678901234567890}`
	for _, text := range []string{
		object, "\ufeff" + object, "```json\r\n" + object + "\r\n```", "In `f() {}`:\n" + object + "\nThat is all }.",
		object + "\n" + object,
	} {
		assert.Equal(t, object, onlyObject(text), "%q", text)
	}
	for _, text := range []string{"", "No.", object[:len(object)-1], object + ` or {"a":[]}`, object + ` No: {"a":[`} {
		assert.Equal(t, "", onlyObject(text), "%q", text)
	}
}

func FuzzOnlyObject(f *testing.F) {
	f.Add("So: ```\n{ \"a\": {\"b\": \"\\u0063\"}}\n``` {x}")
	f.Fuzz(func(t *testing.T, text string) {
		object := onlyObject(text)
		assert.True(t, object == "" || json.Valid([]byte(object)))
		assert.Equal(t, object, onlyObject("```json\n"+object+"\n```"))
	})
}
