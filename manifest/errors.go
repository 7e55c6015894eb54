package manifest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Error is one mistake in a manifest.
type Error struct {
	File string
	// Line and Column count from 1.
	Line, Column int
	// Problem says what is wrong, and Fix what to do about it.
	Problem, Fix string
}

func (e *Error) Error() string {
	return fmt.Sprintf("%s:%d:%d: %s; %s", e.File, e.Line, e.Column, e.Problem, e.Fix)
}

// Errors lists a manifest's mistakes in the order of their positions.
type Errors []*Error

// Error returns one line for each mistake.
func (e Errors) Error() string {
	lines := make([]string, len(e))
	for i, err := range e {
		lines[i] = err.Error()
	}
	return strings.Join(lines, "\n")
}

// Unwrap lets errors.As find the first [*Error].
func (e Errors) Unwrap() []error {
	errs := make([]error, len(e))
	for i, err := range e {
		errs[i] = err
	}
	return errs
}

// reader collects mistakes, so that reading goes on after each.
type reader struct {
	file string
	errs Errors
}

// fail records a mistake once, however many sources share the setting.
func (r *reader) fail(at position, problem, fix string) {
	err := Error{File: r.file, Line: at.line, Column: at.column, Problem: problem, Fix: fix}
	switch {
	case r.full() || slices.ContainsFunc(r.errs, func(e *Error) bool { return *e == err }):
		return
	case len(r.errs) == maxErrors:
		err.Problem, err.Fix = fmt.Sprintf("more than %d mistakes", maxErrors), "fix these to see the rest"
	}
	r.errs = append(r.errs, &err)
}

func (r *reader) full() bool { return len(r.errs) > maxErrors }

func (r *reader) err() error {
	if len(r.errs) == 0 {
		return nil
	}
	slices.SortStableFunc(r.errs[:min(len(r.errs), maxErrors)], func(a, b *Error) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	})
	return r.errs
}
