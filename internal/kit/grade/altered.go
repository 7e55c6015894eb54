package grade

import (
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/tidemark/tidemark/schema"
	"github.com/tidemark/tidemark/sim"
)

// cell is one value of a key's winning row, and what the table has in its place.
type cell struct {
	*schema.Column
	have, want string
	of         *key
	at         int
}

// alteration is a way to spoil a value.
type alteration struct {
	cause Cause
	// made reports whether it turns the right value into the table's.
	made func(cell) bool
	// threatens reports whether it would spoil a value that is right. It is nil where the
	// wrong value is proof enough.
	threatens func(cell) bool
	// proven reports whether all the values that it explains, taken together, set it apart from
	// its lookalikes. It is nil where one value does.
	proven   func(*evidence, []cell) bool
	fallback bool
}

var alterations = []alteration{
	{cause: NoDefault, made: func(c cell) bool { return c.have == "" && c.Default != nil && c.want == *c.Default }},
	{cause: TextAsNull, made: func(c cell) bool { return c.Type == schema.String && c.lost() && looksNull(c.want) }},
	{cause: NullIgnored, made: func(c cell) bool { return c.blank() && c.wasOnce(c.have) }, threatens: cell.becameNull},
	{cause: NullIgnored, made: func(c cell) bool { return c.want == "" && c.inSameFile(c.have) }, threatens: func(c cell) bool {
		return c.want == "" && c.of.best(func(v *version) bool { return v.in == c.of.winner.in && v.Row[c.at] != "" && !v.Delete }) != nil
	}},
	{cause: ColumnNotUpdated, made: func(c cell) bool { return c.wasOnce(c.have) }, threatens: cell.wasUpdated, fallback: true},
	{cause: NullFilled, made: func(c cell) bool { return c.want == "" && isFiller(c.have) }, threatens: func(c cell) bool { return c.want == "" }},
	{cause: NullFilled, made: func(c cell) bool { return c.want == "" && looksNull(c.have) && !c.wasOnce(c.have) }, fallback: true},
	{cause: Dialect, made: func(c cell) bool { return c.of.winner.in.has(sim.Dialect) && (c.garbled() || c.padded()) }, proven: (*evidence).onlyInOddFiles},
	{cause: Garbled, made: cell.garbled, fallback: true},
	{cause: Truncated, made: cell.truncated},
	{cause: TextAsNumber, made: cell.readAsNumber},
	{cause: CaseChanged, made: func(c cell) bool { return c.Type == schema.String && strings.EqualFold(c.have, c.want) }},
	{cause: Quoting, made: cell.misquoted},
	{cause: TimeZone, made: cell.shifted, fallback: true},
	{cause: TimeZone, made: func(c cell) bool { return c.shifted() && !c.of.winner.in.has(sim.Spelling) }},
	{cause: OffsetIgnored, made: func(c cell) bool { return c.shiftedWithin(26*time.Hour) && c.of.winner.in.has(sim.Spelling) }, proven: (*evidence).shiftsVary},
	{cause: DayMonthSwapped, made: cell.swapped},
	{cause: Precision, made: func(c cell) bool { return c.timeRounded() || c.numberRounded() }},
	{cause: Overflow, made: cell.overflowed},
	{cause: SignLost, made: func(c cell) bool { return isNumeric(c.Type) && "-"+c.have == c.want }},
	{cause: DecimalMark, made: cell.rescaled},
	{cause: ZeroAsNull, made: func(c cell) bool { return c.lost() && c.zero() }, threatens: cell.zero},
	{cause: BoolMisread, made: func(c cell) bool { return c.Type == schema.Bool && c.have != "" && c.want != "" && !c.unreadable() }, fallback: true},
	{cause: ByteOrder, made: cell.bytesSwapped},
	{cause: TwelveHour, made: cell.halfADayOut},
	{cause: Malformed, made: cell.unreadable, fallback: true},
}

// alteredCells supposes that the right version won, and some of its values were spoiled.
func (e *evidence) alteredCells() (all []*hypothesis) {
	// A row is explained only if every cell that differs is.
	spoiled := map[*key][]cell{}
	for _, k := range e.wrong {
		if cells := e.differing(k); !slices.ContainsFunc(cells, func(c cell) bool {
			return !slices.ContainsFunc(alterations, func(a alteration) bool { return a.made(c) && (a.threatens == nil || len(cells) == 1 || k.altered()) })
		}) {
			spoiled[k] = cells
		}
	}
	for _, a := range alterations {
		// The columns in which the alteration shows are the ones that it is held to.
		var columns []int
		var names []string
		var explained []cell
		hits := map[*key]bool{}
		for i := range e.source.Columns {
			var found []cell
			for _, cells := range spoiled {
				if at := slices.IndexFunc(cells, func(c cell) bool { return c.at == i && a.made(c) }); at >= 0 {
					found = append(found, cells[at])
				}
			}
			// An older version of a row can look like an altered one, as when two times are close.
			if !slices.ContainsFunc(found, func(c cell) bool { return c.of.altered() }) || e.spared(a, i)*hitsPerMiss > len(found) {
				continue
			}
			columns, names = append(columns, i), append(names, e.source.Columns[i].Name)
			for _, c := range found {
				explained, hits[c.of] = append(explained, c), true
			}
		}
		if len(columns) == 0 {
			continue
		}
		h := &hypothesis{cause: a.cause, fallback: a.fallback, hint: " Look at " + strings.Join(names, ", ") + "."}
		// A few spoiled values may be in such a file by chance.
		h.doubt = a.proven != nil && (len(hits) < several || !a.proven(e, explained))
		h.ofCells, h.reranks = true, slices.ContainsFunc(names, e.source.Identifies)
		h.test = func(k *key) outcome { return exposed(k, hits[k]) }
		if a.cause == TimeZone && e.source.CSV.Timezone != "" {
			h.hint += " The files are in " + e.source.CSV.Timezone + "."
		}
		all = append(all, h)
	}
	return append(all, &hypothesis{cause: BadRowLoaded, test: func(k *key) outcome {
		return exposed(k, !k.right && k.altered() && e.badRows[joinKey(k.Key)] != nil)
	}, fallback: true})
}

// onlyInOddFiles reports whether it was the file, and not the text, that made values go wrong: they
// are padded, or a character that was lost there came through in an ordinary file.
func (e *evidence) onlyInOddFiles(cells []cell) bool {
	intact := map[rune]bool{}
	for _, k := range e.keys {
		if k.right && k.want != nil && !k.winner.in.has(sim.Dialect) {
			for _, r := range strings.Join(k.want, "") {
				intact[r] = true
			}
		}
	}
	return slices.ContainsFunc(cells, func(c cell) bool {
		return c.padded() || strings.ContainsFunc(c.want, func(r rune) bool {
			return r > unicode.MaxASCII && intact[r] && !strings.ContainsRune(c.have, r)
		})
	})
}

// shiftsVary reports whether times moved by amounts that are hours apart, as the offsets that a
// month writes are. A wrong zone, or an offset that is misread in part, moves them all much alike.
func (*evidence) shiftsVary(cells []cell) bool {
	var shifts []time.Duration
	for _, c := range cells {
		have, want, _ := c.times()
		shifts = append(shifts, have.Sub(want))
	}
	return slices.Max(shifts)-slices.Min(shifts) > 2*time.Hour
}

// spared counts the right values of a column that an alteration would have spoiled.
func (e *evidence) spared(a alteration, column int) (n int) {
	for _, k := range e.keys {
		if a.threatens != nil && k.want != nil && len(k.rows) > 0 && e.sameCell(k.rows[0][column], k.want[column]) &&
			a.threatens(cell{&e.source.Columns[column], k.want[column], k.want[column], k, column}) {
			n++
		}
	}
	return n
}

// differing returns the cells in which a key's row is not the right one.
func (e *evidence) differing(k *key) (cells []cell) {
	row := k.stray
	if len(k.rows) > 0 {
		row = k.rows[0]
	}
	for i := range min(len(row), len(k.want)) {
		if have := row[i]; !e.sameCell(have, k.want[i]) {
			if e.sameCell(have, "") {
				have = ""
			}
			cells = append(cells, cell{&e.source.Columns[i], have, k.want[i], k, i})
		}
	}
	return cells
}

func isNumeric(kind schema.Type) bool {
	return kind == schema.Int || kind == schema.Decimal || kind == schema.Float
}

// number returns nil for text that is no number.
func number(text string) *big.Rat {
	if !plainNumber.MatchString(text) {
		return nil
	}
	n, _ := new(big.Rat).SetString(text)
	return n
}

// looksNull reports whether some reader takes text for a missing value.
func looksNull(text string) bool {
	return slices.Contains([]string{"na", "n/a", "#n/a", "#na", "<na>", "nan", "-nan", "nat", "null", "(null)", "none", "nil", `\n`, "-"}, strings.ToLower(text))
}

func isFiller(text string) bool {
	n := number(text)
	return n != nil && n.Sign() == 0 || text == "false" || looksNull(text) ||
		slices.Contains([]string{"0001-01-01", "1900-01-01", "1970-01-01"}, strings.TrimSuffix(text, "T00:00:00Z"))
}

// blank reports whether the right value may have been an empty cell, and lost whether the table's may.
func (c cell) blank() bool { return c.want == "" || c.Default != nil && c.want == *c.Default }

func (c cell) lost() bool { return c.have == "" || c.Default != nil && c.have == *c.Default }

// wasOnce reports whether another version of the key has a value in this column.
func (c cell) wasOnce(value string) bool {
	return slices.ContainsFunc(c.of.versions, func(v *version) bool { return v.Row[c.at] == value })
}

func (c cell) inSameFile(value string) bool {
	return c.of.best(func(v *version) bool { return v.in == c.of.winner.in && v.Row[c.at] == value }) != nil
}

// before returns the row that the winner updated, or nil.
func (c cell) before() sim.Row {
	return c.of.best(func(v *version) bool { return v.counts && v.in.run < c.of.winner.origin.in.run }).shown()
}

func (c cell) wasUpdated() bool {
	return c.before() != nil && !slices.ContainsFunc(c.of.versions, func(v *version) bool {
		return v.Delete || v.origin != c.of.winner.origin && v.Row[c.at] == c.want
	})
}

func (c cell) becameNull() bool { return c.want == "" && c.wasUpdated() }

func (c cell) unreadable() bool {
	_, ok := notation{}.canonical(c.Column, c.have)
	return !ok
}

func (c cell) padded() bool { return c.Type == schema.String && strings.TrimSpace(c.have) == c.want }

// garbled reports whether only what a wrong encoding spoils has changed.
func (c cell) garbled() bool {
	have := strings.TrimSpace(c.have)
	return c.Type == schema.String && onlyASCII(c.want) != c.want && have != c.want && !strings.HasPrefix(c.want, have) && !strings.EqualFold(have, c.want) &&
		(onlyASCII(have) == onlyASCII(c.want) || norm.NFKC.String(have) == norm.NFKC.String(c.want) || onlyASCII(withoutAccents(have)) == onlyASCII(withoutAccents(c.want))) && !c.wasOnce(have)
}

func onlyASCII(text string) string {
	return without(text, func(r rune) bool { return r > unicode.MaxASCII || r == '?' })
}

func without(text string, drops func(rune) bool) string {
	return strings.Map(func(r rune) rune {
		if drops(r) {
			return -1
		}
		return r
	}, text)
}

// truncated reports whether text was cut at a width: not where a delimiter, a quote or a line ends it.
func (c cell) truncated() bool {
	rest, cut := strings.CutPrefix(c.want, strings.TrimRight(strings.ToValidUTF8(c.have, ""), "\uFFFD"))
	return c.Type == schema.String && cut && len(c.have) >= 8 && rest != "" && !strings.ContainsAny(rest[:1], ",;|\t\r\n\"#\\") && !c.readAsNumber()
}

// misquoted reports whether only quotes, escapes and line breaks differ.
func (c cell) misquoted() bool {
	if before, _, comment := strings.Cut(c.want, "#"); comment && c.have == strings.TrimSpace(before) {
		return true
	}
	syntax := func(r rune) bool { return strings.ContainsRune("\"\\\r\n ", r) }
	return c.Type == schema.String && c.have != "" && c.want != "" && without(c.have, syntax) == without(c.want, syntax) &&
		without(c.have, func(r rune) bool { return r == ' ' }) != without(c.want, func(r rune) bool { return r == ' ' })
}

func (c cell) readAsNumber() bool {
	if c.Type != schema.String {
		return false
	}
	have, want := number(c.have), number(c.want)
	if have == nil || want == nil {
		return false
	}
	x, _ := have.Float64()
	y, _ := want.Float64()
	return x == y
}

func (c cell) times() (have, want time.Time, ok bool) {
	if c.Type != schema.Date && c.Type != schema.Timestamp {
		return have, want, false
	}
	have, haveOK := notation{}.parseTime(c.have)
	want, wantOK := notation{}.parseTime(c.want)
	return have, want, haveOK && wantOK
}

func (c cell) shifted() bool { return c.shiftedWithin(14 * time.Hour) }

// shiftedWithin reports whether a time moved as far as one offset is from another. Less than
// an hour is only the minutes of one.
func (c cell) shiftedWithin(limit time.Duration) bool {
	have, want, ok := c.times()
	gap := have.Sub(want).Abs()
	return ok && gap >= time.Hour && gap <= limit && gap%(15*time.Minute) == 0 && !c.timeRounded() && !c.halfADayOut()
}

// halfADayOut reports whether a time has only lost its AM or PM. A zone's offset of twelve hours
// would move some times to another date.
func (c cell) halfADayOut() bool {
	have, want, ok := c.times()
	return ok && have.Sub(want).Abs() == 12*time.Hour && have.Day() == want.Day() && have.Hour() >= 1 && have.Hour() <= 12
}

func (c cell) zero() bool {
	n := number(c.want)
	return isNumeric(c.Type) && n != nil && n.Sign() == 0
}

func (c cell) bytesSwapped() bool {
	id := c.want
	return c.Type == schema.UUID && id != "" && c.have == id[6:8]+id[4:6]+id[2:4]+id[:2]+"-"+id[11:13]+id[9:11]+"-"+id[16:18]+id[14:16]+id[18:]
}

func (c cell) swapped() bool {
	have, want, ok := c.times()
	if !ok || have.Sub(want).Abs() < 48*time.Hour {
		return false
	}
	// The files may be in a zone where it is already, or still, another day, and its offset may differ between the two dates.
	for _, days := range []int{0, -1, 1} {
		local := want.AddDate(0, 0, days)
		other := time.Date(local.Year(), time.Month(local.Day()), int(local.Month())-days, want.Hour(), want.Minute(), want.Second(), want.Nanosecond(), time.UTC)
		if gap := have.Sub(other).Abs(); local.Day() <= 12 && (gap == 0 || gap == time.Hour) {
			return true
		}
	}
	return false
}

func (c cell) timeRounded() bool {
	have, want, ok := c.times()
	return ok && (have.Sub(want).Abs() < 4*time.Millisecond || // SQL Server's datetime counts in 300ths of a second
		slices.ContainsFunc([]time.Duration{time.Second, time.Minute, 24 * time.Hour}, func(unit time.Duration) bool {
			return have.Equal(want.Truncate(unit)) || have.Equal(want.Round(unit))
		}))
}

func (c cell) floats() (have, want float64, ok bool) {
	have, haveErr := strconv.ParseFloat(c.have, 64)
	want, wantErr := strconv.ParseFloat(c.want, 64)
	return have, want, isNumeric(c.Type) && haveErr == nil && wantErr == nil
}

// numberRounded reports whether a number went through a narrower type, or lost its last decimals.
func (c cell) numberRounded() bool {
	have, want, ok := c.floats()
	_, decimals, _ := strings.Cut(c.have, ".")
	step := math.Pow10(-len(strings.TrimRight(decimals, "0")))
	gap := math.Abs(have - want)
	return ok && (gap <= math.Abs(want)*1e-7 ||
		c.Type != schema.Int && have*want >= 0 && (gap <= step/2*(1+1e-9) || gap < step && math.Abs(have) < math.Abs(want)) && !c.rescaled())
}

// rescaled reports whether a number has the right digits, and its point in the wrong place.
func (c cell) rescaled() bool {
	digits := func(text string) string {
		return strings.Trim(strings.NewReplacer(".", "", "-", "").Replace(text), "0")
	}
	have, want, ok := c.floats()
	return ok && have*want > 0 && digits(c.have) == digits(c.want)
}

// overflowed reports whether a value beyond a usual type's range wrapped round, stuck at the limit or became NULL.
func (c cell) overflowed() bool {
	if c.Type == schema.Date || c.Type == schema.Timestamp {
		// These are the years that nanoseconds in 64 bits, or SQL Server's datetime, cannot hold.
		want, ok := notation{}.parseTime(c.want)
		return ok && (want.Year() < 1753 || want.Year() > 2261) && !c.shifted() && !c.timeRounded() && !c.wasOnce(c.have) &&
			(c.have == "" || len(c.have) < 10 || c.have[2:10] != c.want[2:10])
	}
	want, err := strconv.ParseFloat(c.want, 64)
	if !isNumeric(c.Type) || err != nil {
		return false
	}
	if whole, err := strconv.ParseInt(c.want, 10, 64); err == nil && c.Type == schema.Int {
		for _, bits := range []int{16, 32} {
			wrapped, limit := whole<<(64-bits)>>(64-bits), int64(1)<<(bits-1)
			if wrapped != whole && (c.have == strconv.FormatInt(wrapped, 10) || c.have == strconv.FormatInt(min(max(whole, -limit), limit-1), 10)) {
				return true
			}
		}
	}
	return math.Abs(want) > math.MaxInt32 && (c.have == "" || strings.Contains(strings.ToLower(c.have), "inf"))
}
