package render

import (
	"crypto/sha256"
	"fmt"
	"strings"
)

// Patch renders a patch for git apply, so none of its bytes can be escaped. If a CI log would take a part of it for
// a workflow command, it is put between two lines that turn those off and on again, which git apply passes over.
func Patch(patch string) string {
	// To a log, a lone carriage return starts a line too.
	if logged := strings.ReplaceAll(patch, "\r", "\n"); escapeCommands(logged) == logged {
		return patch
	}
	// A patch cannot hold its own hash, so it cannot turn commands back on.
	return fmt.Sprintf("::stop-commands::%x\n%s::%[1]x::\n", sha256.Sum256([]byte(patch)), patch)
}
