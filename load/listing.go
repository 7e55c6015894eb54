package load

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"path"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/internal/refusal"
	"github.com/tidemark/tidemark/load/internal/ledger"
	"github.com/tidemark/tidemark/load/internal/plan"
	"github.com/tidemark/tidemark/schema"
)

// list returns what the folder holds for one source.
func (l *Loader) list(ctx context.Context, source *schema.Source) (plan.Listing, error) {
	if l.From == nil {
		return plan.Listing{}, refusal.Errorf("the loader has no landing folder: set From")
	}
	glob := plan.GlobOf(source)
	listed, err := l.From.List(ctx, glob.Base(), glob.Enters)
	if err != nil {
		return plan.Listing{}, err
	}
	files := make([]ledger.File, len(listed))
	for i, file := range listed {
		files[i] = ledger.File(file)
	}
	var all []*schema.Source
	for _, other := range slices.Concat(l.Sources, l.setAside) {
		all = append(all, other.Schema)
	}
	found := plan.Select(source, files, all...)
	if len(files) == 0 && glob.Base() != "" {
		found.MissingBase, err = lacksFolder(ctx, l.From, glob.Base())
	}
	return found, err
}

// lacksFolder tells a missing subfolder from an empty one, by whether listing its parent comes across it.
func lacksFolder(ctx context.Context, from Folder, name string) (bool, error) {
	parent, _ := path.Split(name)
	missing := true
	_, err := from.List(ctx, strings.TrimSuffix(parent, "/"), func(folder string) bool {
		missing = missing && folder != name
		return false
	})
	return missing, err
}

// locate returns a digest of where a folder is, or nothing if it cannot say.
func locate(folder Folder) string {
	located, ok := folder.(interface{ Location() string })
	if !ok {
		return ""
	}
	digest := sha256.Sum256([]byte(located.Location()))
	return hex.EncodeToString(digest[:8])
}

// relist looks one file up again after it changed or vanished.
func relist(ctx context.Context, from Folder, name string) (file ledger.File, found bool, err error) {
	folder, _ := path.Split(strings.TrimSuffix(name, "/"))
	files, err := from.List(ctx, strings.TrimSuffix(folder, "/"), func(string) bool { return false })
	if i := slices.IndexFunc(files, func(f File) bool { return f.Path == name }); i >= 0 {
		return ledger.File(files[i]), true, err
	}
	return file, false, err
}
