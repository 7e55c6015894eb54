package prove

import (
	"bytes"
	"compress/gzip"
	"io"
	"slices"

	"github.com/tidemark/tidemark/schema"
)

// cut returns the file with only some of its records. It removes whole lines
// and changes no other byte, since the dialect may be what a loader trips on.
func (d Delivery) cut(source *schema.Source, keep func(Record) bool) Delivery {
	kept := make([]bool, len(d.Records))
	for i, record := range d.Records {
		kept[i] = keep(record)
	}
	if !slices.Contains(kept, false) {
		return d
	}
	text, zipped := unzip(d.Content)
	lines := splitLines(text, source.CSV.Encoding)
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
	content := bytes.Join(short, nil)
	if mark := byteOrderMark(text); !bytes.HasPrefix(content, mark) {
		content = slices.Concat(mark, content)
	}
	if d.Records, d.Content = records, content; zipped {
		d.Content = zip(content)
	}
	return d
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

func unzip(content []byte) (text []byte, zipped bool) {
	reader, err := gzip.NewReader(bytes.NewReader(content))
	if err == nil {
		text, err = io.ReadAll(reader)
	}
	if err != nil {
		return content, false
	}
	return text, true
}

func zip(text []byte) []byte {
	var out bytes.Buffer
	writer := gzip.NewWriter(&out)
	_, _ = writer.Write(text) // A buffer takes everything.
	_ = writer.Close()
	return out.Bytes()
}
