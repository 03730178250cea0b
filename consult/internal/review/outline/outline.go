// Package outline guesses the structure of source code in any language, from
// its indentation and a few regular expressions. A wrong guess costs a reviewer
// some context, and nothing else.
package outline

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Kind is what a line declares.
type Kind int

// The kinds.
const (
	Nothing Kind = iota
	Value
	Type
	Function
)

// maxLineBytes is the length past which a line is data, not a declaration.
const maxLineBytes = 240

type form struct {
	kind    Kind
	pattern *regexp.Regexp // captures the name
}

// forms are tried in order on a line without its indentation.
var forms = sync.OnceValue(func() []form {
	const (
		name      = `([A-Za-z_$][\w$]*)`
		modifiers = `^(?:(?:export|default|pub(?:\(\w+\))?|public|private|protected|internal|static|final|abstract|` +
			`sealed|async|unsafe|extern|const|override|open|data|local|declare|typedef|readonly|partial)\s+)*`
		control = `^(?:if|else|elif|elsif|for|foreach|while|until|switch|match|case|when|try|catch|except|with|using|` +
			`return|throw|raise|yield|await|new|go|defer|assert|not|and|or|in|do|synchronized|import|from)\b`
	)
	compile := regexp.MustCompile
	return []form{
		{Nothing, compile(control + `()`)},
		{Function, compile(modifiers + `(?:def|defp|func|fn|fun|sub|function\s*\*?|macro_rules!)\s+` +
			`(?:\([^)]*\)\s*|\w+[.:])?` + name)},
		{Function, compile(`^(?:[\w$.]+\s+)*(?:[\w$]+\.)*` + name + `\s*(?::[^=(]*=|:=|=|:)\s*(?:async\s+)?` +
			`(?:function\b|lambda\b|func\(|(?:\([^()]*\)|\w+)\s*(?::[^=]+)?=>)`)},
		{Type, compile(modifiers + `(?:class|struct|enum|union|interface|trait|type|module|object|record|` +
			`impl(?:<.*?>)?(?:.* for)?)\s+` + name + `\s*(?:$|[^\w\s*$]|\w[^(;]*$|\w.*\{)`)},
		// A callback has no name.
		{Function, compile(`(?:=>|->|\bfunc(?:tion)?\b[^{]*)\s*\{$()`)},
		// Elsewhere a function is a name and its parameters, after a type or before a brace.
		{Function, compile(`^(?:[\w:<>,.?\[\]*&]+\s+[*&]*)+(?:\w+::)*` + name + `\s*\((?:[^;]*$|.*\{)`)},
		{Function, compile(`^` + name + `\s*\([^;"']*\)[^;=()]*\{$`)},
		{Value, compile(`^(?:(?:public|private|protected|static|final)\s+)+[\w<>,.?\[\] ]+\s` + name + `\s*[=;]`)},
		{Value, compile(modifiers + `(?:const|let|var|val|static|#\s*define)\s+(?:mut\s+)?` +
			name + `\s*(?:[=:(]|\s\S)`)},
		{Value, compile(`^([A-Z][A-Z\d_]+)\s*(?::[^=]+)?=[^=]`)},
		{Value, compile(`^` + name + `:\s*\{$`)},
	}
})

// unindentedForms are tried next, on the line as it is.
var unindentedForms = sync.OnceValue(func() []form {
	return []form{
		{Value, regexp.MustCompile(`^(\w+)\s*(?::[^=]+)?=[^=]`)},
		// In C, the type may be on the line above and the brace on the line below.
		{Function, regexp.MustCompile(`^(\w+)\s*\((?:void\)|\w+\*?\s+\**\w)[^;]*$`)},
	}
})

// Declares returns what a line declares. A function may have no name.
func Declares(line string) (kind Kind, name string) {
	if len(line) > maxLineBytes || IsComment(line) {
		return Nothing, ""
	}
	code := strings.TrimSpace(line)
	for _, f := range forms() {
		if match := f.pattern.FindStringSubmatch(code); match != nil {
			return f.kind, match[1]
		}
	}
	for _, f := range unindentedForms() {
		if match := f.pattern.FindStringSubmatch(line); match != nil {
			return f.kind, match[1]
		}
	}
	return Nothing, ""
}

// IsComment reports whether a line holds only a comment.
func IsComment(line string) bool {
	code := strings.TrimSpace(line)
	return code == "*" || code == "#" || startsWith(code, "//", "/*", "* ", "*/", "# ", "-- ")
}

// Enclosing returns the lines that open the blocks around lines[at], innermost
// first. It looks no further up than lines[from].
func Enclosing(lines []string, at, from int) (openers []int) {
	for at+1 < len(lines) && strings.TrimSpace(lines[at]) == "" {
		at++
	}
	depth := indent(lines[at])
	if closes(lines[at]) {
		depth++
	}
	for i := at - 1; i >= from && depth > 0; i-- {
		if n := indent(lines[i]); n < depth && !aside(lines[i]) && !closes(lines[i]) {
			openers, depth = append(openers, i), n
		}
	}
	return openers
}

// End returns the line after the block that lines[start] opens, or start+limit if that comes first.
func End(lines []string, start, limit int) int {
	depth, end := indent(lines[start]), start+1
	for i := start + 1; i < min(len(lines), start+limit); i++ {
		code := strings.TrimSpace(lines[i])
		switch n := indent(lines[i]); {
		case code == "", n <= depth && aside(code):
		case n > depth, n == depth && closes(code):
			end = i + 1
		default:
			return end
		}
	}
	return end
}

func indent(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// closes reports whether a line goes on with, or ends, what a line above it opened at the same indentation.
func closes(line string) bool {
	code := strings.TrimSpace(line)
	return code == "end" || code == "where" || startsWith(code, ")", "]", "}", "{", "rescue", "ensure")
}

// aside reports whether a line's indentation says nothing: it is blank, a comment, a directive or a label.
func aside(line string) bool {
	code := strings.TrimSpace(line)
	label, isLabel := strings.CutSuffix(code, ":")
	return code == "" || code[0] == '#' || IsComment(code) || isLabel && !strings.ContainsAny(label, " (")
}

func startsWith(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

var testPath = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(^|/)(tests?|specs?|__tests__|testdata|fixtures|e2e)/|(^|/)(test_|conftest\.)|` +
		`[._-](tests?|spec|test-d)\.\w+$|[a-z](Tests?|Spec)\.\w+$`)
})

// IsTest reports whether a path is that of a test.
func IsTest(name string) bool { return testPath().MatchString(name) }

// IsDocument reports whether a path is that of prose.
func IsDocument(name string) bool {
	switch base := path.Base(name); strings.ToLower(path.Ext(base)) {
	case ".md", ".mdx", ".markdown", ".rst", ".adoc", ".txt":
		return base != "CMakeLists.txt"
	case "":
		return startsWith(base, "README", "CHANGE", "LICENSE", "NEWS", "HISTORY", "AUTHORS")
	}
	return false
}
