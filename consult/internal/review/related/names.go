package related

import (
	"iter"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/review/outline"
)

// namesIn yields the identifiers of a line, and each pair such as ctx.args, which is
// rarer than either half. With each it says whether the line assigns to it.
func namesIn(text string) iter.Seq2[string, bool] {
	return func(yield func(string, bool) bool) {
		lastStart, lastEnd := 0, 0
		for start := 0; start < len(text); start++ {
			// The words of a message are no names, but a string of one word may be a key.
			if quote := text[start]; quote == '"' || quote == '\'' {
				inside, _, closed := strings.Cut(text[start+1:], string(quote))
				if closed && (strings.Count(inside, " ") > 1 && !strings.ContainsAny(inside, "{<") || inside == "") {
					start += len(inside) + 1
					continue
				}
			}
			end := start
			for end < len(text) && inName(text[end]) {
				end++
			}
			if end == start {
				continue
			}
			joint, rest := text[lastEnd:start], strings.TrimLeft(text[end:], `]"' `)
			paired := lastEnd > 0 && (joint == "." || joint == "->" || joint == "::")
			assigned := strings.HasPrefix(rest, "= ") || strings.HasPrefix(rest, ":= ")
			if !yield(text[start:end], assigned) || paired && !yield(text[lastStart:end], assigned) {
				return
			}
			lastStart, lastEnd, start = start, end, end-1
		}
	}
}

func inName(b byte) bool {
	return b == '_' || b >= utf8.RuneSelf || '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z'
}

// isPlain reports whether a name is one word in lower case, which unrelated code is likely to use too.
func isPlain(name string) bool { return strings.Trim(name, "abcdefghijklmnopqrstuvwxyz") == "" }

// isCode reports whether a line is neither blank, a comment, a sentence nor data.
func isCode(text string) bool {
	sentence := !strings.ContainsAny(text, "(=;{[") && strings.Count(strings.TrimSpace(text), " ") > 5
	return len(text) <= maxLineBytes && strings.TrimSpace(text) != "" && !sentence && !outline.IsComment(text)
}

// defines returns the name that a line declares for code elsewhere, or "". That rules out a local variable.
func defines(text string) string {
	kind, name := outline.Declares(text)
	first, rest, _ := strings.Cut(strings.TrimSpace(text), " ")
	local := !strings.HasPrefix(text, first) && slices.Contains([]string{"const", "let", "var", "val", "final"}, first)
	if kind == outline.Value && local && !strings.HasPrefix(rest, strings.ToUpper(name)) {
		return ""
	}
	return name
}

// commonWords are the keywords, built-in names and plain words that say nothing about a change.
var commonWords = sync.OnceValue(func() map[string]bool {
	words := map[string]bool{}
	for word := range strings.FieldsSeq(`abstract and any append are assert async await begin bool boolean break byte
		case catch char class const constructor continue def default defer del dict does double elif else elsif end
		enum err error except export exports extends extern false final finally float for from func function goto has
		impl implements import init instanceof int interface isinstance lambda len length let list long loop main make
		match mod module mut new nil none not null number object option override package pass print private protected
		pub public raise range require rescue result return self should sizeof some static str string struct super
		switch that the then this throw throws trait true try type typeof undefined unless unsigned use using value var
		void when where while will with yield`) {
		words[word] = true
	}
	return words
})

// isDistinctive reports whether a name is particular enough for its other places to help a reviewer.
func isDistinctive(name string) bool {
	// The language itself calls a name such as __init__.
	return len(name) >= 3 && name[0] > '9' && !commonWords()[strings.ToLower(name)] && !strings.HasSuffix(name, "__")
}

// isImport reports whether a line only makes a name known, or is one name of a list that may.
func isImport(text string) bool {
	first, rest, _ := strings.Cut(strings.TrimSpace(text), " ")
	if name, listed := strings.CutSuffix(first, ","); listed && rest == "" && !strings.ContainsAny(name, ".([") {
		return true
	}
	return slices.Contains([]string{"import", "from", "use", "using", "#include", "require"}, first) ||
		strings.Contains(text, "= require(")
}

// language returns one extension for all that share their names.
func language(name string) string {
	switch extension := filepath.Ext(name); extension {
	case ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte":
		return ".js"
	case ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".m", ".mm":
		return ".c"
	case ".kt", ".kts", ".scala", ".groovy":
		return ".java"
	case ".pyi", ".pyx":
		return ".py"
	case ".rake", ".erb":
		return ".rb"
	case ".exs":
		return ".ex"
	default:
		return extension
	}
}
