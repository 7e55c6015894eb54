package platforms

import (
	"maps"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/schema"
	"github.com/tidemark/tidemark/templates/adf"
	"github.com/tidemark/tidemark/templates/dataflow"
	"github.com/tidemark/tidemark/templates/spark"
)

var targets = map[string]func(*schema.Manifest) (map[string][]byte, error){"adf": adf.Files, "dataflow": dataflow.Files, "spark": spark.Files}

func TestASettingThatATargetCannotFollowIsRefused(t *testing.T) {
	for _, test := range []struct {
		target, want string
		edit         func(*schema.Source)
	}{
		{"adf", "strategy: watermark", func(s *schema.Source) { s.Strategy = schema.StrategyWatermark }},
		{"adf", "its own watermark file", func(s *schema.Source) { s.Watermark.File = ".tidemark/customers/watermark.json" }},
		{"adf", "only on strings", func(s *schema.Source) { s.Columns[0].Pattern = `\d+` }},
		{"dataflow", "snapshot", func(s *schema.Source) { s.Snapshot = true }},
		{"dataflow", "file_time", func(s *schema.Source) { s.Strategy = schema.StrategyFileTime }},
		{"dataflow", "rewrites: replace", func(s *schema.Source) { s.Rewrites = schema.RewritesReplace }},
		{"dataflow", "escape", func(s *schema.Source) { s.CSV.BackslashEscape = true }},
		{"dataflow", "expect_every", func(s *schema.Source) { s.ExpectEvery = 1 }},
		{"adf", "duplicate_keys: hold", func(s *schema.Source) { s.DuplicateKeys = schema.DuplicateKeysHold }},
		{"adf dataflow spark", "renamed_from", func(s *schema.Source) { s.RenamedFrom = "old" }},
		{"adf dataflow", "encoding macintosh", func(s *schema.Source) { s.CSV.Encoding = "macintosh" }},
		{"adf dataflow", "negated class", func(s *schema.Source) { s.Files = "[!a].csv" }},
		{"adf dataflow", "cannot read zz", func(s *schema.Source) { s.Columns[1].Formats = []string{"yyyy-MM-dd zz"} }},
		{"adf dataflow", "tidemark_", func(s *schema.Source) { s.Columns[3].Name = "Tidemark_line" }},
	} {
		for target := range strings.FieldsSeq(test.target) {
			m := example(t)
			test.edit(m.Sources[0])
			_, err := targets[target](m)
			if err == nil || !strings.Contains(err.Error(), test.want) || !strings.Contains(err.Error(), `"transactions"`) {
				t.Errorf("%s: want an error that names the source and %q, got %v", target, test.want, err)
			}
		}
	}
}

func TestTheOutputIsStable(t *testing.T) {
	for name, target := range targets {
		m := example(t)
		m.Sources[0].CSV.Timezone = "Asia/Tokyo"
		if !maps.Equal(generate(t, target, m), generate(t, target, m)) {
			t.Errorf("%s wrote different files for one manifest", name)
		}
	}
}
