package sim_test

import (
	"compress/gzip"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/csvfile"
	"github.com/tidemark/tidemark/schema"
	"github.com/tidemark/tidemark/sim"
)

// evidence gathers, from a month's events alone, the cases that decide rows of its final truth.
type evidence struct {
	t      *testing.T
	month  *sim.Month
	source *schema.Source
	found  map[string]bool
}

func (ev *evidence) note(name string, holds bool) { ev.found[name] = ev.found[name] || holds }

func (ev *evidence) want(names ...string) {
	ev.t.Helper()
	for _, name := range names {
		if !ev.found[name] {
			ev.t.Errorf("no row of the final truth is decided by: %q", name)
		}
	}
}

// eachMonth looks at short and full months of small files.
func eachMonth(t *testing.T, m *schema.Manifest, faults string, look func(*evidence)) {
	for seed := range *seeds {
		for _, days := range []int{8, 30} {
			month := write(t, m, sim.Options{Seed: seed, Days: days, MinRows: 20, MaxRows: 40, Faults: []string{faults}})
			for _, source := range month.Sources {
				t.Run(fmt.Sprintf("%s, %d days, seed %d", source.Name, days, seed), func(t *testing.T) {
					ev := &evidence{t, month, source, map[string]bool{}}
					for _, h := range histories(t, month, source.Name) {
						ev.readHistory(h)
					}
					look(ev)
				})
			}
		}
	}
}

var sixDigits = regexp.MustCompile(`:\d\d\.\d{6}Z$`)

func (ev *evidence) readHistory(h sim.History) {
	last := ev.month.Options.Days
	events := slices.DeleteFunc(slices.Clone(h.Events), func(e sim.Event) bool { return !e.Counts(last) && !ev.source.Snapshot })
	if len(events) == 0 || h.Winner(last) == nil {
		return
	}
	winner := *h.Winner(last)
	for i, cell := range h.At(last) {
		ev.note(ev.source.Columns[i].Name+"="+cell, true)
		ev.note("fractions", sixDigits.MatchString(cell))
	}
	if len(events) == 3 && slices.Equal(events[0].Row, events[2].Row) && !slices.Equal(events[0].Row, events[1].Row) {
		ev.note("A, B, A in a file", events[0].File == events[2].File)
	}
	for i, e := range events {
		if e.Day == winner.Day && e.File == winner.File && e.Line == winner.Line || slices.Equal(e.Row, winner.Row) && !ev.source.Snapshot {
			continue
		}
		pair := map[bool]string{false: "row", true: "delete"}
		what := pair[winner.Delete] + " beats " + pair[e.Delete]
		if compareRows(ev.source, ev.source.SequenceBy, e.Row, winner.Row) == 0 {
			what += " in a tie"
		}
		switch {
		case e.File != winner.File:
			ev.note(what+" of another file", true)
			ev.note("a later name sorts earlier as text", e.File > winner.File && strings.HasSuffix(what, "tie"))
		case e.Line < winner.Line:
			ev.note(what+" above", true)
		default:
			ev.note(what+" below", true)
		}
		ev.note("deleted again", winner.Delete && e.Delete && !events[min(i+1, len(events)-1)].Delete)
		for c, cell := range e.Row {
			ev.note("to NULL", !e.Delete && !winner.Delete && cell != "" && winner.Row[c] == "")
			ev.note("from NULL", !e.Delete && !winner.Delete && cell == "" && winner.Row[c] != "")
		}
		if by := ev.source.SequenceBy; len(by) > 1 {
			first, second := compareRows(ev.source, by[:1], winner.Row, e.Row), compareRows(ev.source, by[1:], winner.Row, e.Row)
			ev.note("a later column decides", first == 0 && second > 0 && e.Line > winner.Line)
			ev.note("a later column misleads", first > 0 && second < 0)
		}
	}
}

func TestOrdinaryMonthsAreHard(t *testing.T) {
	m := only(everySource(t), "transactions", "customers", "feed", "window", "appended", "one_name_appended", "row_version", "snapshots")
	m.Sources = append(m.Sources, parse(t, readFile(t, "testdata", "hard.yaml")).Sources...)
	eachMonth(t, m, "none", func(ev *evidence) {
		if ev.source.Name != "row_version" {
			ev.want("fractions", "to NULL", "from NULL")
		}
		for name := range maps.Keys(ev.found) {
			if strings.Contains(name, "in a tie") && !ev.source.Snapshot {
				ev.t.Errorf("an ordinary month has a doubtful reading: %s", name)
			}
		}
		if ev.source.DeleteWhen.Column != "" && ev.source.Name != "one_name_appended" {
			ev.want("row beats delete of another file")
		}
		if ev.source.Snapshot {
			return
		}
		ev.want("row beats row above", "row beats row below")
		if ev.source.DeleteWhen.Column != "" {
			ev.want("deleted again", "row beats delete above", "row beats delete below", "delete beats row above", "delete beats row below")
		}
	})
}

func TestEveryEdgeCaseDecidesARow(t *testing.T) {
	eachMonth(t, parse(t, readFile(t, "testdata", "hard.yaml")), "all", func(ev *evidence) {
		ev.want("row beats row in a tie above", "row beats delete in a tie above", "delete beats row in a tie above",
			"row beats row in a tie of another file", "a later column decides", "a later column misleads", "a later name sorts earlier as text")
		for column, cells := range map[string][]string{
			"code": {"Key-a", "KEY-A", "key-a", "José", "Jose", "007", "7", "NA", "9876541", "987654"},
			"part": {"9007199254740996", "9007199254740997", "9223372036854775807", "0", "23", "123"},
			"label": {
				"NA", "NULL", "null", "None", "nan", "007", "1e5", "TRUE", `say "hi"`, `ends in \`, "a,b;c|d\te", "two\nlines", "two\r\nlines",
				"two\rlines", "#1 choice", "=1+2", "two  spaces   three", strings.Repeat("語", 40), strings.Repeat("😀", 40),
			},
			"price":  {"999999999999999999.99", "-999999999999999999.99", "0.00", "0.01", "-0.01"},
			"stock":  {"-5", "500", "0", "-1"},
			"weight": {"0", "0.30000000000000004", "1.7976931348623157e+308", "2.2250738585072014e-308"},
			"open":   {"false", "true"},
			"due":    {"0001-01-01", "9999-12-31", "1969-12-31", "2024-02-29"},
			"seen":   {"1969-12-31T23:59:59.999999Z", "2025-01-02T12:30:00Z", "2025-07-04T23:30:00Z"},
			"device": {"00000000-0000-0000-0000-000000000000"},
		} {
			for _, cell := range cells {
				ev.want(column + "=" + cell)
			}
		}
		ev.readFiles()
		ev.want("Title", "Caption", "Heading", "no bytes", "no rows", "same size and time", "utf-16", "windows-1252")
		for _, spelling := range spellings {
			ev.want(spelling.String())
		}
		// How many different bad cells each column must have had; "" stands for ragged rows.
		for column, ways := range map[string]int{
			"": 2, "code": 2, "part": 5, "changed": 4, "op": 2, "label": 1, "sku": 5, "price": 4, "stock": 5, "weight": 4, "open": 2, "due": 3, "device": 2,
		} {
			ev.want(fmt.Sprint("bad ", column, ways))
		}
	})
}

func TestSmallSlipsDecideARow(t *testing.T) {
	m := parse(t, `
version: 1
sources:
  slips:
    files: slips/*.csv
    key: [id]
    sequence_by: [revision]
    delete_when: {column: state, values: [gone]}
    csv: {encoding: utf-8, timezone: America/New_York, nulls: ["-"]}
    columns:
      - {name: id, type: int}
      - {name: revision, type: int}
      - {name: state, type: string}
      - {name: label, type: string}
      - {name: seen, type: timestamp}
`)
	eachMonth(t, m, "all", func(ev *evidence) {
		ev.readFiles()
		ev.want("an unended last line")
		ev.want("a UTF-8 mark")
		ev.want(":06.5Z", ":06.25Z")
		ev.want("A, B, A in a file")
		ev.want("back to its first bytes", "the same bytes under a later name")
		ev.want("not known")
		ev.want("label=-x", "label=x-x")
		ev.want("state=GONE")
	})
}

var spellings = func() (all []*regexp.Regexp) {
	for _, cell := range []string{`nil`, `\?`, `NULL`, `\\N`, `TRUE`, `False`, `\d+ [A-Z][a-z]{2} \d{4}`, `\S+\+13:00`, `\S+-09:30`, `-1[.,]234[.,]567[.,]50`, `\{\S{36}\}`} {
		all = append(all, regexp.MustCompile(`[,;|\t" ]`+cell+`([,;|\t" \r]|$)`))
	}
	return all
}()

// readFiles notes what is special about the files that count in the end.
func (ev *evidence) readFiles() {
	last := ev.month.Options.Days
	winning := map[string][]int{}
	for _, h := range histories(ev.t, ev.month, ev.source.Name) {
		if w := h.Winner(last); w != nil {
			winning[fmt.Sprint(w.Day, w.File)] = append(winning[fmt.Sprint(w.Day, w.File)], w.Line)
		}
	}
	latest, bad := map[string]sim.Delivery{}, map[string]map[string]bool{}
	first := map[string]sim.Delivery{} // by content
	for day := 1; day <= last; day++ {
		for _, d := range ev.month.Deliveries(day) {
			if d.Source != ev.source.Name {
				continue
			}
			before, data := latest[d.Path], readFile(ev.t, ev.month.File(d))
			latest[d.Path] = d
			lines := winning[fmt.Sprint(d.Day, d.Path)]
			if original, seen := first[data]; !seen {
				first[data] = d
			} else if len(lines) > 0 {
				ev.note("back to its first bytes", original.Path == d.Path && data != readFile(ev.t, ev.month.File(before)))
				ev.note("the same bytes under a later name", original.Path != d.Path && strings.HasSuffix(d.Path, "-7.csv"))
			}
			ev.note("no bytes", d.Size == 0)
			ev.note("no rows", d.Size > 0 && d.Rows == 0)
			ev.note("same size and time", len(lines) > 0 && d.Size == before.Size && d.ModTime.Equal(before.ModTime) &&
				data != readFile(ev.t, ev.month.File(before)))
			if d.Retracted == 0 {
				ev.readRejects(d, data, bad)
			}
			if len(lines) > 0 {
				ev.readText(data, lines)
			}
		}
	}
}

var lineEnds = regexp.MustCompile(`\r\n|\r|\n`)

func (ev *evidence) readText(data string, winning []int) {
	if zipped, err := gzip.NewReader(strings.NewReader(data)); err == nil {
		text, _ := io.ReadAll(zipped)
		data = string(text)
	}
	ev.note("a UTF-8 mark", strings.HasPrefix(data, "\uFEFF"))
	ev.note("utf-16", strings.HasPrefix(data, "\xff\xfe"))
	ev.note("windows-1252", strings.Contains(data, "Zo\xeb pays 5 \x80"))
	if strings.Contains(data, "\x00") {
		data = strings.ReplaceAll(data, "\x00", "") // good enough for the ASCII of UTF-16
	}
	lines := lineEnds.Split(data, -1)
	for _, alias := range ev.source.Columns[ev.source.ColumnIndex("label")].Aliases {
		ev.note(alias, strings.Contains(lines[0], alias))
	}
	ev.note("an unended last line", slices.Contains(winning, len(lines)))
	for _, line := range winning {
		for _, text := range []string{":06.5Z", ":06.25Z", "not known"} {
			ev.note(text, line <= len(lines) && strings.Contains(lines[line-1], text))
		}
		for _, spelling := range spellings {
			ev.note(spelling.String(), line <= len(lines) && spelling.MatchString(lines[line-1]))
		}
	}
}

func (ev *evidence) readRejects(d sim.Delivery, data string, bad map[string]map[string]bool) {
	_, err := newLoader(ev.t, ev.source).reader.Scan(ev.t.Context(), d.Path, strings.NewReader(data), func(chunk *csvfile.Chunk) error {
		for _, reject := range chunk.Rejects {
			if bad[reject.Column] == nil {
				bad[reject.Column] = map[string]bool{}
			}
			bad[reject.Column][reject.Reason] = true
			ev.note(fmt.Sprint("bad ", reject.Column, len(bad[reject.Column])), true)
		}
		return nil
	})
	if err != nil {
		ev.t.Fatal(err)
	}
}
