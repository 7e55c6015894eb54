package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tidemark/tidemark/internal/period"
	"github.com/tidemark/tidemark/internal/suggest"
)

// choiceFlag adds a flag that takes one of the choices; the first is the default.
func choiceFlag(command *cobra.Command, flags *pflag.FlagSet, value *string, name, usage string, choices ...string) {
	*value = choices[0]
	flags.Var(choice{value, choices}, name, usage)
	_ = command.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
}

type choice struct {
	value   *string
	choices []string
}

func (c choice) String() string { return *c.value }
func (c choice) Type() string   { return strings.Join(c.choices, "|") }

func (c choice) Set(text string) error {
	if !slices.Contains(c.choices, text) {
		return errors.New(suggest.Fix(text, c.choices))
	}
	*c.value = text
	return nil
}

// duration is a flag that takes days too, as a manifest does.
type duration time.Duration

func (d *duration) Type() string { return "DURATION" }

func (d *duration) String() string {
	if *d == 0 {
		return "0"
	}
	return strings.Replace(time.Duration(*d).String(), "m0s", "m", 1)
}

func (d *duration) Set(text string) error {
	value, ok := period.Parse(text)
	if !ok {
		var err error
		if value, err = time.ParseDuration(text); err != nil || value < 0 {
			return errors.New("write a number and a unit (s, m, h or d), such as 15m")
		}
	}
	*d = duration(value)
	return nil
}

// arguments demands the named arguments. A last name that ends in "..." may repeat.
func arguments(names ...string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		switch {
		case len(args) < len(names):
			return fmt.Errorf("missing %s", strings.TrimSuffix(strings.Join(names[len(args):], " and "), "..."))
		case len(args) > len(names) && !strings.HasSuffix(strings.Join(names, ""), "..."):
			return fmt.Errorf("unexpected argument %q", args[len(names)])
		}
		return nil
	}
}
