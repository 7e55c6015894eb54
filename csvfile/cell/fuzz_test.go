package cell_test

import (
	"encoding/json"
	"math"
	"math/big"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/tidemark/tidemark/internal/records"
	"github.com/tidemark/tidemark/schema"
)

// value returns a cell's canonical text, or "" if it is NULL or rejected. The
// short cuts must agree with Canonical, which takes none.
func value(t *testing.T, s setup, text string) string {
	t.Helper()
	batch := s.batch(t)
	want, err := batch.Canonical(0, text)
	if got := read(t, batch, text); err != nil && got[0] != '!' || err == nil && want != "" && got != want {
		t.Fatalf("%q: decoded as %s, but Canonical gives %q, %v", text, got, want, err)
	}
	return want
}

var longExponent = regexp.MustCompile(`[eE][-+−]?\d{4}`)

// numberGrammar matches sign, whole part, fraction and exponent.
func numberGrammar(mark, other string) *regexp.Regexp {
	whole := `\d*`
	for _, separator := range []string{other, " ", "'", "’", "\u00a0", "\u2009", "\u202f"} {
		whole += `|[1-9]\d{0,2}(?:[` + separator + `]\d{3})+`
	}
	return regexp.MustCompile(`^([-+−]?)(` + whole + `)(?:[` + mark + `](\d*))?([eE][-+−]?\d+)?$`)
}

var (
	grammars   = map[byte]*regexp.Regexp{'.': numberGrammar(".", ","), ',': numberGrammar(",", ".")}
	accounting = regexp.MustCompile(`(?s)^(?:\((.*)\)|(.+)[-−])$`)
	nonDigit   = regexp.MustCompile(`\D`)
)

func readingWith(mark byte, text string) *big.Rat {
	if m := accounting.FindStringSubmatch(text); m != nil {
		text = "-" + string(records.Trim([]byte(m[1]))) + m[2]
	}
	m := grammars[mark].FindStringSubmatch(text)
	if m == nil || m[2]+m[3] == "" || m[4] != "" && nonDigit.MatchString(m[2]) {
		return nil
	}
	exact, _ := new(big.Rat).SetString(strings.ReplaceAll(m[1]+"0"+nonDigit.ReplaceAllString(m[2], "")+"."+m[3]+m[4], "−", "-"))
	return exact
}

// onlyReading is the oracle: the number that text spells in exactly one way, or nil.
func onlyReading(s setup, text string) *big.Rat {
	if s.csv.Decimal != 0 {
		return readingWith(s.csv.Decimal, text)
	}
	point, comma := readingWith('.', text), readingWith(',', text)
	switch {
	case point == nil:
		return comma
	case comma == nil || point.Cmp(comma) == 0:
		return point
	case s.delimiter == ',' && s.column.Type != schema.Int && strings.Contains(text, "."):
		return point
	}
	return nil
}

func fuzzNumbers(f *testing.F, column setup, want func(exact *big.Rat) string) {
	for _, text := range []string{
		"0", "-0", "12", "-1.5", "1.500", "1,234", "1.234,50", "1 234 567,5", "1'234.5", "1e+05", "15E-1", ".5", "5.", "-.", "1.2.", "1..2",
		"9223372036854775807", "-9223372036854775809", "999999999999999999", "9007199254740993", "0.000001", "123456789012.123456789",
		"1e308", "2e308", "1e-308", "NULL", "−1", "1e", "12345678", "123456789", "1234567.8", "-1234567", "00000000.10",
		"1.000.", "1,000,5", "(7.25)", "( 1,234.5 )", "(-4)", "9.10-", "-9-", "1e5−", "()", "+1-",
	} {
		for style := range uint8(6) {
			f.Add(text, style)
		}
	}
	f.Fuzz(func(t *testing.T, text string, style uint8) {
		s := column.in(schema.CSV{Decimal: "\x00.,"[style%3]}).split(",;"[style/3%2])
		got, expected := value(t, s, text), ""
		if longExponent.MatchString(text) {
			return // too slow for math/big
		}
		if exact := onlyReading(s, text); exact != nil {
			expected = want(exact)
		}
		if got != expected {
			t.Errorf("%q with %+v: got %q, want %q", text, s, got, expected)
		}
	})
}

func FuzzInt(f *testing.F) {
	fuzzNumbers(f, of(schema.Int), func(exact *big.Rat) string {
		if !exact.IsInt() || !exact.Num().IsInt64() {
			return ""
		}
		return exact.Num().String()
	})
}

func wantDecimal(precision, scale int) func(*big.Rat) string {
	return func(exact *big.Rat) string {
		places, finite := exact.FloatPrec()
		text := exact.FloatString(scale)
		if !finite || places > scale || len(strings.TrimLeft(nonDigit.ReplaceAllString(text, ""), "0")) > precision {
			return ""
		}
		return text
	}
}

func FuzzDecimal(f *testing.F)     { fuzzNumbers(f, decimal(9, 3), wantDecimal(9, 3)) }
func FuzzWideDecimal(f *testing.F) { fuzzNumbers(f, decimal(38, 10), wantDecimal(38, 10)) }

func FuzzFloat(f *testing.F) {
	fuzzNumbers(f, of(schema.Float), func(exact *big.Rat) string {
		nearest, _ := exact.Float64()
		if exact.Sign() != 0 && math.Abs(nearest) < 0x1p-1022 {
			return ""
		}
		text, _ := json.Marshal(nearest) // fails for an infinity
		return string(text)
	})
}

func FuzzBool(f *testing.F) {
	for _, text := range []string{"tRuE", "0", "t", "falſe", "1.0"} {
		f.Add(text)
	}
	spellings := map[string]string{"1": "true", "true": "true", "t": "true", "y": "true", "yes": "true", "0": "false", "false": "false", "f": "false", "n": "false", "no": "false"}
	f.Fuzz(func(t *testing.T, text string) {
		want := spellings[strings.ToLower(text)]
		if got := value(t, of(schema.Bool), text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	})
}

func FuzzUUID(f *testing.F) {
	const id, hyphenated = "123E4567-e89b-12d3-a456-426614174000", `[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}`
	for _, text := range []string{id, "{" + id + "}", strings.ReplaceAll(id, "-", ""), id[:32]} {
		f.Add(text)
	}
	spelling := regexp.MustCompile(`^(` + hyphenated + `|\{` + hyphenated + `\}|[[:xdigit:]]{32})$`)
	f.Fuzz(func(t *testing.T, text string) {
		want := ""
		if h := strings.ToLower(strings.ReplaceAll(strings.Trim(text, "{}"), "-", "")); spelling.MatchString(text) {
			want = h[:8] + "-" + h[8:12] + "-" + h[12:16] + "-" + h[16:20] + "-" + h[20:]
		}
		if got := value(t, of(schema.UUID), text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	})
}

func FuzzString(f *testing.F) {
	for _, text := range []string{"a", "exactly twelve", "1234567\x00", "12345678\x80", "ééééééééééééé", "\xed\xa0\x80", "São João"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		length := utf8.RuneCountInString(text)
		want := text == "" || utf8.ValidString(text) && !strings.Contains(text, "\x00") && 2 <= length && length <= 12
		batch := setup{column: schema.Column{MinLength: 2, MaxLength: 12}}.batch(t)
		batch.Columns[0].Text = make([]byte, 0, 64)
		if err := decode(batch, []byte(text)); (err == nil) != want || err == nil && batch.Columns[0].StringAt(0) != text {
			t.Errorf("%q: got %v, want valid to be %v", text, err, want)
		} else if err != nil && (!utf8.ValidString(err.Error()) || strings.ContainsAny(err.Error(), "\x00\n")) {
			t.Errorf("the message %q is not one storable line", err)
		}
	})
}

func canonicalTime(at time.Time) string {
	if at = at.UTC(); at.Year() < 1 || at.Year() > 9999 {
		return ""
	}
	return at.Truncate(time.Microsecond).Format(time.RFC3339Nano)
}

func FuzzTimestamp(f *testing.F) {
	for _, text := range []string{
		"2026-07-01T10:00:00Z", "2024-02-29T23:59:59.9999999-03:30", "2026-02-29T00:00:00Z", "0001-01-01T00:00:00+00:01", "2026-07-01",
		"2026-07-01T10:00:0:Z", "2026-07-01 10:00:00.5", "3 Apr 2026 3:04 PM", "Mon, 03/04/2026", "20260403T101500,5Z", "2026-", "1-",
	} {
		f.Add(text)
	}
	iso := regexp.MustCompile(`^\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\d(\.\d+)?(Z|[-+](0\d|1[0-4]):[0-5]\d))?$`)
	f.Fuzz(func(t *testing.T, text string) {
		value(t, of(schema.Timestamp).in(schema.CSV{DateOrder: "dmy", Timezone: "America/Sao_Paulo"}), text)
		got, day := value(t, of(schema.Timestamp), text), value(t, of(schema.Date), text)
		if !iso.MatchString(text) {
			return
		}
		want, wantDay := "", ""
		if at, err := time.Parse(time.RFC3339Nano, text+"T00:00:00Z"[:max(20-len(text), 0)]); err == nil && at.Year() > 0 {
			if want = canonicalTime(at); at.Format("15:04:05.000000") == "00:00:00.000000" {
				wantDay = text[:10]
			}
		}
		if got != want || day != wantDay {
			t.Errorf("%q: got %q and %q, want %q and %q", text, got, day, want, wantDay)
		}
	})
}

// FuzzLocalTime writes an instant in a zone and in several forms, and reads it back.
func FuzzLocalTime(f *testing.F) {
	zones := []string{"Europe/Lisbon", "America/Sao_Paulo", "Australia/Lord_Howe", "Pacific/Apia", "America/Juneau", "Africa/Casablanca"}
	for i, seconds := range []int64{1792888200, 1792891800, 0, -3225223727, 1325239200, 2240524800, 253402200799, -62135496800} {
		f.Add(seconds, uint8(0))
		f.Add(seconds, uint8(i))
	}
	f.Fuzz(func(t *testing.T, seconds int64, choice uint8) {
		name := zones[int(choice)%len(zones)]
		location, _ := time.LoadLocation(name)
		at := time.Unix(seconds%253402200800, 0).In(location)
		if at.Year() < 2 {
			return
		}
		// Clocks that went back showed the same time earlier, at the offset of the day before.
		_, offset := at.Zone()
		_, earlierOffset := at.Add(-25 * time.Hour).Zone()
		want := at
		if twin := at.Add(time.Duration(offset-earlierOffset) * time.Second); twin.Before(at) && twin.Format(time.DateTime) == at.Format(time.DateTime) {
			want = twin
		}
		for layout, formats := range map[string][]string{
			time.DateTime: nil, "2/1/2006 15:04:05": nil, "Monday, January 2, 2006 3:04:05 PM": nil,
			"Jan 2 (2006) 03.04.05pm": {"MMM d (yyyy) hh.mm.ssa"}, "15040502012006": {"HHmmssddMMyyyy"},
		} {
			s := of(schema.Timestamp).in(schema.CSV{Timezone: name, DateOrder: "dmy"}).formats(formats...)
			if got := value(t, s, at.Format(layout)); got != canonicalTime(want) {
				t.Errorf("%s in %s: got %q, want %s", at.Format(layout), name, got, canonicalTime(want))
			}
		}
	})
}

func TestCalendarAgreesWithTime(t *testing.T) {
	batch := of(schema.Date).batch(t)
	cells := make([][]byte, 1)
	for day := time.Date(1, 1, 1, 0, 0, 0, 0, time.UTC); day.Year() < 10000; day = day.Add(24 * time.Hour) {
		batch.Truncate(0)
		cells[0] = day.AppendFormat(cells[0][:0], time.DateOnly)
		if err := decode(batch, cells...); err != nil || batch.Columns[0].Ints[0]*86400 != day.Unix() {
			t.Fatalf("%s: got %v, %v", cells[0], batch.Columns[0].Ints, err)
		}
		if day.Year() == 2500 {
			day = day.AddDate(7400, 0, 0)
		}
	}
}

// One batch remembers the offsets that it has met; a new one does not.
func TestZoneMemoryChangesNothing(t *testing.T) {
	s := of(schema.Timestamp).in(schema.CSV{Timezone: "Europe/Lisbon"})
	batch := s.batch(t)
	for at := time.Date(2036, 1, 1, 1, 30, 0, 0, time.UTC); at.Year() < 2042; at = at.Add(12 * time.Hour) {
		if text := at.Format(time.DateTime); read(t, batch, text) != read(t, s.batch(t), text) {
			t.Fatalf("%s is read as %s after earlier rows", text, read(t, batch, text))
		}
	}
}
