package edits_test

import (
	"testing"

	"github.com/alecthomas/assert/v2"
)

// attempt is one edit of a file, and the file after it or a part of the reason for its rejection.
type attempt struct {
	name, before     string
	line             int
	oldCode, newCode string
	want             string
}

func TestForgiven(t *testing.T) {
	t.Parallel()
	for _, c := range []attempt{
		{"a token beside a longer one", "n = 100\nn = 10\n", 0, "n = 10", "n = 20", "n = 100\nn = 20\n"},
		{"spaces on a blank line", "a\n  \nb\n", 1, "a\n\nb", "a\n\nc", "a\n  \nc\n"},
		{"a blank line is removed", "a\n  \nb\nc\n", 2, "\nb\n", "d\n", "a\nd\nc\n"},
		{"trailing blanks", "a \r\nb\t\r\n", 1, "a\nb\n", "a\nx\nb\n", "a \r\nx\r\nb\t\r\n"},
		{"no-break space", "f(1, \"a\u00a0b\", 2)\n", 1, `f(1, "a b", 2)`, `f(3, "a b", 4)`, "f(3, \"a\u00a0b\", 4)\n"},
		{"a moved line", "a\u00a0b\nc\nd\n", 1, "a b\nc\nd\n", "c\nd\na b\n", "c\nd\na\u00a0b\n"},
		{"decomposed accent", "cafe\u0301 = 1\n", 1, "café = 1", "café = 2", "cafe\u0301 = 2\n"},
		{"straightened quotes", "say(\"it’s\", 1)\n", 1, `say("it's", 1)`, `say("it's", 2)`, "say(\"it’s\", 2)\n"},
		{"curled quotes", "x = \"a\"\n", 1, "x = “a”", "x = “b”", "x = \"b\"\n"},
		{"a line number off by one", "x\na\nb\nx\n", 3, "x", "y", "x\na\nb\ny\n"},
		{"numbers in both", "a\n\tb\n", 0, "1\ta\n2\t\tb", "1\ta\n2\t\tc", "a\n\tc\n"},
		{"numbers say which", "x\na\nx\n", 0, "3|x", "y", "x\na\ny\n"},
		{"numbers with tabs in newCode", "a\nb\n", 2, "b\n", "2\tc\n3\n4\td\n", "a\nc\n\nd\n"},
		{"numbers with bars in newCode", "a\nb\n", 2, "b", "2|c\n3|d", "a\nc\nd\n"},
		{"numbers that are data", "1\ta\n2\tb\n", 2, "2\tb", "2\tc\n3\td", "1\ta\n2\tc\n3\td\n"},
		{"a bar that is code", "m {\n  _ => a\n", 2, "  _ => a", "  64|65 => a", "m {\n  64|65 => a\n"},
		{"fences", "a\nb\n", 1, "```go\na\n```", "```go\nc\n```", "c\nb\n"},
		{"a fence in newCode", "a\nb\n", 1, "a\n", "```\nc\n```\n", "c\nb\n"},
		{"a fenced line is removed", "a\nb\n", 1, "```\na\n```", "", "b\n"},
		{"backticks", "a\n", 1, "`a`", "`b`", "b\n"},
		{"backticks that are code", "x = a\n", 1, "a", "`a`", "x = `a`\n"},
		{"shifted left", "\tif a {\n\t\tb\n", 1, "if a {\n\tb\n", "if a {\n\tb\n\tc\n", "\tif a {\n\t\tb\n\t\tc\n"},
		{"spaces for tabs", "\ta\n", 1, "    a", "    if x {\n        b\n    }", "\tif x {\n\t\tb\n\t}\n"},
		{"a removed line takes its indent", "\ta\n\tb\n", 1, "a\n", "", "\tb\n"},
		{"a quote after the indent", "\ta\n", 1, "a", "b\n\ta", "\tb\n\ta\n"},
		{"one more blank line", "a\n\nb\n", 1, "a\n", "a\n\n", "a\n\n\nb\n"},
		{"one more bracket", "h(f(x))\n", 1, "f(x)", "g(f(x))", "h(g(f(x)))\n"},
		{"a part of a sentence", "これは古い文です。\n", 1, "古い", "新しい", "これは新しい文です。\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			result, after := newWorkspace(t, top, files{"f": c.before}).
				check(t, replace("f", c.line, c.oldCode, c.newCode))
			noneRejected(t, result)
			assert.Equal(t, c.want, after["f"])
		})
	}
}

func TestNotForgiven(t *testing.T) {
	t.Parallel()
	for _, c := range []attempt{
		{"inside a number", "limit = 100\n", 1, "limit = 10", "limit = 20", "not found"},
		{"before a fraction", "limit = 10.5\n", 1, "limit = 10", "limit = 20", "not found"},
		{"inside a name", "größe = 1\n", 1, "e = 1", "e = 2", "not found"},
		{"inside a name with hyphens", "background-color: red\n", 1, "color: red", "color: blue", "not found"},
		{"inside an operator", "a <= b\n", 1, "a <", "a <=", "not found"},
		{"inside an indent", "        a\n", 1, "    a", "    b\n    a", "indentation"},
		{"a number is no blank line", "a\n\n100\n", 2, "2\n", "3\n", "not found"},
		{"made before", "pub struct Bin {\n", 1, "struct Bin {", "pub struct Bin {", "already made"},
		{"made after", "import a\nimport b\n", 1, "import a\n", "import a\nimport b\n", "already made"},
		{"made as a comment", "// f()\n", 1, "f()", "// f()", "already made"},
		{"half made before", "pub struct Bin(u8)\n", 1, "struct Bin(u8)", "pub struct Bin(u16)", "already made"},
		{"half made after", "f(a);\n", 1, "f(a)", "await f(a);", "already made"},
		{"between two places", "x\na\nx\n", 2, "x", "y", "ambiguous"},
		{"off by two", "x\na\nb\nc\nd\nx\n", 4, "x", "y", "ambiguous"},
		{"two lookalikes", "a\u00a0b\nc\na\u202fb\n", 0, "a b", "d", "ambiguous"},
		{"exact, but elsewhere", "a\u00a0b\nc\nd\ne\na b\n", 1, "a b", "x", "ambiguous"},
		{"curled quotes in new text", "x = \"a\"\n", 1, "x = “a”", "x = “a” + “b”", "look like"},
		{"some lines numbered", "a\nb\n", 2, "b", "2\tb\nc", "line numbers"},
		{"other numbers", "a\nb\n", 2, "b", "40|c", "line numbers"},
		{"a number inside a line", "a = 1\n", 1, "1", "1\ta = 2", "line numbers"},
		{"numbers on a row of numbers", "7\ta\n", 1, "1\t7\ta", "7\tb", "line numbers"},
		{"backticks to remove", "a b\n", 1, "`a`", "c", "backticks"},
		{"two ways to indent", "    a\n    b\n", 1, "  a\n  b", "  a\n    c", "indentation"},
		{"only oldCode is shifted", "\ta\n\tb\n", 1, "a\nb", "\ta\n\tc", "indentation"},
		{"later lines lack the indent", "    a\n", 1, "a", "b\na", "indentation"},
		{"a block lacks the indent", "    a\n", 1, "a", "if b:\n    a", "indentation"},
		{"the indent twice", "    a\n", 1, "a", "    b", "indentation"},
		{"an ellipsis", "a\nb\nc\n", 1, "a\n...\nc", "d", "not found"},
		{"a diff", "a\n", 1, "-a", "+b", "not found"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			edit := replace("f", c.line, c.oldCode, c.newCode)
			onlyRejected(t, newWorkspace(t, top, files{"f": c.before}).verify(t, edit), edit, c.want)
		})
	}
}

func TestWrappedNewFiles(t *testing.T) {
	t.Parallel()
	const fenced, numbered = "```go\na\n```\n", "1\ta\n2\tb\n"
	edit := create("n.go", numbered)
	result, after := newWorkspace(t, top, files{}).
		check(t, create("f.go", fenced), create("f.md", fenced), create("n.tsv", numbered), edit)
	onlyRejected(t, result, edit, "line numbers")
	assert.Equal(t, files{"f.go": "a\n", "f.md": fenced, "n.tsv": numbered}, after)
}

func TestPathsFromADiff(t *testing.T) {
	t.Parallel()
	result, after := newWorkspace(t, subdirectory, files{"src/f": "a\n", "g": "a\n", "old": ""}).check(t,
		replace("a/src/f", 1, "a", "b"), replace("b/g", 1, "a", "b"), remove("a/old", ""), create("b/src/new", "c"))
	noneRejected(t, result)
	assert.Equal(t, files{"src/f": "b\n", "g": "b\n", "src/new": "c"}, after)

	result, after = newWorkspace(t, top, files{"b/f": "a\n", "f": "a\n"}).
		check(t, replace("b/f", 1, "a", "b"), create("b/new", "c"))
	noneRejected(t, result)
	assert.Equal(t, files{"b/f": "b\n", "f": "a\n", "b/new": "c"}, after, "with a real directory b")

	w := newWorkspace(t, top, files{"f": "a\n", "a/other": ""})
	for reason, edit := range map[string]list{
		"may mean": {create("b/new", "c")}, "already exists": {create("b/f", "c")},
		"does not exist": {remove("a/f", "")},
	} {
		onlyRejected(t, w.verify(t, edit...), edit[0], reason)
	}
}
