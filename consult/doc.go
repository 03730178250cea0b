// Package consult gets a second opinion from the OpenAI Codex CLI, which gets
// no shell: it reads a project through this package, and can never change it.
//
// Make one [Consultant] and share it. [Consultant.Ask] returns an answer,
// [Consultant.Edit] edits that were checked against the files, and
// [Consultant.Review] findings that were located in a git change.
// [Consultant.Check] tests the set-up, and [Consultant.Usage] totals the tokens.
//
// No type here can ask for a write, and zero values are the private ones:
// nothing is saved, and the web is not searched. An error is a
// [*schema.Failure] that names its cause, or else the context's own.
package consult
