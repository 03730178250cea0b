package schema

import "github.com/invopop/jsonschema"

// Status is the outcome of a [Check].
type Status string

// The statuses. Only Fail makes the consultant not ready.
const (
	OK   Status = "ok"
	Warn Status = "warn"
	Fail Status = "fail"
)

// JSONSchema lists the statuses.
func (Status) JSONSchema() *jsonschema.Schema { return Enum(OK, Warn, Fail) }

// Check is one probe of the Codex installation.
type Check struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
	Fix    string `json:"fix,omitempty"`
}

// PingResponse says whether a consultation can be expected to work.
type PingResponse struct {
	Message string  `json:"message"`
	Version string  `json:"version"`
	Ready   bool    `json:"ready" jsonschema_description:"False when any check fails."`
	Checks  []Check `json:"checks"`
}
