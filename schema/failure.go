package schema

import (
	"errors"
	"fmt"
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

// Failure is an error whose text starts with its kind, then gives the cause
// and what to do.
type Failure struct {
	Kind    Kind
	Message string
}

func (f *Failure) Error() string { return string(f.Kind) + ": " + f.Message }

// Failf returns a [*Failure] with a formatted message.
func Failf(kind Kind, format string, args ...any) error {
	return &Failure{Kind: kind, Message: fmt.Sprintf(format, args...)}
}

// KindOf returns the kind of the [*Failure] in err's chain, or "" if there is none.
func KindOf(err error) Kind {
	if f, ok := errors.AsType[*Failure](err); ok {
		return f.Kind
	}
	return ""
}
