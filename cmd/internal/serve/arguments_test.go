package serve

import (
	"encoding/json"
	"testing"

	"github.com/alecthomas/assert/v2"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

type sample struct {
	Text    string           `json:"text"`
	Session *string          `json:"session,omitempty"`
	Search  schema.WebSearch `json:"search,omitempty"`
	List    []string         `json:"list,omitempty"`
	Flag    bool             `json:"flag,omitempty"`
	Limit   int              `json:"limit,omitempty" jsonschema:"minimum=1,maximum=100"`
	Config  struct {
		Model string `json:"model,omitempty"`
	} `json:"config,omitzero"`
}

// repairs maps arguments to what they decode to, or to a part of their error.
var repairs = map[string]string{
	`{"text":"t","session":null,"search":null,"list":null,"flag":null,"config":null}`: `{"text":"t"}`,

	`{"text":"t","session":"","search":"","list":"","flag":"","limit":""}`: `{"text":"t","session":""}`,

	`{"text":"[1]","list":"[\"a\",\"b\"]"}`:      `{"text":"[1]","list":["a","b"]}`,
	`{"text":"t","flag":"true","limit":"7"}`:     `{"text":"t","flag":true,"limit":7}`,
	`{"text":"t","config":"{\"model\":\"m\"}"}`:  `{"text":"t","config":{"model":"m"}}`,
	`{"text":"t","config":""}`:                   `{"text":"t"}`,
	`{ "te\u0078t" : "\u00e9\n\"\ud83d\ude00" }`: `{"text":"é\n\"😀"}`,
	`{"text":"t","wait_for_previous":true}`:      `{"text":"t"}`,
	`{"text":"t","wait_for_next":true}`:          `unknown argument "wait_for_next"`,
	`{"text":"t","list":"[id].tsx"}`:             `{"text":"t","list":["[id].tsx"]}`,
	`{"text":"t","list":"2027"}`:                 `{"text":"t","list":["2027"]}`,
	`{"text":"t","list":["",null,"a"]}`:          `{"text":"t","list":["a"]}`,
	`{"Text":"t"}`:                               `unknown argument "Text"; the valid names are text, session`,
	`{"text":"t","config":{"sandbox":1}}`:        `config: unknown argument "sandbox"; the valid names are model`,
	`{"text":null}`:                              "text is required",
	`{"text":7}`:                                 "text: must be a JSON string",
	`{"text":"t","flag":"yes"}`:                  "flag: must be a JSON boolean",
	`{"text":"t","list":["a",1]}`:                "list: item 2: must be a JSON string",
	`{"text":"t","search":"all"}`:                `search: "all" is not one of disabled, cached`,
	`{"text":"t","limit":0}`:                     "limit: must be at least 1",
	`{"text":"t","limit":101}`:                   "limit: must be at most 100",
	`{"text":"t","limit":1.5}`:                   "limit: must be a JSON integer",
	`[]`:                                         "must be a JSON object",
}

func TestArgumentRepair(t *testing.T) {
	for raw, want := range repairs {
		decoded, err := decodeArguments[sample](json.RawMessage(raw), schema.For[sample]())
		got := consulttest.JSON(decoded)
		if err != nil {
			got = err.Error()
		}
		consulttest.Contains(t, got, want)
	}
}

// What was repaired once is valid, and needs no more repair.
func FuzzArgumentRepair(f *testing.F) {
	for raw := range repairs {
		f.Add(raw)
	}
	s := schema.For[sample]()
	f.Fuzz(func(t *testing.T, raw string) {
		first, err := decodeArguments[sample](json.RawMessage(raw), s)
		if err != nil {
			return
		}
		second, err := decodeArguments[sample](json.RawMessage(consulttest.JSON(first)), s)
		assert.NoError(t, err)
		assert.Equal(t, first, second)
		assert.NoError(t, first.Search.Validate())
		assert.True(t, first.Limit <= 100)
	})
}
