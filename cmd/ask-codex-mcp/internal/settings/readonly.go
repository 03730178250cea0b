package settings

import (
	"fmt"
	"slices"
	"strings"
)

// readOnly is the only sandbox mode.
const readOnly = "read-only"

// CheckSandbox refuses any sandbox mode but [readOnly], with advice on how else
// to get changes. Empty means unset.
func CheckSandbox(mode, advice string) error {
	if mode == "" || mode == readOnly {
		return nil
	}
	return fmt.Errorf("%.80q is refused, because this server is read-only and never lets Codex write. "+
		"Set it to %s. %s", mode, readOnly, advice)
}

// CheckApproval accepts Codex's approval policies, which all run as never:
// nobody can approve, and nothing escalates. Empty means unset.
func CheckApproval(policy string) error {
	policies := []string{"never", "on-failure", "on-request", "untrusted"}
	if policy == "" || slices.Contains(policies, policy) {
		return nil
	}
	return fmt.Errorf("%.80q is not one of %s", policy, strings.Join(policies, ", "))
}
