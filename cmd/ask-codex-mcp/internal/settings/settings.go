// Package settings reads the program's ASK_CODEX_ variables. It also refuses any
// setting that asks for a write mode, since package consult has no way to express one.
package settings

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// Values holds what the variables say. A variable that is unset or blank leaves its field zero.
type Values struct {
	consult.Options
	// Wait is how long a call runs before it returns as pending. Zero means for ever.
	Wait     time.Duration
	logLevel slog.Level
}

// Names spell each field that a variable sets. Every tool and command starts
// from these and adds its own arguments, so where it has no argument for a
// field, advice names the variable that does the same.
var Names = schema.Names{
	schema.FieldBin:           "ASK_CODEX_BIN",
	schema.FieldDefaultModel:  "ASK_CODEX_MODEL",
	schema.FieldModel:         "ASK_CODEX_MODEL",
	schema.FieldFallbackModel: "ASK_CODEX_FALLBACK_MODEL",
	schema.FieldDefaultEffort: "ASK_CODEX_REASONING_EFFORT",
	schema.FieldEffort:        "ASK_CODEX_REASONING_EFFORT",
	schema.FieldTimeout:       "ASK_CODEX_TIMEOUT_MS",
	schema.FieldCommands:      "ASK_CODEX_COMMANDS",
	schema.FieldSharedDirs:    "ASK_CODEX_INCLUDE_DIRS",
	schema.FieldIncludeDirs:   "ASK_CODEX_INCLUDE_DIRS",
}

// Variable is an environment variable, and how its value is stored.
type Variable struct {
	Name string
	Set  func(value string) error
}

// Variables lists the variables that fill s.
func (s *Values) Variables() []Variable {
	return []Variable{
		{"ASK_CODEX_MODEL", Valid(&s.Model)},
		{"ASK_CODEX_FALLBACK_MODEL", Valid(&s.FallbackModel)},
		{"ASK_CODEX_REASONING_EFFORT", Valid(&s.Effort)},
		{"ASK_CODEX_TIMEOUT_MS", positive(&s.Timeout, time.Millisecond)},
		{"ASK_CODEX_WAIT_MS", positive(&s.Wait, time.Millisecond)},
		{"ASK_CODEX_MAX_CONCURRENT", positive(&s.MaxConcurrent, 1)},
		{"ASK_CODEX_BIN", Text(&s.Bin)},
		{"ASK_CODEX_INCLUDE_DIRS", directories(&s.IncludeDirs)},
		{"ASK_CODEX_COMMANDS", Bool(&s.Commands)},
		{"ASK_CODEX_LOG_LEVEL", func(value string) error {
			if s.logLevel.UnmarshalText([]byte(value)) != nil {
				return fmt.Errorf("%q is not one of debug, info, warn, error", value)
			}
			return nil
		}},
	}
}

// Load reads the settings through getenv. Their logger writes to log.
func Load(getenv func(string) string, log io.Writer) (Values, error) {
	s := Values{logLevel: slog.LevelWarn}
	err := Read(getenv, s.Variables())
	s.Logger = slog.New(slog.NewTextHandler(log, &slog.HandlerOptions{Level: s.logLevel}))
	return s, err
}

// Read stores each variable that is not blank, and names every bad one.
func Read(getenv func(string) string, variables []Variable) error {
	var errs []error
	for _, v := range variables {
		if value := strings.TrimSpace(getenv(v.Name)); value != "" {
			errs = append(errs, Named(v.Name, v.Set(value)))
		}
	}
	return errors.Join(errs...)
}

// Named puts a setting's name before its error, if there is one.
func Named(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", name, err)
}

// Text stores a value as it is.
func Text(target *string) func(string) error {
	return func(value string) error {
		*target = value
		return nil
	}
}

// Valid stores a value of a type that checks itself.
func Valid[T interface {
	~string
	Validate() error
}](target *T) func(string) error {
	return func(value string) error {
		*target = T(value)
		return (*target).Validate()
	}
}

// positive stores a whole number from 1 up, multiplied by unit.
func positive[T ~int | ~int64](target *T, unit T) func(string) error {
	return func(value string) error {
		n, err := strconv.ParseInt(value, 10, 32)
		if err != nil || n < 1 {
			return fmt.Errorf("%q is not a whole number from 1 to %d", value, math.MaxInt32)
		}
		*target = T(n) * unit
		return nil
	}
}

// Bool stores true or false.
func Bool(target *bool) func(string) error {
	return func(value string) (err error) {
		if *target, err = strconv.ParseBool(value); err != nil {
			return fmt.Errorf("%q is not true or false", value)
		}
		return nil
	}
}

// directories stores a list that is separated as PATH is. Each entry is made
// absolute now, so that it does not move with the directory of a call. An empty
// entry is skipped, and a leading ~ is expanded, since no shell does that in a
// client's configuration.
func directories(target *[]string) func(string) error {
	return func(value string) error {
		for _, dir := range filepath.SplitList(value) {
			if dir = strings.TrimSpace(dir); dir == "" {
				continue
			}
			if dir == "~" || strings.HasPrefix(filepath.ToSlash(dir), "~/") {
				home, err := os.UserHomeDir()
				if err != nil {
					return fmt.Errorf("cannot expand %q: %w", dir, err)
				}
				dir = home + dir[1:]
			}
			absolute, err := filepath.Abs(dir)
			if err != nil {
				return fmt.Errorf("cannot make %q absolute: %w", dir, err)
			}
			*target = append(*target, absolute)
		}
		return nil
	}
}
