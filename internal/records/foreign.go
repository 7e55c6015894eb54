package records

import (
	"bytes"
	"regexp"
)

const (
	saveAsCSV = ", not CSV; save or export it as CSV"
	unpack    = ", not CSV; unpack it, or compress the CSV with gzip, zstd or zip alone"
)

// signatures are tried in order: head starts with prefix and contains part.
var signatures = []struct{ prefix, part, what string }{
	{"PK\x03\x04", "opendocument.spreadsheet", "an OpenDocument workbook (.ods)" + saveAsCSV},
	{"PK\x03\x04", "xl/", "an Excel workbook (.xlsx)" + saveAsCSV},
	{"PK\x03\x04", "[Content_Types].xml", "an Excel workbook (.xlsx) or another Office document" + saveAsCSV},
	{"PK\x07\x08", "", "a part of a split zip archive" + unpack},
	{"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "", "an Excel workbook (.xls, or one with a password)" + saveAsCSV},
	{"%PDF-", "", "a PDF document" + saveAsCSV},
	{"PAR1\x15", "", "a Parquet file" + saveAsCSV},
	{"PAR1\x00", "", "a Parquet file" + saveAsCSV},
	{"Obj\x01", "", "an Avro file" + saveAsCSV},
	{"ARROW1\x00", "", "an Arrow file" + saveAsCSV},
	{"SQLite format 3\x00", "", "an SQLite database" + saveAsCSV},
	{"{\\rtf", "", "an RTF document" + saveAsCSV},
	{"\x89PNG", "", "a PNG image" + saveAsCSV},
	{"\xff\xd8\xff", "", "a JPEG image" + saveAsCSV},
	{"BZh", "1AY&SY", "a bzip2 archive" + unpack},
	{"\xfd7zXZ\x00", "", "an xz archive" + unpack},
	{"7z\xbc\xaf\x27\x1c", "", "a 7-Zip archive" + unpack},
	{"Rar!\x1a\x07", "", "a RAR archive" + unpack},
	{"", "\x00ustar", "a tar archive" + unpack},
	{"-----BEGIN PGP MESSAGE", "", "a PGP message, not CSV; decrypt it"},
}

// textFormats are known by how they start, spaces aside.
var textFormats = []struct {
	start *regexp.Regexp
	what  string
}{
	{regexp.MustCompile(`(?is)^(<\?xml.*?>\s*)?(<!--.*?-->\s*)*<(!doctype\s+html|html|head|body|table|meta|style|script)[\s>]`),
		"an HTML page, not CSV; if it is an error or sign-in page, download the file again, and otherwise save it as CSV"},
	{regexp.MustCompile(`^<\?xml\s`), "an XML document" + saveAsCSV},
	{regexp.MustCompile(`^(\[\s*)?\{\s*"[^"]*"\s*:`), "JSON" + saveAsCSV},
}

// foreignFormat says what a file is if it is surely not CSV, or returns "".
func foreignFormat(head []byte) string {
	for _, s := range signatures {
		if bytes.HasPrefix(head, []byte(s.prefix)) && bytes.Contains(head, []byte(s.part)) {
			return "the file is " + s.what
		}
	}
	head = bytes.TrimLeft(head, bom+" \t\r\n")
	for _, format := range textFormats {
		if format.start.Match(head) {
			return "the file is " + format.what
		}
	}
	return ""
}
