package naive

import (
	"slices"
	"strings"

	"github.com/tidemark/tidemark/internal/kit/grade"
	"github.com/tidemark/tidemark/schema"
)

// Habit is the name of a bug, or several names joined by "+".
type Habit string

// The habits that other packages ask for by name.
const (
	// None is the loader that is right.
	None           Habit = ""
	NoWindow       Habit = "no_window"
	SeparateCommit Habit = "separate_commit"
	// Usual is the recipe of most tutorials: upsert the rows above the mark.
	Usual Habit = "strictly_greater+no_window+upsert_only"
)

// Bug is one mistake of real pipelines, and how it is caught.
type Bug struct {
	Name Habit
	// Title is the mistake as people say it.
	Title string
	hook  hook
	needs needs
	// Scenario names the scenario of package prove that exposes the bug.
	Scenario string
	// Cause is what package grade finds.
	Cause grade.Cause
}

// Family is the bugs of one part of a pipeline.
type Family struct {
	Title string
	Bugs  []Bug
}

// Families lists every bug under its part of a pipeline.
func Families() []Family { return slices.Clone(families) }

// Bugs lists every bug.
func Bugs() (all []Bug) {
	for _, family := range families {
		all = append(all, family.Bugs...)
	}
	return all
}

// Lacks says what a source would need for the bug to do harm. It is empty if the bug applies.
func (b Bug) Lacks(source *schema.Source) string {
	var lacking []string
	for _, n := range b.needs {
		if !n.met(source) {
			lacking = append(lacking, n.what)
		}
	}
	return strings.Join(lacking, " and ")
}
