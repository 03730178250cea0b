package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/consulttest"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

const (
	committed = "def total(items):\n    return sum(item.price * item.quantity for item in items)\n"
	division  = "    return total(items) / sum(item.quantity for item in items)"
	query     = `    return db.execute(f"SELECT * FROM orders WHERE id = {order_id}").fetchone()`
	changed   = committed + "\n\ndef average_price(items):\n" + division + "\n" +
		"\n\ndef find_order(db, order_id):\n" + query + "\n"
)

// makeProject makes a repository whose uncommitted change has two bugs and a secret.
func makeProject(dir string) error {
	write := func(name, text string) error { return os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600) }
	return cmp.Or(
		os.Mkdir(dir, 0o755),
		write("cart.py", committed),
		git(dir, "", "init", "--quiet"),
		git(dir, "", "add", "."),
		git(dir, "", "-c", "user.name=Demo", "-c", "user.email=demo@example.com", "commit", "--quiet", "-m", "Start"),
		write("cart.py", changed),
		write(".env", "DB_PASSWORD=made-up\n"),
	)
}

// git runs git apart from the user's settings and hooks, and prints what it says.
func git(dir, stdin string, args ...string) error {
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Env = dir, consulttest.GitEnv()
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), os.Stdout, os.Stdout
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("git %s: %w", strings.Join(args, " "), err)
	}
	return nil
}

// script answers the tour.
func script(r consulttest.Request) consulttest.Reply {
	switch {
	case strings.Contains(string(r.Schema), "earlier"):
		return consulttest.Say(consulttest.JSON(secondReview(r.Prompt)))
	case r.Schema != nil:
		return consulttest.Say(consulttest.JSON(firstReview()))
	}
	files := []string{"cart.py", ".env"}
	if len(r.Outputs) < len(files) {
		return consulttest.Use("read_file", fmt.Sprintf(`{"path":%q}`, files[len(r.Outputs)]))
	}
	var answer []string
	for i, file := range files {
		_, output, _ := strings.Cut(r.Outputs[i], "Output:\n")
		answer = append(answer, fmt.Sprintf("read_file %s gave me:\n%s", file, strings.TrimSpace(output)))
	}
	return consulttest.Say(strings.Join(answer, "\n\n"))
}

// firstReview has a wrong line and a made-up file, to show the checks at work.
func firstReview() schema.ReviewAnswer {
	return schema.ReviewAnswer{
		Summary: "Adds an average price and an order lookup. Not safe to merge.",
		Findings: []schema.Claim{{
			Severity: schema.Medium, Title: "An empty cart divides by zero", File: "cart.py", Line: 6, Quote: division,
			Explanation: "average_price([]) raises ZeroDivisionError.",
			Replacement: new("    count = sum(item.quantity for item in items)\n" +
				"    return total(items) / count if count else 0"),
		}, {
			Severity: schema.Critical, Title: "SQL injection through order_id", File: "cart.py", Line: 42, Quote: query,
			Explanation: `An order_id of "0 OR 1=1" returns another customer's order.`,
			Replacement: new(`    return db.execute("SELECT * FROM orders WHERE id = ?", (order_id,)).fetchone()`),
		}, {
			Severity: schema.High, Title: "The lock is never released", File: "ghost.py", Line: 999,
			Quote: "lock.acquire()", Explanation: "A second call hangs.",
		}},
	}
}

// secondReview rules on each earlier finding that the prompt lists.
func secondReview(prompt string) (answer schema.SecondReviewAnswer) {
	answer.Summary, answer.Findings = "Both defects are fixed, and there is no lock.", []schema.Claim{}
	for _, listed := range regexp.MustCompile(`(?m)^id (\S+), \w+, in (\S+)`).FindAllStringSubmatch(prompt, -1) {
		ruling := schema.Ruling{ID: listed[1], Status: string(schema.Fixed)}
		if listed[2] == "ghost.py" {
			ruling.Status = string(schema.Withdrawn)
		}
		answer.Earlier = append(answer.Earlier, ruling)
	}
	return answer
}
