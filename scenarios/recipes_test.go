package scenarios

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tidemark/tidemark/load"
)

// Each recipe is in the manual as it is in its folder, and gives its expected tables with only
// the warning that the manual mentions.
func TestRecipes(t *testing.T) {
	read := func(t *testing.T, path ...string) string {
		text, err := os.ReadFile(filepath.Join(path...))
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	recipes, _ := filepath.Glob("../examples/recipes/*")
	page := read(t, "../docs/recipes.md")
	if shown := strings.Count(page, "```yaml"); shown == 0 || shown != len(recipes) {
		t.Fatalf("the manual shows %d recipes, and there are %d", shown, len(recipes))
	}
	eachDatabase(t, func(t *testing.T, db *database) {
		for _, dir := range recipes {
			t.Run(filepath.Base(dir), func(t *testing.T) {
				text := read(t, dir, "tidemark.yaml")
				if !strings.Contains(page, "```yaml\n"+text+"```") {
					t.Error("the manual has another manifest")
				}
				f := newFeed(t, db, "")
				_, f.Sources = parseManifest(t, text)
				f.From = load.Dir(filepath.Join(dir, "landing"))
				f.run("rows_rejected=0 files_held=0")
				for line := range strings.Lines(f.log.String()) {
					if !strings.Contains(line, "2026-02.csv: column language is missing") {
						t.Errorf("a clean delivery warns: %s", line)
					}
				}
				for _, source := range f.Sources {
					var got strings.Builder
					f.must(f.Export(t.Context(), &got, source.Schema.Name, load.CSV))
					if diff := cmp.Diff(read(t, dir, "expected", source.Schema.Name+".csv"), got.String()); diff != "" {
						t.Errorf("%s (-want +got):\n%s", source.Schema.Name, diff)
					}
				}
			})
		}
	})
}
