// Package support says which of the manifest's settings each platform target
// follows, and why it refuses the others. A limit on a setting's value that only
// shows in translating it, such as a rare encoding, is left to the target.
package support

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/tidemark/tidemark/schema"
)

// row puts each target in one of two columns, for some settings or for one
// value of a setting.
type row struct {
	// settings are spelled as in a manifest, under csv., column. and so on.
	settings  []string
	supported []schema.Target
	// refused gives the reason and the cure.
	refused map[schema.Target]string
	// used reports whether a source has what is refused.
	used func(*schema.Source) bool
}

var everyTarget = []schema.Target{schema.Spark, schema.Dataflow, schema.ADF}

const keepsName = "this target cannot hand one name's state to another; keep the old name here, or generate it from a manifest of its own"

const useTheLoader = "load this source with tidemark load"

var loaderOnly = map[schema.Target]string{schema.Spark: useTheLoader, schema.Dataflow: useTheLoader, schema.ADF: useTheLoader}

var table = []row{
	{
		settings: []string{
			"version", "package", "targets", "state_schema", "sources",
			"files", "table", "key", "sequence_by", "max_rejected", "columns",
			"new_columns: rescue", "new_columns: hold", "missing_columns: default",
			"strategy: ledger", "rewrites: append", "duplicate_keys: last",
			"file_date.pattern", "file_date.format", "delete_when", "delete_when.column", "delete_when.values",
			"watermark", "watermark.column", "watermark.lookback", "watermark.file",
			"csv", "csv.delimiter", "csv.encoding", "csv.decimal", "csv.header", "csv.skip_rows", "csv.date_order", "csv.timezone", "csv.nulls",
			"column.name", "column.type", "column.precision", "column.scale", "column.required", "column.default",
			"column.min", "column.max", "column.min_length", "column.max_length", "column.pattern", "column.enum",
			"column.aliases", "column.formats", "column.from_file", "column.fake",
		},
		supported: everyTarget,
	},
	{
		// Only the simulator reads it, so there is nothing for a target to follow.
		settings:  []string{"references", "reference.source", "reference.columns"},
		supported: everyTarget,
	},
	{
		settings:  []string{"strategy: watermark"},
		supported: []schema.Target{schema.Spark, schema.Dataflow},
		refused:   map[schema.Target]string{schema.ADF: "it filters rows, and Data Factory follows files; use ledger or file_time, or the dataflow target"},
		used:      func(s *schema.Source) bool { return s.Strategy == schema.StrategyWatermark },
	},
	{
		settings:  []string{"strategy: file_time"},
		supported: []schema.Target{schema.Spark, schema.ADF},
		refused:   map[schema.Target]string{schema.Dataflow: "it follows files, and a Dataflow filters rows; use the adf target"},
		used:      func(s *schema.Source) bool { return s.Strategy == schema.StrategyFileTime },
	},
	{
		settings:  []string{"snapshot"},
		supported: []schema.Target{schema.Spark, schema.ADF},
		refused:   map[schema.Target]string{schema.Dataflow: "a Dataflow stages a window, never the whole table; use the spark or adf target"},
		used:      func(s *schema.Source) bool { return s.Snapshot },
	},
	{
		settings:  []string{"rewrites: replace"},
		supported: []schema.Target{schema.Spark, schema.ADF},
		refused:   map[schema.Target]string{schema.Dataflow: "a Dataflow stages a window, so it cannot tell which rows a rewrite drops; use the spark or adf target"},
		used:      func(s *schema.Source) bool { return s.Rewrites == schema.RewritesReplace },
	},
	{
		settings:  []string{"csv.escape"},
		supported: []schema.Target{schema.Spark, schema.ADF},
		refused:   map[schema.Target]string{schema.Dataflow: `Power Query cannot read escape: \; use the spark or adf target`},
		used:      func(s *schema.Source) bool { return s.CSV.BackslashEscape },
	},
	{
		// It changes no table. The notebook has always accepted it, and does not watch it.
		settings:  []string{"expect_every"},
		supported: []schema.Target{schema.Spark, schema.ADF},
		refused:   map[schema.Target]string{schema.Dataflow: "this target does not watch it; remove it, and set an alert on the table tidemark_runs"},
		used:      func(s *schema.Source) bool { return s.ExpectEvery != 0 },
	},
	{
		settings:  []string{"duplicate_keys: hold"},
		supported: []schema.Target{schema.Spark, schema.Dataflow},
		refused:   map[schema.Target]string{schema.ADF: "this target lets the later line win; use duplicate_keys: last, or the spark target"},
		used:      func(s *schema.Source) bool { return s.DuplicateKeys == schema.DuplicateKeysHold },
	},
	{
		settings: []string{"file_date"},
		refused:  loaderOnly,
		used:     func(s *schema.Source) bool { return s.FileDate.Pattern != "" },
	},
	{
		settings: []string{"ready_file"},
		refused:  loaderOnly,
		used:     func(s *schema.Source) bool { return s.ReadyFile != "" },
	},
	{
		settings: []string{"new_columns: ignore"},
		refused:  loaderOnly,
		used:     func(s *schema.Source) bool { return s.IgnoreNewColumns },
	},
	{
		settings: []string{"missing_columns: hold"},
		refused:  loaderOnly,
		used:     func(s *schema.Source) bool { return s.HoldMissingColumns },
	},
	{
		settings: []string{"delete_when.not_null"},
		refused:  loaderOnly,
		used:     func(s *schema.Source) bool { return s.DeleteWhen.NotNull },
	},
	{
		settings: []string{"csv.quote"},
		refused:  loaderOnly,
		used:     func(s *schema.Source) bool { return s.CSV.Quote != "" },
	},
	{
		settings: []string{"csv.footer"},
		refused:  loaderOnly,
		used:     func(s *schema.Source) bool { return s.CSV.Footer != "" },
	},
	{
		settings: []string{"csv.century_start"},
		refused:  loaderOnly,
		used:     func(s *schema.Source) bool { return s.CSV.CenturyStart != 0 },
	},
	{
		settings: []string{"column.from"},
		refused:  loaderOnly,
		used: func(s *schema.Source) bool {
			return slices.ContainsFunc(s.Columns, func(c schema.Column) bool { return c.From != schema.OriginCell })
		},
	},
	{
		settings: []string{"column.unit"},
		refused:  loaderOnly,
		used: func(s *schema.Source) bool {
			return slices.ContainsFunc(s.Columns, func(c schema.Column) bool { return c.Unit != "" })
		},
	},
	{
		settings: []string{"column.position"},
		refused:  loaderOnly,
		used: func(s *schema.Source) bool {
			return slices.ContainsFunc(s.Columns, func(c schema.Column) bool { return c.Position != 0 })
		},
	},
	{
		settings: []string{"column.true_values"},
		refused:  loaderOnly,
		used: func(s *schema.Source) bool {
			return slices.ContainsFunc(s.Columns, func(c schema.Column) bool { return len(c.TrueValues) > 0 })
		},
	},
	{
		settings: []string{"column.false_values"},
		refused:  loaderOnly,
		used: func(s *schema.Source) bool {
			return slices.ContainsFunc(s.Columns, func(c schema.Column) bool { return len(c.FalseValues) > 0 })
		},
	},
	{
		settings: []string{"renamed_from"},
		refused:  map[schema.Target]string{schema.Spark: keepsName, schema.Dataflow: keepsName, schema.ADF: keepsName},
		used:     func(s *schema.Source) bool { return s.RenamedFrom != "" },
	},
}

// forms are values of a supported setting that some targets refuse.
var forms = []row{
	{
		settings: []string{"a list in files"},
		refused:  loaderOnly,
		used:     func(s *schema.Source) bool { return len(s.LaterFiles) > 0 },
	},
	{
		settings: []string{"a csv.delimiter that is not one ASCII character"},
		refused:  loaderOnly,
		used:     func(s *schema.Source) bool { return s.CSV.LongDelimiter != "" },
	},
	{
		settings: []string{"epoch_seconds, epoch_millis or excel_serial in column.formats"},
		refused:  loaderOnly,
		used: anyColumn(func(c schema.Column) bool {
			return slices.ContainsFunc(c.Formats, func(f string) bool { return f == "epoch_seconds" || f == "epoch_millis" || f == "excel_serial" })
		}),
	},
	{
		settings: []string{".zip or .zst in files"},
		refused:  loaderOnly,
		used:     func(s *schema.Source) bool { return slices.ContainsFunc(s.Globs(), namesArchives.MatchString) },
	},
	{
		settings: []string{"a source with no key"},
		refused:  loaderOnly,
		used:     hasNoKey,
	},
}

var namesArchives = regexp.MustCompile(`(?i)[.{,](zip|zst)($|[,}*])`)

func anyColumn(has func(schema.Column) bool) func(*schema.Source) bool {
	return func(s *schema.Source) bool { return slices.ContainsFunc(s.Columns, has) }
}

// hasNoKey recognises the key that the manifest gives a source without one.
func hasNoKey(s *schema.Source) bool {
	key := s.Pick(s.Key)
	return len(key) == 2 && key[0].From == schema.OriginFile && key[1].From == schema.OriginLine
}

// Refusals returns an error for each setting of a source that a target cannot follow.
func Refusals(target schema.Target, source *schema.Source) (refusals []error) {
	for _, row := range slices.Concat(forms, table) {
		if reason, refused := row.refused[target]; refused && row.used(source) {
			refusals = append(refusals, fmt.Errorf("%s is not supported: %s", row.settings[0], reason))
		}
	}
	return refusals
}
