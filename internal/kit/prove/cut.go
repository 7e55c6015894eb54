package prove

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strconv"

	"golang.org/x/text/encoding/ianaindex"

	"github.com/tidemark/tidemark/internal/footer"
	"github.com/tidemark/tidemark/internal/kit/archive"
	"github.com/tidemark/tidemark/load/dynamic"
	"github.com/tidemark/tidemark/schema"
)

// cut returns the file with only some of its records. It removes whole lines
// and changes no other byte but a footer's, since the dialect may be what a loader trips on.
func (d Delivery) cut(source *schema.Source, keep func(Record) bool) Delivery {
	kept := make([]bool, len(d.Records))
	for i, record := range d.Records {
		kept[i] = keep(record)
	}
	if !slices.Contains(kept, false) {
		return d
	}
	text, pack := archive.Unpack(d.Content)
	lines := splitLines(text, source.CSV.Encoding)
	// The simulator has written this footer, so the source has a writer for it.
	footers, _ := footer.New(source)
	var tail [][]byte
	if footers != nil {
		old, _ := footers.Records(&footer.Totals{})
		end := max(len(lines)-len(old), d.Records[len(d.Records)-1].Line)
		lines, tail = lines[:end], lines[end:]
	}
	short := slices.Clone(lines[:d.Records[0].Line-1])
	var records []Record
	for i, record := range d.Records {
		end := len(lines)
		if i+1 < len(d.Records) {
			end = d.Records[i+1].Line - 1
		}
		if kept[i] {
			records = append(records, Record{len(short) + 1, record.Row})
			short = append(short, lines[record.Line-1:end]...)
		}
	}
	if len(tail) > 0 {
		short = append(short, newFooter(footers, records, tail, source.CSV.Encoding, text)...)
	}
	content := bytes.Join(short, nil)
	if mark := byteOrderMark(text); !bytes.HasPrefix(content, mark) {
		content = slices.Concat(mark, content)
	}
	d.Records, d.Content = renumber(source, records), pack(content)
	// Totals may be wrong now, and a short row that is left alone may pass for an older layout.
	if footers != nil || source.CSV.NoHeader {
		d.spoiled = !d.readsAsRecorded(source)
	}
	return d
}

// renumber gives the columns with from: line and from: occurrence their values in a shorter file.
func renumber(source *schema.Source, records []Record) []Record {
	seen := map[string]int{}
	for n, record := range records {
		if record.Row == nil {
			continue
		}
		row := slices.Clone(record.Row)
		for i, column := range source.Columns {
			if column.From == schema.OriginLine {
				row[i] = strconv.Itoa(record.Line)
			}
		}
		if i := slices.IndexFunc(source.Columns, func(c schema.Column) bool { return c.From == schema.OriginOccurrence }); i >= 0 {
			row[i] = ""
			others := keyOf(source, row)
			seen[others]++
			row[i] = strconv.Itoa(seen[others])
		}
		records[n].Row = row
	}
	return records
}

// newFooter returns the lines of a footer with the totals of some records, in the encoding
// and with the line ends of the old one. If it cannot, it returns the old one.
func newFooter(footers *footer.Writer, records []Record, old [][]byte, encoding string, text []byte) [][]byte {
	totals := footer.Totals{Rows: len(records)}
	for _, record := range records {
		for _, i := range footers.Summed {
			if record.Row != nil {
				totals.Add(i, record.Row[i])
			}
		}
	}
	texts, err := footers.Records(&totals)
	if err != nil || len(texts) != len(old) {
		return old
	}
	encoding = cmp.Or(map[string]string{markLittle: "utf-16le", markBig: "utf-16be"}[string(byteOrderMark(text))], encoding, "utf-8")
	charset, _ := ianaindex.IANA.Encoding(encoding)
	if charset == nil {
		return old
	}
	lines := make([][]byte, len(old))
	for i, line := range old {
		plain, _ := charset.NewDecoder().Bytes(line)
		lineEnd := plain[len(bytes.TrimRight(plain, "\r\n")):]
		if lines[i], err = charset.NewEncoder().Bytes(append([]byte(texts[i]), lineEnd...)); err != nil {
			return old
		}
	}
	return lines
}

// readsAsRecorded reports whether the reader accepts the file, and the same lines of it.
func (d Delivery) readsAsRecorded(source *schema.Source) bool {
	reader, err := dynamic.New(source)
	if err != nil {
		return false
	}
	rows, err := scan(context.Background(), reader, d)
	return err == nil && len(rows) == len(d.Records) &&
		!slices.ContainsFunc(d.Records, func(r Record) bool { return (r.Row == nil) != (rows[r.Line] == nil) })
}

const markUTF8, markLittle, markBig = "\xEF\xBB\xBF", "\xFF\xFE", "\xFE\xFF"

func byteOrderMark(text []byte) []byte {
	for _, mark := range []string{markUTF8, markLittle, markBig} {
		if bytes.HasPrefix(text, []byte(mark)) {
			return []byte(mark)
		}
	}
	return nil
}

// splitLines cuts after each line feed and each lone carriage return, which is how the simulator counts lines.
func splitLines(text []byte, encoding string) (lines [][]byte) {
	feed := []byte("\n")
	switch mark := string(byteOrderMark(text)); {
	case mark == markLittle || encoding == "utf-16le":
		feed = []byte("\n\x00")
	case mark == markBig || encoding == "utf-16be":
		feed = []byte("\x00\n")
	}
	carriageReturn, start := bytes.ReplaceAll(feed, []byte("\n"), []byte("\r")), 0
	for end := len(feed); end <= len(text); end += len(feed) {
		lone := bytes.HasSuffix(text[:end], carriageReturn) && !bytes.HasPrefix(text[end:], feed)
		if end == len(text) || lone || bytes.HasSuffix(text[:end], feed) {
			lines, start = append(lines, text[start:end]), end
		}
	}
	return lines
}
