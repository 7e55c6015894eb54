package load

import (
	"context"

	"github.com/tidemark/tidemark/load/internal/plan"
)

// Repair makes a source's table agree with its history, and reads no file. It
// restores the rows that somebody changed or deleted, and removes those that
// [Loader.Verify] calls extra. Of the options it follows DryRun.
func (l *Loader) Repair(ctx context.Context, source string, options Options) (Result, error) {
	single, err := l.Only(source)
	if err != nil {
		return Result{}, err
	}
	single.From = nil
	results, err := single.run(ctx, plan.Mode{Kind: plan.Repair, DryRun: options.DryRun})
	return results[0], err
}
