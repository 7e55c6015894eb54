package sim_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tidemark/tidemark/manifest"
	"github.com/tidemark/tidemark/sim"
	"github.com/tidemark/tidemark/sim/internal/dice"
)

var columnKinds = []string{
	"type: int", "type: int", "type: int, min: 5, max: 9", "type: int, max: -1000", "type: int, min: 9223372036854775000",
	"type: int, enum: [1, 10, 1000]", "type: decimal, precision: 6, scale: 3", "type: decimal, precision: 38, scale: 38",
	"type: decimal, precision: 4, scale: 0, default: 7", "type: float", "type: float, min: -0.5, max: 0.5", "type: float, max: -1e300",
	"type: bool", "type: bool, default: false", "type: uuid", "type: date", "type: date", "type: date, max: 1950-01-01",
	"type: date, formats: [dd-MMM-yy]", "type: date, formats: [yyyyMM]", "type: date, enum: [2020-01-01, 2021-01-01]",
	"type: timestamp", "type: timestamp", "type: timestamp, min: 2025-10-25T12:00:00.5Z", "type: timestamp, formats: ['d/M/yyyy H:mm']",
	"type: timestamp, formats: [yyyyMMddHHmmssSSS]", "type: timestamp, formats: [M/d/yyyy], default: 2025-10-26T01:30:00Z",
	"type: string", "type: string, max_length: 1", "type: string, fake: company, required: true", "type: string, default: ''",
	`type: string, pattern: '(?i)[a-c]+ ?(x|yy)*\b'`, `type: string, pattern: '[^a-zA-Z0-9]{2}'`, "type: string, enum: [NA, 'x;y', 'NULL']",
	`type: string, from_file: '^([a-z]+)/'`, `type: date, from_file: '(\d{4}-\d\d-\d\d)'`,
}

// randomManifest combines settings blindly; many of its results are invalid.
func randomManifest(d *dice.Dice) string {
	var yaml strings.Builder
	maybe := func(choices ...string) {
		if choice := dice.Pick(d, choices); choice != "" {
			yaml.WriteString("    " + choice + "\n")
		}
	}
	yaml.WriteString("version: 1\nsources:\n  s:\n")
	maybe("files: '*/*.csv'", "files: '**/*.csv'", "files: 'in/*.gz'", "files: in/2025-01-01.csv")
	maybe("key: [c0]", "key: [c0]", "key: [c0, c1]", "key: [c1, c0, c2]")
	maybe("", "sequence_by: [c3]", "sequence_by: [c2, c3]")
	maybe("", "delete_when: {column: c4, values: [1]}", "delete_when: {column: c1, values: [1]}")
	maybe("", "strategy: watermark", "strategy: watermark", "strategy: file_time")
	maybe("", fmt.Sprintf("watermark: {column: c%d, lookback: %s}", d.Below(4), dice.Pick(d, []string{"3", "40", "90m", "36h", "3d"})),
		fmt.Sprintf("watermark: {column: c%d}", d.Below(4)))
	maybe("", "", "", "rewrites: append", "rewrites: replace", "snapshot: true")
	maybe("", "", "max_rejected: 5%", "new_columns: hold")
	maybe("", "csv: {header: false}", "csv: {decimal: ',', timezone: Europe/Lisbon}", "csv: {delimiter: tab, date_order: mdy, nulls: [NA, '7', '-']}",
		`csv: {escape: '\', skip_rows: 1, encoding: latin1}`, "csv: {delimiter: '.', timezone: Australia/Lord_Howe}", "csv: {delimiter: ' '}")
	maybe("", "duplicate_keys: hold")
	maybe("columns:")
	for i := range 5 {
		maybe(fmt.Sprintf("  - {name: c%d, %s}", i, dice.Pick(d, columnKinds)))
	}
	return yaml.String()
}

func TestAnyManifest(t *testing.T) {
	for seed := range 40 * *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			d := dice.New(seed)
			yaml := randomManifest(d)
			for _, err := manifest.Parse("m", []byte(yaml)); err != nil; _, err = manifest.Parse("m", []byte(yaml)) {
				yaml = randomManifest(d)
			}
			options := sim.Options{
				Seed: seed, Start: time.Date(2025, 10, 22, 0, 0, 0, 0, time.UTC), Days: d.Between(1, 14), MinRows: d.Between(1, 30), MaxRows: 30,
				Faults: []string{dice.Pick(d, []string{"all", "all", "all,late_row,late_file,correction,old_mtime"})},
			}
			t.Logf("%+v\n%s", options, yaml)
			month := write(t, parse(t, yaml), options)
			replay(t, month, month.Sources[0], options.Faults[0] != "all")
		})
	}
}
