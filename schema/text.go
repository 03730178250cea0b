package schema

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// Field is an input of a consultation, named by its meaning. Its value is the
// plain words that stand for it where [Names] has no better spelling.
type Field string

// The inputs of one call.
const (
	FieldFiles       Field = "files"
	FieldIncludeDirs Field = "included directories"
	FieldDir         Field = "directory"
	FieldSession     Field = "session"
	FieldModel       Field = "model"
	FieldEffort      Field = "effort"
	FieldWebSearch   Field = "web search"
	FieldBase        Field = "base"
	FieldCommit      Field = "commit"
	FieldStaged      Field = "staged"
	FieldWhole       Field = "whole"
	FieldPaths       Field = "paths"
	FieldExclude     Field = "exclude"
	FieldPrevious    Field = "previous"
	FieldFocus       Field = "focus"
)

// The inputs that all calls of a consultant share.
const (
	FieldBin           Field = "the Bin option"
	FieldDefaultModel  Field = "the Model option"
	FieldFallbackModel Field = "the FallbackModel option"
	FieldDefaultEffort Field = "the Effort option"
	FieldTimeout       Field = "the Timeout option"
	FieldCommands      Field = "the Commands option"
	FieldSharedDirs    Field = "the IncludeDirs option"
)

// Names says how a program's users spell each field, such as --cwd for
// [FieldDir]. The nil map leaves every field in plain words.
type Names map[Field]string

// Of returns the spelling of a field.
func (n Names) Of(field Field) string { return cmp.Or(n[field], string(field)) }

// With returns a copy of n in which the spellings of more take precedence.
func (n Names) With(more Names) Names {
	all := Names{}
	maps.Copy(all, n)
	maps.Copy(all, more)
	return all
}

// Text is a message that may mention fields. They are spelt only when it is
// shown, so a file's name or a model's words inside it are never rewritten.
// The zero value is empty.
type Text struct {
	format string
	args   []any
}

// Textf is like [fmt.Sprintf], except that an argument which is a [Field] or a
// [Text] is spelt later. Give those the verb %s.
func Textf(format string, args ...any) Text { return Text{format, args} }

// Spell returns the message, with each field as names has it.
func (t Text) Spell(names Names) string {
	args := slices.Clone(t.args)
	for i, arg := range args {
		switch arg := arg.(type) {
		case Field:
			args[i] = names.Of(arg)
		case Text:
			args[i] = arg.Spell(names)
		}
	}
	return fmt.Sprintf(t.format, args...)
}

// String returns the message, with its fields in plain words.
func (t Text) String() string { return t.Spell(nil) }

// Map returns the message with change applied to all that it quotes: each
// argument that is a string or an error.
func (t Text) Map(change func(string) string) Text {
	t.args = slices.Clone(t.args)
	for i, arg := range t.args {
		switch arg := arg.(type) {
		case Text:
			t.args[i] = arg.Map(change)
		case string:
			t.args[i] = change(arg)
		case error:
			t.args[i] = change(arg.Error())
		}
	}
	return t
}
