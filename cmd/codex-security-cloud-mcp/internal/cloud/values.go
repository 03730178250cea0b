package cloud

import (
	"slices"

	"github.com/invopop/jsonschema"

	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// Criticality is how much a finding matters.
type Criticality string

// JSONSchema lists the criticalities, worst first.
func (Criticality) JSONSchema() *jsonschema.Schema {
	return schema.Enum("critical", "high", "medium", "low", "informational")
}

// Sort is the order of a list of findings.
type Sort string

// JSONSchema lists the orders.
func (Sort) JSONSchema() *jsonschema.Schema {
	return schema.Enum("sev_desc", "date_desc", "commit_date_desc")
}

// Section is a group of statuses. Empty means [Open].
type Section string

// The sections.
const (
	Open   Section = "open"
	Closed Section = "closed"
)

// JSONSchema lists the sections.
func (Section) JSONSchema() *jsonschema.Schema { return schema.Enum(Open, Closed) }

func (s Section) statuses() []string {
	if s == Closed {
		return []string{string(Fixed), "wontfix", "duplicate", "false_positive"}
	}
	return []string{statusNew, "triaged", "in_progress"}
}

// Holds reports whether a finding with the given status belongs to s.
func (s Section) Holds(status string) bool { return slices.Contains(s.statuses(), status) }

const statusNew = "new"

// Resolution is the status of a closed finding.
type Resolution string

// Fixed is the resolution of a finding whose cause is gone.
const Fixed Resolution = "fixed"

// JSONSchema lists the resolutions.
func (Resolution) JSONSchema() *jsonschema.Schema { return schema.Enum(Closed.statuses()...) }
