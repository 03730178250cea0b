package settings

import (
	"fmt"
	"slices"
	"strings"
)

// ReadOnly is the only sandbox mode.
const ReadOnly = "read-only"

// CheckSandbox refuses any sandbox mode but [ReadOnly], with advice on how else
// to get changes. Empty means unset.
func CheckSandbox(mode, advice string) error {
	if mode == "" || mode == ReadOnly {
		return nil
	}
	return fmt.Errorf("%.80q is refused, because this server is read-only and never lets Codex write. Set it to %s. %s", mode, ReadOnly, advice)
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
