package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

const committed = `def total(items):
    return sum(item.price * item.quantity for item in items)
`

const changed = committed + `

def average_price(items):
    return total(items) / sum(item.quantity for item in items)


def find_order(db, order_id):
    return db.execute(f"SELECT * FROM orders WHERE id = {order_id}").fetchone()
`

// makeProject makes a repository whose uncommitted change has two bugs and a secret.
func makeProject(dir string) error {
	write := func(name, text string) error { return os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600) }
	if err := errors.Join(os.Mkdir(dir, 0o755), write("cart.py", committed)); err != nil {
		return err
	}
	for _, args := range []string{"init -q", "add .", "-c user.name=Demo -c user.email=demo@example.com -c commit.gpgSign=false commit -q --no-verify -m Start"} {
		git := exec.Command("git", strings.Fields(args)...)
		git.Dir = dir
		if out, err := git.CombinedOutput(); err != nil {
			return fmt.Errorf("git %s: %w\n%s", args, err, out)
		}
	}
	return errors.Join(write("cart.py", changed), write(".env", "DB_PASSWORD=made-up\n"))
}

// script answers the tour. Its review has a wrong line and a made-up file, to show the checks at work.
func script(r consulttest.Request) consulttest.Reply {
	const division = "    return total(items) / sum(item.quantity for item in items)"
	switch {
	case strings.Contains(string(r.Schema), "findings"):
		return consulttest.Say(consulttest.JSON(schema.ReviewAnswer{Summary: "Adds an average price and an order lookup. Not safe to merge.", Findings: []schema.Claim{
			{
				Severity: schema.Medium, Title: "An empty cart divides by zero", File: "cart.py", Line: 6, Quote: division,
				Explanation: "average_price([]) raises ZeroDivisionError.",
			},
			{
				Severity: schema.Critical, Title: "SQL injection through order_id", File: "cart.py", Line: 42, Quote: `db.execute(f"SELECT * FROM orders`,
				Explanation: `An order_id of "0 OR 1=1" returns another customer's order.`, Suggestion: "Pass order_id as a query parameter.",
			},
			{Severity: schema.High, Title: "The lock is never released", File: "ghost.py", Line: 999, Quote: "lock.acquire()", Explanation: "A second call hangs."},
		}}))
	case strings.Contains(string(r.Schema), "edits"):
		return consulttest.Say(consulttest.JSON(schema.EditAnswer{Summary: "An empty cart now averages to 0.", Edits: []schema.Edit{{
			Action: schema.Replace, File: "cart.py", OldCode: division, Description: "Guard the division",
			NewCode: "    count = sum(item.quantity for item in items)\n    return total(items) / count if count else 0",
		}}}))
	case len(r.Outputs) == 0:
		return consulttest.Shell("touch proof.txt")
	}
	_, output, _ := strings.Cut(r.Outputs[0], "Output:\n")
	return consulttest.Say("The shell said: " + strings.TrimSpace(output))
}
