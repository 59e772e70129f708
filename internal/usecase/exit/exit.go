package exit

import (
	"errors"
	"fmt"

	"github.com/ordeal-harness/ordeal/checker"
)

// The exit codes. They are a contract.
const (
	Pass         = 0
	Violation    = 1
	BadInput     = 2
	Inconclusive = 3
	Broken       = 4
	Interrupted  = 130
)

type coded struct {
	error
	code int
}

func (c coded) Unwrap() error { return c.error }

// With gives an error an exit code. It returns nil for nil.
func With(code int, err error) error {
	if err == nil {
		return nil
	}
	return coded{err, code}
}

// Usage returns an error of bad usage or bad input.
func Usage(format string, args ...any) error { return With(BadInput, fmt.Errorf(format, args...)) }

// Of returns an error's exit code. One that has none is a failure of the harness.
func Of(err error) int {
	if c, found := errors.AsType[coded](err); found {
		return c.code
	}
	return Broken
}

// OfVerdict returns the exit code that stands for a verdict.
func OfVerdict(verdict string) int {
	switch verdict {
	case checker.Pass:
		return Pass
	case checker.Violation:
		return Violation
	}
	return Inconclusive
}
