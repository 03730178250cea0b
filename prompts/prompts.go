// Package prompts holds the texts written for models: instructions for Codex
// and for the calling assistant, and the slash commands.
package prompts

import _ "embed"

// Base replaces Codex's base instructions, which teach a shell, in asks and edits.
//
//go:embed instructions/base.md
var Base string

// Tools teaches the reading tools. It follows any base instructions, and starts with [ToolsHeading].
//
//go:embed instructions/tools.md
var Tools string

// ToolsHeading is the first line of [Tools], by which it is found in a saved thread's instructions.
const ToolsHeading = "# Reading the project\n"

// Consultant tells Codex its role, on the first turn of a thread.
//
//go:embed instructions/consultant.md
var Consultant string

// Edit tells Codex how to propose edits.
//
//go:embed instructions/edit.md
var Edit string

// Review replaces Codex's base instructions in a review.
//
//go:embed instructions/review.md
var Review string

// ReviewWhole is added to a review of files as they are.
//
//go:embed instructions/review-whole.md
var ReviewWhole string

// ReviewAgain is added to a review that lists the findings of an earlier one.
//
//go:embed instructions/review-again.md
var ReviewAgain string

// Adversarial is added to a review that should try to break the change.
//
//go:embed instructions/adversarial.md
var Adversarial string

// Server tells an assistant when to consult Codex and how to weigh the answer.
//
//go:embed instructions/server.md
var Server string

// Adapter is [Server] for the servers whose tools have other names.
//
//go:embed instructions/adapter.md
var Adapter string
