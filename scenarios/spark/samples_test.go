package spark

import (
	"bytes"
	"compress/gzip"
	"strings"

	"golang.org/x/text/encoding/unicode"
)

var (
	numbers = []string{
		"0", "-0", "-0.0", "7", "007", "+5", "−5", "12.5", "12,5", "1.500", "1,500", "0.500", "1.005", "1,234.50", "1.234,50", "1 234 567",
		"1'234", "1.234.567", ".5", "5.", "1e+05", "1.5E-2", "1e400", "1e-320", "0e999999999999", "1e21", "0.0000001", "9223372036854775807",
		"-9223372036854775808", "9223372036854775808", "9999999999.99", "12345678901234567890123456789012345678", "NULL", `\N`, "NA", "NaN", "inf", "1_000", "٣",
	}
	moments = []string{
		"2026-07-01", "2026-07-01T10:00:00Z", "2026-07-01 12:00", "2026-01-01T00:00:00.1234567Z", "2026-07-01T12:00:00-03:00", "2026-07-01 00:00:00+0530",
		"2026-10-25 01:30:00", "2026-03-29 01:30:00", "2026-02-29", "2024-02-29", "2026-07-01T24:00:00", "0001-01-01", "0001-01-01T00:00:00+01:00",
		"9999-12-31 23:59:59.999999", "1911-12-31 23:30:00", "03/04/2026", "25/04/2026 7:05", "04/25/2026", "3.4.26", "2026/4/3", "20260403", "20260403T101500Z", "3 Apr 2026",
		"03APR2026", "April 3rd, 2026 12:05 AM", "Fri, 03 Sept 2026 13:00:00 GMT", "2026-Apr-03 1:02:03,5 p.m. UTC+1", "2026-07-01 10:00:00 +0000 UTC", "4/3/26 9:05",
	}
	texts = []string{"abc", "ABC", "C1234567", "C١٢٣٤٥٦٧", "São", "a\nb", "ab\n", "K", "\u212a", "a b", `a"b`, "NULL", "\u00a0x\u200b", "\x1fx", "🙂🙂🙂", "a-]^&&", ""}

	cellPieces = []string{"", "", "0", "1", "3", "9", ".", ",", "-", "+", ":", "/", " ", "e", "T", "Z", "a", "é"}
	cellCases  = []struct {
		column string
		cells  []string
	}{
		{"type: int", numbers},
		{"type: int, enum: [7, 1500], default: 7", numbers},
		{"type: decimal, precision: 12, scale: 2", numbers},
		{"type: decimal, precision: 38, scale: 0, min: -5", numbers},
		{"type: decimal, precision: 3, scale: 3", numbers},
		{"type: float", numbers},
		{"type: float, min: 0, max: 12.5, required: true", numbers},
		{"type: date", moments},
		{"type: timestamp", moments},
		{"type: timestamp, min: 2026-04-03, formats: ['M/d/yy H:mm', 'd/M/yyyy', 'M/d/yyyy', \"yyyyMMdd'T'HHmmssX\", 'EEE, dd MMM yyyy HH:mm:ss z']", moments},
		{"type: timestamp, formats: ['yyyy-MMM-dd h:mm:ss,S a XXX', 'yyyy-MM']", moments},
		{"type: bool", []string{"true", "FALSE", "1", "0", "yes", "null", "falſe"}},
		{"type: uuid", []string{"123E4567-e89b-12d3-a456-426614174000", "{123e4567-e89b-12d3-a456-426614174000}", "123e4567e89b12d3a456426614174000"}},
		{"type: string, min_length: 2, max_length: 3", texts},
		{`type: string, enum: [abc, 'a"b'], default: abc`, texts},
		{`type: string, pattern: 'C\d{7}|\pL+'`, texts},
		{`type: string, pattern: '(?i)k|^[[:alpha:]]{2,}?$|a\b.\w*'`, texts},
		{`type: string, pattern: '(?s)a.b|[\]^&a-]+|[^\x00-\x7f]*|\Qa"b\E'`, texts},
	}
)

const fileSources = `
	plain: {files: "*", key: [id], max_rejected: 100%, columns: &columns [{name: id, type: int}, {name: v, type: string, aliases: [Preço (€)]}]}
	strict: {files: "*", key: [id], new_columns: hold, columns: *columns}
	positions: {files: "*", key: [id], csv: {header: false, skip_rows: 1}, columns: *columns}
	declared: {files: "*", key: [id], csv: {delimiter: ";", escape: '\', encoding: iso-8859-1, nulls: [a]}, columns: *columns}
	one: {files: "*", key: [id], csv: {encoding: utf-16}, columns: [{name: id, type: string}]}
	texts: {files: "*", key: [id], columns: [{name: id, type: string}, {name: v, type: string, required: true}]}
	deletes:
		files: "*"
		key: [id]
		delete_when: {column: v, values: [a]}
		watermark: {column: n, lookback: 1}
		columns:
			- {name: v, type: string, default: b}
			- {name: id, type: string, default: ""}
			- {name: n, type: int, min: 2}
			- {name: day, type: date, from_file: '^(?P<day>[\d-]+)/'}
`

var (
	filePieces = []string{"", "", `"`, `"`, ",", ";", "\n", "\r", "\r\n", " ", "\t", `\`, "\ufeff", "id", "v", "1", "é"}
	textFiles  = []string{
		"",
		"id,v\n",
		"id,v\n1,a\n2,b\n3,c",
		"\ufeff V , ID \r\nb,1\r\n\r\n,\r\nc,2\r\n",
		"Relatório;;\r\n;;\r\nID;Preço (€);n\r\n1;São João;1\r\n2;5 €;3\r\n",
		"id|preco ($)|\n1|a|\n2|b|x\n",
		"sep=;\nid;v\n3;a,b\n4;\"x\\\"y\\\\\"\n",
		"id\tv\r1\t\"a\rb\"\r2\t b \r",
		"id,v\n1,\"x\"\"y\"\n2, \"a\nb\" \n3,5\" nail\n4,\"big\" box\n5,\"\"\n",
		"id,v,n\n1,\"two\nlines\",1\n\n2,short\n3,a,b,3\n4,d,4,,\n5,a,x\n",
		"id,v\n1,a\n2,\"b\n3,c\n",
		"id,v\n4,d\n5,\"e\n6,f\n7,\"g\n8,h\n",
		"id,v\n1,a\nid,v\n2,b\nID,V\n3,c\n",
		"id,v\n3,c\n4,d\nv,id\ne,5\n",
		"2026,Sales\nid,v\n1,a\n",
		"id,x\n1,a\nid,v,n\n2,b,3\n",
		"id,V ,v_\n1,2,3\n",
		"id,v,V,v2,v2\n1,2,3,4,5\n",
		"id;\n1;\n2;\n",
		"id,v\n" + strings.Repeat("k", 451) + ",b\n" + strings.Repeat("é", 440) + ",b\n",
	}
)

const doubtSources = `
	amounts: {files: "*", key: [id], max_rejected: 100%, columns: &amounts [{name: id, type: int}, {name: v, type: decimal}, {name: w, type: string}]}
	texts: {files: "*", key: [id], max_rejected: 100%, csv: {nulls: [x]}, columns: [{name: id, type: string}, {name: v, type: string, max_length: 4}, {name: w, type: string}]}
	positions: {files: "*", key: [id], max_rejected: 100%, csv: {header: false}, columns: *amounts}
	deletes: {files: "*", key: [id], max_rejected: 100%, delete_when: {column: w, values: [x]}, columns: *amounts}
	ordered: {files: "*", key: [id], max_rejected: 100%, csv: {date_order: dmy}, columns: [{name: id, type: int}, {name: v, type: date}]}
	formats: {files: "*", key: [id], max_rejected: 100%, columns: [{name: id, type: string}, {name: v, type: timestamp, formats: [d/M/yy, dd-MMM-yy, d/M/yyyy]}]}
`

var (
	doubtPieces   = []string{"", "", ",", ",", "\t", "\n", `"`, "|", "~", "*", ";", " ", "1", "5", "x", "¦"}
	doubtfulFiles = []string{
		"id,v,w\n1,5.00,\n2,1,234.50,\n3,7.00,x\n4,a,b,x,\n5,1,c\n",
		"id,v,w\n4,4.00,d,\n5,5.00,e,\n6,1,234,f,\n7,1,234,567,,\n8,8,g,\n",
		"id,v,w,\n1,5,a\n2,1,234,\n3,7,b\n",
		"id\tv\tw\n1\t2\t\"Best hinge\n2\t3\tnut\n3\t4\tpipe 12\"\n",
		"id\tv\tw\n1\t2\t\"two\nlines\"\n2\t3\ta\n",
		"id,v,w\n1,a\"b,c\"\n2,\"a\"\"\",c\"\n",
		"id~|~v~|~w\n1~|~2~|~a\n", "1~|~2~|~a\n", "id||v||w\n1||2||a\n", "id¦v¦w\n1¦2¦a\n", "*id*,*v*,*w*\n1,2,a\n", "id*|*v*|*w\n1*|*2*|*a\n",
		"id,v\n1,7/1/2026\n2,3/2/2026\n3,12/13/2026\n",
		"id,v\n4,25/1/2026\n5,3/2/2026\n6,12/13/2026\n",
		"id,v\n1,25-DEC-49\n2,1/2/50\n3,25-DEC-99\n",
		"id,v,w\n1,1,a\nGrand Total,1,\n\n", "id,v,w\nTotal,1,a\n2,1,a\n", "id,v,w\n1,1,a\n,합계:,1\n",
		"id,v," + strings.Repeat("é", 32) + "," + strings.Repeat("long\tname", 9) + "\n1,2,a,b\n",
	}
)

func binaryFiles() []string {
	const plain = "id,v\r\n1,Ωμέγα 🙂\r\n"
	utf16 := func(order unicode.Endianness, mark unicode.BOMPolicy) string {
		text, _ := unicode.UTF16(order, mark).NewEncoder().String(plain)
		return text
	}
	pack := func(text string) string {
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		_, _ = w.Write([]byte(text))
		_ = w.Close()
		return packed.String()
	}
	marked := utf16(unicode.LittleEndian, unicode.UseBOM)
	return []string{
		marked, marked[:len(marked)-1], utf16(unicode.BigEndian, unicode.UseBOM),
		utf16(unicode.LittleEndian, unicode.IgnoreBOM), utf16(unicode.BigEndian, unicode.IgnoreBOM),
		pack(plain), pack(pack(marked)), pack(plain) + pack("2,b\n") + "\x00\x00", pack(plain)[:25], pack(plain) + "junk",
		"id;v\n1;\xc9vora \x80\n", "id;v\n1;\xc9vora\n", "id,v\n1,\x81\n", "id,v\n1,São\n2,\xc9vora\n", "\xef\xbb\xbfid,v\n1,\xc9\n",
		"id,v\n1,a\x00b\n2,c\n3,d\n", "\xff\xfe\x00\x00i\x00\x00\x00", "PK\x03\x04xl/\nid,v\n", "<!DOCTYPE html>\nid,v\n1,a\n",
	}
}

var (
	globs = []string{"*.csv", "**/*.csv", "a/**", "a/**/d*.csv*", "d?.csv", "{a,b/c}/*.{csv,txt}", "d[0-9].csv", "d[!1-8]*", `sales \[1\].csv`, "sales (1).csv", "a**b,c"}
	paths = []string{
		"d9.csv", "d10.csv", "d010.csv", "d9.csv.gz", "D9.CSV", "sales.csv", "sales (1).csv", "sales [1].csv", "sales-v2.csv",
		"a/d1.csv", "a/x/y/d1.csv.gz", "b/c/é.txt", "ab/d1.csv", "axb,c", "a/b,c", "line\nbreak.csv", "99999999999999999999999.csv",
	}
)
