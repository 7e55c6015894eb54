package infer

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/klauspost/compress/zstd"
)

// madeUpFeed is a feed whose truth is known.
type madeUpFeed struct {
	header []string
	files  []madeUpFile
	// snapshot tells that each delivery is the whole table, and keyed that a thing must load only once.
	snapshot, keyed bool
	readyFile       bool
}

type madeUpFile struct {
	name string
	rows []madeUpRow
}

// madeUpRow has cells of type string, int, cents, bool or time.Time. Rows of one thing may replace each other.
type madeUpRow struct {
	thing string
	cells []any
}

type cents int

type maker struct{ *rand.Rand }

func pick[T any](m maker, choices ...T) T { return choices[m.IntN(len(choices))] }

func day(n int) time.Time { return time.Date(2026, 1, 25+n, 0, 0, 0, 0, time.UTC) }

func (m maker) person() string {
	return pick(m, "Ana", "Rui", "Zoë", "Li", "Omar", "Eva", "Total") + " " + pick(m, "Silva", "O'Hara", "Ng", "Wine, Inc.", "Khan", "Berg", `"Red" Diaz`) + pick(m, "", " Jr", " II", " Sr")
}

func (m maker) size() int { return pick(m, 6, 15, 60, 150) }

// datedNames returns a way to name each day's file.
func (m maker) datedNames(prefix string) func(n int) string {
	layout := pick(m, "2006-01-02", "20060102", "02-01-2006", "01-02-2006", "2_Jan_2006")
	return func(n int) string { return prefix + day(n).Format(layout) }
}

// statements overlap by whole days, and have equal purchases.
func (m maker) statements() madeUpFeed {
	feed := madeUpFeed{header: []string{"Posted Date", "Payee", "Amount", "Check No"}, keyed: true}
	days := make([][]madeUpRow, 40)
	for d := range days {
		for i := range 1 + m.IntN(4) {
			cells := []any{day(d), pick(m, "Corner Cafe", "Grocer", "Total Wine", "Rent, flat 2"), pick(m, cents(-240), cents(-240), cents(m.IntN(400000)-200000)), ""}
			if m.IntN(9) == 0 {
				cells[2], cells[3] = cents(-m.IntN(90000)), 100+4*d+i
			}
			days[d] = append(days[d], madeUpRow{fmt.Sprint(cells), cells})
		}
	}
	for i := range 1 + m.IntN(3) {
		feed.files = append(feed.files, madeUpFile{fmt.Sprint("statement_", i+1), slices.Concat(days[10*i : 10*i+pick(m, 10, 13, 18)]...)})
	}
	return feed
}

// tills are files side by side whose rows are all different things, though some are equal or share a number.
func (m maker) tills() madeUpFeed {
	feed := madeUpFeed{header: []string{pick(m, "id", "Receipt No", "Shelf"), "Day", "Item", "Amount"}}
	for _, shop := range []string{"north", "south", "west"} {
		file := madeUpFile{name: "till/" + shop}
		for i := range m.size() {
			file.rows = append(file.rows, madeUpRow{fmt.Sprint(shop, i), []any{i + 1, day(m.IntN(9)), pick(m, "tea", "cake", "pie", "soup"), cents(50 * m.IntN(9))}})
		}
		feed.files = append(feed.files, file)
	}
	return feed
}

// members is a list that changes a little, sent whole, perhaps in parts.
func (m maker) members() madeUpFeed {
	feed := madeUpFeed{header: []string{"Name", pick(m, "ID", "Member ID"), "Active", "Amount"}, snapshot: true, keyed: true, readyFile: m.IntN(2) == 0}
	next, name := 0, m.datedNames("list_")
	member := func() madeUpRow {
		next++
		return madeUpRow{fmt.Sprint(next), []any{m.person(), next, next%3 > 0, cents(m.IntN(500000))}}
	}
	var rows []madeUpRow
	for range 6 + m.size() {
		rows = append(rows, member())
	}
	for d := range 2 + m.IntN(3) {
		gone := 3 + m.IntN(len(rows)-3)
		rows = append(slices.Delete(slices.Clone(rows), gone, gone+1), member())
		if !feed.readyFile {
			feed.files = append(feed.files, madeUpFile{name(5 * d), rows})
			continue
		}
		for part, rows := range [][]madeUpRow{rows[:len(rows)/2], rows[len(rows)/2:]} {
			feed.files = append(feed.files, madeUpFile{fmt.Sprintf("list/dt=%s/part-%05d-%08x-c000", day(d).Format(time.DateOnly), part, m.Uint32()), rows})
		}
	}
	return feed
}

// window is an export of the last ten days, which looks like a snapshot but must delete nothing.
func (m maker) window() madeUpFeed {
	feed := madeUpFeed{header: []string{"Date", "Customer", "Order ID", "Amount"}, keyed: true}
	var rows []madeUpRow
	for i := range 60 {
		rows = append(rows, madeUpRow{fmt.Sprint(i), []any{day(i / 3), m.person(), 7000 + i, cents(m.IntN(900000))}})
	}
	name := m.datedNames("orders_")
	for d := range 2 + m.IntN(4) {
		feed.files = append(feed.files, madeUpFile{name(2*d + 3), rows[6*d : 6*d+30]})
	}
	return feed
}

// changes is a first load and the changes to it, as AWS DMS names them.
func (m maker) changes() madeUpFeed {
	feed := madeUpFeed{header: []string{"Op", "id", "name", "Amount", "updated_at"}, keyed: true}
	size, clock := m.size(), day(0)
	change := func(op string, id int) madeUpRow {
		clock = clock.Add(61 * time.Minute)
		return madeUpRow{fmt.Sprint(id), []any{op, id, m.person(), cents(m.IntN(9000)), clock}}
	}
	feed.files = []madeUpFile{{name: "dbo/people/LOAD00000001"}}
	for id := range size {
		feed.files[0].rows = append(feed.files[0].rows, change("I", id+1))
	}
	for d := range 1 + m.IntN(3) {
		file := madeUpFile{name: "dbo/people/" + day(d).Format("20060102") + "-101500123"}
		for range 6 {
			file.rows = append(file.rows, change(pick(m, "U", "U", "D"), 1+m.IntN(size)))
		}
		feed.files = append(feed.files, file)
	}
	return feed
}

// lateSurprise looks regular until one of its last rows.
func (m maker) lateSurprise() madeUpFeed {
	feed := madeUpFeed{header: []string{"id", "code", "Amount", "seen"}, files: []madeUpFile{{name: "items"}}}
	for i := range 200 {
		cells := []any{i + 1, 500 + i, cents(m.IntN(9000)), day(i / 50)}
		if i == 190 {
			at := pick(m, 0, 1, 3)
			cells[at] = pick(m, map[int][]any{0: {"", 7, "007", "A7"}, 1: {"1.125", "N/A", "99999999999999999999"}, 3: {"soon", "31/02/2026", ""}}[at]...)
		}
		feed.files[0].rows = append(feed.files[0].rows, madeUpRow{fmt.Sprint(i), cells})
	}
	return feed
}

// style is how a feed is written down.
type style struct {
	delimiter, quote, date, packing, footer string
	titles                                  []string
	money                                   func(sign, digits string) string
	yes, no                                 string
	twice                                   bool
}

func (m maker) style() style {
	s := style{
		delimiter: pick(m, ",", ",", ",", ";", "\t", "|", "~|~", "¦"),
		quote:     pick(m, `"`, `"`, `"`, `'`),
		date:      pick(m, "2006-01-02", "02/01/2006", "1/2/2006", "02-Jan-06"),
		packing:   pick(m, "", "", "", ".gz", ".zst", ".zip"),
		footer:    pick(m, "", "", "total", "trailer", "count", "wrong total"),
		titles:    pick(m, nil, nil, []string{"Acme export"}, []string{"Account:\x00Main", "Balance\x00100.00", ""}, []string{"HDR\x0020260125\x00ERP"}),
		twice:     m.IntN(5) == 0,
		money: pick(m,
			func(sign, digits string) string { return sign + digits },
			func(sign, digits string) string { return sign + "$" + digits },
			func(sign, digits string) string { return digits + sign },
			func(sign, digits string) string { return sign + strings.Replace(digits, ".", ",", 1) + " EUR" },
			func(sign, digits string) string {
				if len(digits) > len("999.00") {
					digits = digits[:len(digits)-6] + "," + digits[len(digits)-6:]
				}
				return map[string]string{"": "$" + digits, "-": "($" + digits + ")"}[sign]
			}),
	}
	s.yes, s.no, _ = strings.Cut(pick(m, "true/false", "t/f", "Y/N", "Sim/Não"), "/")
	return s
}

func (s style) line(cells ...any) string {
	var texts []string
	for _, cell := range cells {
		text := fmt.Sprint(cell)
		switch value := cell.(type) {
		case cents:
			text = s.money(map[bool]string{true: "-"}[value < 0], fmt.Sprintf("%d.%02d", max(value, -value)/100, max(value, -value)%100))
		case bool:
			text = map[bool]string{true: s.yes, false: s.no}[value]
		case time.Time:
			if text = value.Format(s.date); value.Hour()+value.Minute() > 0 {
				text += value.Format(" 15:04")
			}
		}
		if _, isText := cell.(string); strings.Contains(text, s.delimiter) || strings.Contains(text, s.quote) || isText && text != "" && s.quote == "'" {
			text = s.quote + strings.ReplaceAll(text, s.quote, s.quote+s.quote) + s.quote
		}
		texts = append(texts, text)
	}
	return strings.Join(texts, s.delimiter) + "\n"
}

func (f madeUpFeed) amountAt() int { return slices.Index(f.header, "Amount") }

func (s style) text(feed madeUpFeed, file madeUpFile) string {
	var text strings.Builder
	for _, title := range s.titles {
		text.WriteString(strings.ReplaceAll(title, "\x00", s.delimiter) + "\n")
	}
	write := func(cells []any, further ...any) {
		text.WriteString(s.line(append(slices.Clip(cells), further[:2*oneIf(s.twice)]...)...))
	}
	var header []any
	for _, name := range feed.header {
		header = append(header, name)
	}
	write(header, "Note", "Note")
	var sum cents
	for _, row := range file.rows {
		write(row.cells, "left", "right")
		sum += row.cells[feed.amountAt()].(cents)
	}
	switch s.footer {
	case "total", "wrong total":
		total := slices.Repeat([]any{""}, len(header))
		total[0], total[feed.amountAt()] = "Total", sum+cents(oneIf(s.footer != "total"))
		write(total, "", "")
	case "trailer":
		text.WriteString(s.line("TRAILER", len(file.rows), sum))
	case "count":
		fmt.Fprintf(&text, "\n(%d rows affected)\n", len(file.rows))
	}
	return text.String()
}

// pack returns a file's name and content. Writing to memory cannot fail.
func pack(name, packing, text string) (string, string) {
	var packed bytes.Buffer
	switch packing {
	case ".gz":
		w, _ := gzip.NewWriterLevel(&packed, gzip.HuffmanOnly)
		_, _ = w.Write([]byte(text))
		_ = w.Close()
	case ".zst":
		packed.Write(zstdEncoder.EncodeAll([]byte(text), nil))
	case ".zip":
		return name + ".zip", zipOf(files{"export.csv": text})
	default:
		packed.WriteString(text)
	}
	return name + ".csv" + packing, packed.String()
}

var zstdEncoder, _ = zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1))

func zipOf(members files) string {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, name := range sortedKeys(members) {
		w, _ := archive.CreateHeader(&zip.FileHeader{Name: name})
		_, _ = w.Write([]byte(members[name]))
	}
	_ = archive.Close()
	return packed.String()
}
