package load

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/internal/refusal"
	"github.com/tidemark/tidemark/load/internal/ledger"
	"github.com/tidemark/tidemark/load/internal/plan"
	"github.com/tidemark/tidemark/schema"
)

// list returns what a folder holds for one source.
func list(ctx context.Context, from Folder, source *schema.Source) (plan.Listing, error) {
	if from == nil {
		return plan.Listing{}, refusal.Errorf("the loader has no landing folder: set From")
	}
	glob := plan.GlobOf(source)
	listed, err := from.List(ctx, glob.Base(), glob.Enters)
	if err != nil {
		return plan.Listing{}, err
	}
	files := make([]ledger.File, len(listed))
	for i, file := range listed {
		files[i] = ledger.File(file)
	}
	return plan.Select(source, files), nil
}

// relist looks one file up again after it changed.
func relist(ctx context.Context, from Folder, name string) (file ledger.File, found bool, err error) {
	folder, _ := path.Split(name)
	files, err := from.List(ctx, strings.TrimSuffix(folder, "/"), func(string) bool { return false })
	if i := slices.IndexFunc(files, func(f File) bool { return f.Path == name }); i >= 0 {
		return ledger.File(files[i]), true, err
	}
	return file, false, err
}
