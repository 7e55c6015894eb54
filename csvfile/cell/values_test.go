package cell_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/csvfile/cell"
	"github.com/tidemark/tidemark/schema"
)

// setup is one column in one kind of file.
type setup struct {
	column    schema.Column
	csv       schema.CSV
	delimiter byte
}

func of(kind schema.Type) setup { return setup{column: schema.Column{Type: kind}, delimiter: ','} }

func decimal(precision, scale int) setup {
	return setup{column: schema.Column{Type: schema.Decimal, Precision: precision, Scale: scale}, delimiter: ','}
}

func (s setup) in(csv schema.CSV) setup { s.csv = csv; return s }
func (s setup) split(c byte) setup      { s.delimiter = c; return s }

func (s setup) formats(patterns ...string) setup { s.column.Formats = patterns; return s }

func (s setup) batch(t testing.TB) *cell.Batch {
	t.Helper()
	s.column.Name = "c"
	batch, err := cell.NewBatch(&schema.Source{CSV: s.csv, Columns: []schema.Column{s.column}}, s.delimiter)
	if err != nil {
		t.Fatal(err)
	}
	return batch
}

// loopDecoder is the decoder of package load/dynamic.
type loopDecoder struct{}

func (loopDecoder) Decode(src *cell.Records, dst *cell.Batch) []cell.Reject {
	dst.Begin(src)
	for i := range dst.Columns {
		dst.Column(i)
	}
	return dst.End()
}

// oneRecord is shared, so that decode does not allocate.
var oneRecord cell.Records

func decode(batch *cell.Batch, cells ...[]byte) error {
	oneRecord.Reset()
	oneRecord.Append(cells...)
	if rejects := (loopDecoder{}).Decode(&oneRecord, batch); len(rejects) > 0 {
		return rejects[0].Err
	}
	return nil
}

func show(v *cell.Vector, row int) string {
	if v.Null[row] {
		return "∅"
	}
	return string(v.AppendCanonical(nil, row))
}

// read returns a cell's canonical text, ∅ for NULL, or ! and the reason.
func read(t testing.TB, batch *cell.Batch, text string) string {
	t.Helper()
	batch.Truncate(0)
	var invalid *cell.Error
	if err := decode(batch, []byte(text)); errors.As(err, &invalid) {
		if invalid.Value != text || invalid.Fix == "" || batch.Columns[0].Len() != 0 {
			t.Errorf("%q: error %+v left %d rows", text, invalid, batch.Columns[0].Len())
		}
		return "!" + invalid.Reason()
	}
	return show(&batch.Columns[0], 0)
}

// expect checks pairs of a cell and its value. A value !WORD is a reject that says WORD.
func (s setup) expect(t *testing.T, pairs ...string) {
	t.Helper()
	batch := s.batch(t)
	for i := 0; i < len(pairs); i += 2 {
		text, want := pairs[i], pairs[i+1]
		got := read(t, batch, text)
		if word, rejected := strings.CutPrefix(want, "!"); rejected && got[0] == '!' && strings.Contains(got, word) {
			continue
		}
		if got != want {
			t.Errorf("%s %q: got %s, want %s", s.column.Type, text, got, want)
		}
		if allocs := testing.AllocsPerRun(3, decodeAgain(batch, text)); allocs != 0 && got[0] != '!' {
			t.Errorf("%s %q: %v allocations", s.column.Type, text, allocs)
		}
	}
}

func decodeAgain(batch *cell.Batch, text string) func() {
	cells := [][]byte{[]byte(text)}
	return func() {
		batch.Truncate(0)
		_ = decode(batch, cells...)
	}
}

func TestInts(t *testing.T) {
	of(schema.Int).expect(t,
		"0", "0", "-0", "0", "+7", "7", "007", "7", "−5", "-5", "1.0", "1", "1,0", "1", "12.", "12", "1234.000", "1234",
		"1e3", "1000", "1.5E+3", "1500", "1.234e3", "1234", "100e-2", "1", "0e999999999999", "0",
		"1,234,567", "1234567", "1.234.567", "1234567", "1 234", "1234", "1\u00a0234", "1234", "1'234.00", "1234",
		"9223372036854775807", "9223372036854775807", "-9223372036854775808", "-9223372036854775808",
		"9223372036854775808", "!64-bit", "18446744073709551617", "!64-bit", "1e99999999999999999999", "!64-bit",
		"1.6", "!whole", "0.500", "!whole", "1e-1", "!whole",
		"1.500", "!decimal:", "2.000", "!decimal:", "-1,234", "!decimal:",
		"12 34", "!number", "1,23,456", "!number", "1 234,567 890", "!number", "1 234'567", "!number", "0 123", "!number",
		"1234 567", "!number", "-", "!number", ".", "!number", "--1", "!number", "1e", "!number", "e1", "!number",
		"0x10", "!number", "1_000", "!number", "5%", `!unit: "%"`, "(5)", "-5", "NA", "!nulls",
		"", "∅", "NULL", "∅", "null", "∅", `\N`, "∅")
	of(schema.Int).in(schema.CSV{Decimal: '.'}).expect(t, "1,234", "1234", "2.000", "2", "1.500", "!whole", "1.234.567", "!decimal")
	of(schema.Int).in(schema.CSV{Decimal: ','}).expect(t, "1.500", "1500", "2,000", "2", "1.0", "!decimal")
}

func TestDecimals(t *testing.T) {
	decimal(10, 2).expect(t,
		"5", "5.00", "-0.5", "-0.50", ".5", "0.50", "-0.00", "0.00", "1.500", "1.50", "1e+05", "100000.00", "12,5", "12.50",
		"1.234,50", "1234.50", "1,234.50", "1234.50", "1 234,500", "1234.50", "0,120", "0.12", "1234,500", "1234.50",
		"99999999.99", "99999999.99", "100000000", "!precision", "-100000000.00", "!precision",
		"1.005", "!scale", "1,234", "!ambiguous", "1.2.3", "!number", "1,234.567,8", "!number", "1,234.5e1", "!number",
		"$5", "!number", "NaN", "!number")
	decimal(10, 3).split(';').expect(t, "1.500", "!ambiguous", "1.50", "1.500", "0.500", "0.500", "1234.500", "1234.500")
	decimal(10, 2).in(schema.CSV{Decimal: ','}).expect(t, "1.500", "1500.00", "1,5", "1.50", "1.5", `!with decimal ","`)
	nines := strings.Repeat("9", 38)
	decimal(38, 0).expect(t, nines, nines, "-"+nines, "-"+nines, "1e38", "!precision")
	decimal(38, 38).expect(t, "."+nines, "0."+nines, "0", "0."+strings.Repeat("0", 38), "1", "!precision")
}

func TestFloats(t *testing.T) {
	of(schema.Float).expect(t,
		"0.1", "0.1", "-0", "0", "-0.0e5", "0", "12,5", "12.5", "1.500", "1.5", "1e21", "1e+21", "1e-7", "1e-7",
		"1.7976931348623157e308", "1.7976931348623157e+308", "2.2250738585072014e-308", "2.2250738585072014e-308",
		"0."+strings.Repeat("3", 900), "0.3333333333333333", "1"+strings.Repeat("0", 20000)+"e-20000", "1",
		"1e309", "!large", "1e-310", "!zero", "1e-999", "!zero", "NaN", "!nulls", "Inf", "!number", "0x1p2", "!number")
}

func TestBoolsAndUUIDs(t *testing.T) {
	of(schema.Bool).expect(t, "TRUE", "true", "False", "false", "1", "true", "0", "false", "yes", "true", "2", "!true", "NULL", "∅")
	const id = "123e4567-e89b-12d3-a456-426614174000"
	of(schema.UUID).expect(t, id, id, strings.ToUpper(id), id, "{"+id+"}", id, strings.ReplaceAll(id, "-", ""), id,
		id[1:], "!UUID", "g"+id[1:], "!UUID", "{"+id, "!UUID")
}

func TestDates(t *testing.T) {
	const day = "2026-04-03"
	for _, text := range []string{
		day, "2026/4/3", "2026.04.03", "20260403", "2026-Apr-03", "3 Apr 2026", "03-APR-2026", "03APR2026", "April 3, 2026",
		"Apr. 3rd, 2026", "Friday, April 3, 2026", "2026-04-03 00:00:00.000", "2026-04-03T00:00:00+09:00", "Apr  3 2026 12:00AM",
	} {
		of(schema.Date).in(schema.CSV{Timezone: "Asia/Tokyo"}).expect(t, text, day)
	}
	of(schema.Date).expect(t, "0001-01-01", "0001-01-01", "9999-12-31", "9999-12-31", "2024-02-29", "2024-02-29",
		"0000-01-01", "!calendar", "2100-02-29", "!calendar", "2026-04-31", "!calendar", "2026-04-03 00:00:01", "!timestamp",
		"03/04/2026", "!date_order", "25/04/2026", "!date_order", "4.4.2026", "!date_order", "3-Apr-26", "!formats",
		"46115", "!excel_serial", "2026-04/03", "!formats", "2026-04-031", "!formats", "April 2026", "!formats", "3 Marchh 2026", "!formats")
	of(schema.Date).in(schema.CSV{DateOrder: "dmy"}).expect(t, "03/04/2026", day, "3.4.2026", day, day, day, "04/25/2026", "!date_order", "03/04/26", "!formats")
	of(schema.Date).in(schema.CSV{DateOrder: "mdy"}).expect(t, "4/3/2026", day, "3 Apr 2026", day, "4-3-2026 12:00:00 AM", day)
}

func TestTimestamps(t *testing.T) {
	const at = "2026-04-03T15:04:00Z"
	for _, text := range []string{
		at, "2026-04-03 15:04", "2026-04-03t15:04:00z", "2026-04-03 15:04:00 UTC", "2026-04-03 15:04:00 +0000 UTC",
		"2026-04-03 16:04:00+01", "2026-04-03 20:34:00.0000000 +05:30", "2026-04-03T12:04-0300", "20260403T150400Z",
		"2026-04-03 3:04 pm", "Apr 3, 2026, 3:04\u202fPM", "Fri, 03 Apr 2026 15:04:00 GMT", "2026-04-03 16:04 GMT+1",
	} {
		of(schema.Timestamp).expect(t, text, at)
	}
	of(schema.Timestamp).expect(t, "2026-04-03", "2026-04-03T00:00:00Z", "2026-04-03 12:30 AM", "2026-04-03T00:30:00Z",
		"2026-01-01T00:00:00.9999999Z", "2026-01-01T00:00:00.999999Z", "1969-12-31T23:59:59,25", "1969-12-31T23:59:59.25Z",
		"0001-01-01T00:00:00+01:00", "!years", "9999-12-31T23:00:00-01:00", "!years", "2026-04-03T24:00:00Z", "!clock",
		"2026-04-03T23:59:60Z", "!clock", "2026-04-03 13:00 AM", "!formats", "2026-04-03 10:00 EST", "!formats",
		"2026-04-03T10:00:00.Z", "!formats", "2026-04-03T10:00+25:00", "!formats", "2026-04-03T10:00+130", "!formats")
	of(schema.Timestamp).in(schema.CSV{Timezone: "Europe/Lisbon"}).expect(t,
		"2026-07-01 12:00", "2026-07-01T11:00:00Z", "2026-07-01T12:00:00Z", "2026-07-01T12:00:00Z", "2026-07-01", "2026-06-30T23:00:00Z",
		"2026-10-25 01:30:00", "2026-10-25T00:30:00Z", "2026-10-25 02:00:00", "2026-10-25T02:00:00Z", "2026-03-29 01:30:00", "!Europe/Lisbon")
	of(schema.Timestamp).in(schema.CSV{Timezone: "Pacific/Apia"}).expect(t, "2011-12-30 12:00:00", "!skipped")
	of(schema.Timestamp).in(schema.CSV{Timezone: "Asia/Tokyo"}).expect(t, "0001-01-01 00:00:00", "!years")
}

func TestFormats(t *testing.T) {
	of(schema.Timestamp).formats("M/d/yyyy H:mm", "M/d/yy H:mm").expect(t,
		"1/22/2020 17:00", "2020-01-22T17:00:00Z", "3/8/20 5:31", "2020-03-08T05:31:00Z", "2020-02-03T23:23:03", "2020-02-03T23:23:03Z",
		"22/1/2020 17:00", "!formats")
	of(schema.Date).formats("dd/MM/yyyy", "MM/dd/yyyy").expect(t,
		"03/04/2026", "!two formats", "04/04/2026", "2026-04-04", "25/04/2026", "2026-04-25", "04/25/2026", "2026-04-25", "3/4/2026", "!formats")
	of(schema.Date).formats("yyyy-dd-MM").expect(t, "2026-03-04", "2026-04-03")
	of(schema.Date).formats("MMM yyyy", "d 'de' M 'de' yyyy", "yyyy年M月d日").expect(t, "Apr 2026", "2026-04-01", "3 de 4 de 2026", "2026-04-03", "2026年4月3日", "2026-04-03")
	of(schema.Timestamp).formats("yyyyMMddHHmmssSSS", "EEE dd.MM.yy hh:mm tt zzz", "dd-MM-yyyyTHH:mm:ss.fffK").expect(t,
		"20260403150405250", "2026-04-03T15:04:05.25Z", "Fri 03.04.26 03:04 PM +01:00", "2026-04-03T14:04:00Z",
		"03-04-2026T15:04:05.5Z", "2026-04-03T15:04:05.5Z")
}

func TestRules(t *testing.T) {
	with := func(column schema.Column) setup { return setup{column: column, delimiter: ','} }
	with(schema.Column{}).expect(t, "007", "007", "NULL", "NULL", `\N`, `\N`, "", "∅", "a\x00", "!NUL", "a long text\x00", "!NUL", "\xff", "!UTF-8")
	with(schema.Column{MinLength: 2, MaxLength: 3}).expect(t, "é", "!min_length 2", "é🙂é", "é🙂é", "abcd", "!max_length 3", "a", "!min_length", "", "∅")
	with(schema.Column{Pattern: "a|ab"}).expect(t, "abc", "!pattern", "ab\n", "!pattern", "ba", "!pattern")
	with(schema.Column{Enum: []string{"I", "Up"}, Default: new("I")}).expect(t, "Up", "Up", "", "I", "i", "!enum [I, Up]", "Ux", "!enum")
	with(schema.Column{Enum: strings.Split("abcdefghij", "")}).expect(t, "j", "j", "k", "!enum")
	with(schema.Column{Type: schema.Int, Required: true, Min: "1", Max: "9"}).expect(t, "1", "1", "9", "9", "0", "!below min 1", "1e1", "!above max 9", "NULL", "!required")
	with(schema.Column{Type: schema.Int, Required: true, Enum: []string{"1", "2"}, Default: new("2")}).expect(t, "01", "1", "3", "!enum", `\N`, "2")
	with(schema.Column{Type: schema.Float, Min: "-40", Max: "85"}).expect(t, "85.0", "85", "85.01", "!max", "-4.1e1", "!min")
	with(schema.Column{Type: schema.Decimal, Precision: 38, Scale: 2, Min: "0.00", Max: "1e30"}).expect(t, "-0.01", "!below min 0;", "1e31", "!max", "7", "7.00")
	with(schema.Column{Type: schema.Date, Min: "2026-01-01"}).expect(t, "2025-12-31", "!min", "2026-01-01", "2026-01-01")
	with(schema.Column{Type: schema.Timestamp, Max: "2026-01-01T00:00:00Z"}).expect(t, "2026-01-01T00:00:00.000001Z", "!max")
	// Settings are canonical text, however the files spell their values.
	with(schema.Column{Type: schema.Float, Default: new("1.500")}).in(schema.CSV{Decimal: ','}).expect(t, "", "1.5")
}
