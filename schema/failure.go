package schema

import (
	"errors"
	"strings"
)

// Kind names the cause of a [Failure] for a program to act on.
type Kind string

// The kinds of failure.
const (
	InvalidInput    Kind = "invalid_input"
	CodexMissing    Kind = "codex_missing"
	Auth            Kind = "auth"
	Quota           Kind = "quota"
	ModelRefused    Kind = "model"
	Session         Kind = "session"
	ContextOverflow Kind = "context_overflow"
	Network         Kind = "network"
	Timeout         Kind = "timeout"
	BadAnswer       Kind = "bad_answer"
	CodexFailed     Kind = "codex_failed"
)

// Failure is why a consultation has no answer. Its text starts with its kind,
// then gives the field at fault, the cause and the fix.
type Failure struct {
	Kind Kind
	// Field is the input at fault, if one is.
	Field Field
	// Cause says what went wrong, and Fix what to do about it. Fix may be empty.
	Cause, Fix Text
	// Thread is the id of a thread that was saved, and can be resumed.
	Thread string
	// Warnings are those that the call had gathered when it failed.
	Warnings []string
	// Err is the error behind the failure, if there is one.
	Err error
	// Names spell the fields in the failure's text.
	Names Names
}

// Failf returns a failure whose cause is formatted as by [Textf]. If an
// argument is an error, the failure wraps it.
func Failf(kind Kind, format string, args ...any) *Failure {
	f := &Failure{Kind: kind, Cause: Textf(format, args...)}
	for _, arg := range args {
		if err, ok := arg.(error); ok {
			f.Err = err
		}
	}
	return f
}

// Invalidf is [Failf] for [InvalidInput] in a field.
func Invalidf(field Field, format string, args ...any) *Failure {
	f := Failf(InvalidInput, format, args...)
	f.Field = field
	return f
}

// WithFix returns a copy of f whose fix is formatted as by [Textf].
func (f *Failure) WithFix(format string, args ...any) *Failure {
	fixed := *f
	fixed.Fix = Textf(format, args...)
	return &fixed
}

// Summary returns the kind, the field, the cause and the fix, as one message.
func (f *Failure) Summary() Text {
	text := f.Cause
	if f.Field != "" {
		text = Textf("%s: %s", f.Field, text)
	}
	switch {
	case f.Fix.String() == "":
	case strings.HasSuffix(text.String(), "."):
		text = Textf("%s %s", text, f.Fix)
	default:
		text = Textf("%s. %s", text, f.Fix)
	}
	return Textf("%s: %s", f.Kind, text)
}

func (f *Failure) Error() string {
	// The field at fault is a label, which needs no backticks to stand out.
	names := f.Names.With(Names{f.Field: strings.ReplaceAll(f.Names.Of(f.Field), "`", "")})
	lines := []string{f.Summary().Spell(names)}
	for _, warning := range f.Warnings {
		lines = append(lines, "Warning: "+warning)
	}
	if f.Thread != "" {
		lines = append(lines, "The thread is saved, and can be resumed. [Thread ID: "+f.Thread+"]")
	}
	return strings.Join(lines, "\n")
}

func (f *Failure) Unwrap() error { return f.Err }

// Apply returns err with its fields spelt as n has them, if it is a [*Failure].
// Any other error is returned as it is.
func (n Names) Apply(err error) error {
	f, ok := errors.AsType[*Failure](err)
	if !ok {
		return err
	}
	named := *f
	named.Names = n
	return &named
}

// KindOf returns the kind of the [*Failure] in err's chain, or "" if there is none.
func KindOf(err error) Kind {
	if f, ok := errors.AsType[*Failure](err); ok {
		return f.Kind
	}
	return ""
}
