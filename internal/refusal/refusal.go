// Package refusal marks the errors that only the user can mend, such as a
// manifest edit that would lose rows. The command exits 2 for them.
package refusal

import (
	"errors"
	"fmt"
)

// Err is what every refusal matches in [errors.Is].
var Err = errors.New("refused")

// Errorf is like [fmt.Errorf], and marks the error as a refusal. Its message
// should say what to do.
func Errorf(format string, args ...any) error { return marked{fmt.Errorf(format, args...)} }

// Is reports whether err is a refusal or wraps one.
func Is(err error) bool { return errors.Is(err, Err) }

type marked struct{ error }

func (marked) Is(target error) bool { return target == Err }
func (m marked) Unwrap() error      { return m.error }
