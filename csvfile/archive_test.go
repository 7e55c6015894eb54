package csvfile_test

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/klauspost/compress/zstd"

	"github.com/tidemark/tidemark/csvfile"
	"github.com/tidemark/tidemark/csvfile/cell"
	"github.com/tidemark/tidemark/schema"
)

// zipped packs names and contents, which alternate.
func zipped(members ...string) string { return zippedBy(zip.Deflate, members...) }

func zippedBy(method uint16, members ...string) string {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for member := range slices.Chunk(members, 2) {
		w, err := archive.CreateHeader(&zip.FileHeader{Name: member[0], Method: method})
		if err == nil {
			_, err = io.WriteString(w, member[1])
		}
		if err != nil {
			panic(err)
		}
	}
	if err := archive.Close(); err != nil {
		panic(err)
	}
	return out.String()
}

// Places of fields in an entry of a zip's directory.
const zipFlags, zipMethod, zipChecksum, zipSize, zipOffset = 8, 10, 16, 24, 42

// patched changes a field of the last entry in a zip's directory.
func patched[N uint16 | uint32](file string, field int, value N) string {
	out := []byte(file)
	if _, err := binary.Encode(out[strings.LastIndex(file, "PK\x01\x02")+field:], binary.LittleEndian, value); err != nil {
		panic(err)
	}
	return string(out)
}

func zstdOf(text string) string {
	w, err := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest))
	if err != nil {
		panic(err)
	}
	return string(w.EncodeAll([]byte(text), nil))
}

// zstdFrame starts a frame with a window of 2^log bytes. zstdBlock stores text, or repeats its one byte.
func zstdFrame(log byte) string { return "\x28\xb5\x2f\xfd\x00" + string([]byte{(log - 10) << 3}) }

func zstdBlock(text string, size int, last bool) string {
	header := size << 3
	if size != len(text) {
		header |= 2
	}
	if last {
		header |= 1
	}
	return string([]byte{byte(header), byte(header >> 8), byte(header >> 16)}) + text
}

const oneRow = "id,v\n1,a\n"

func TestZip(t *testing.T) {
	tolerantOf := func(share float64) func(*schema.Source) { return func(s *schema.Source) { s.MaxRejected = &share } }
	runCases(t, []fileCase{
		{name: "file order, and a header each", file: zipped("d10.csv", "v;id\nten;1\n", "d9.TSV", "id\tv\n1\tnine\n2\tnine\n", "terms.pdf", "%PDF-", "notes.txt", "hello"),
			rows: "2:1|nine / 3:2|nine / 2:1|ten", notices: []string{"column_moved"}},
		{name: "file_date orders members", file: zipped("01-02-2026.csv", "id,v\n1,feb\n", "31-01-2026.csv", "id,v\n1,jan\n"), rows: "2:1|jan / 2:1|feb",
			edit: func(s *schema.Source) { s.FileDate = schema.FileDate{Pattern: `([\d-]{10})`, Format: "dd-MM-yyyy"} }},
		{name: "txt, failing those", file: zipped("a.txt", oneRow, ".b.csv", "x"), rows: "2:1|a"},
		{name: "hidden members", file: zipped("__MACOSX/a.csv", "x", "in/._a.csv", "x", ".git/a.csv", "x", "b.csv/", "", "./a.csv", oneRow), rows: "2:1|a"},
		{name: "empty members", file: zipped("a.csv", "", "b.csv", oneRow, "c.csv", "id,v\n"), rows: "2:1|a"},
		{name: "an encoding each", file: zipped("a.csv", "\xef\xbb\xbfid,v\n1,é\n", "b.csv", "id,v\n2,\xe9\n"), rows: "2:1|é / 2:2|é", notices: []string{"encoding"}},
		{name: "from_file, and odd names", edit: func(s *schema.Source) { s.Columns[1].FromFile = `^in/(.*)` },
			file: zipped(`a\b.csv`, "id\n1\n", "caf\x82.csv", "id\n2\n", "../up.csv", "id\n3\n", "/x//\x00.csv", "id\n4\n"),
			rows: "2:3|2026-07-01.csv/../up.csv / 2:1|2026-07-01.csv/a/b.csv / 2:2|2026-07-01.csv/café.csv / 2:4|2026-07-01.csv/x/\uFFFD.csv"},
		{name: "from: file and line", columns: "id:int,f,n:int", file: zipped("a.csv", "id\n1\n2\n", "b.csv", "id\n3\n"),
			edit: func(s *schema.Source) { s.Columns[1].From, s.Columns[2].From = schema.OriginFile, schema.OriginLine },
			rows: "2:1|" + testPath + "/a.csv|2 / 3:2|" + testPath + "/a.csv|3 / 2:3|" + testPath + "/b.csv|2"},
		{name: "rejects", edit: tolerantOf(0.5), file: zipped("a.csv", oneRow, "b.csv", "id,v\nx,b\n2,b\n"), rows: "2:1|a / 3:2|b", rejects: []string{testPath + "/b.csv:2: id"}},
		{name: "max_rejected is per member", edit: tolerantOf(0.5), file: zipped("a.csv", oneRow+"2,a\n3,a\n", "b.csv", "id,v\nx,b\n"), held: "/b.csv: 1 of 1 row rejected"},
		{name: "one bad member holds all", file: zipped("a.csv", oneRow, "b.csv", oneRow+"2,\"b\n"), held: "/b.csv:3: a quote"},
		{name: "a member that is not CSV", file: zipped("a.csv", "%PDF-1.4"), held: "/a.csv: the file is a PDF"},
		{name: "an archive beside the members", file: zipped("a.csv", oneRow, "b.csv.gz", gzipped(oneRow)), rows: "2:1|a", notices: []string{"nested_archive"}},
		{name: "only an archive", file: zipped("b.zip", zipped("a.csv", oneRow)), held: `no .csv*"b.zip"`},
		{name: "a member that is packed", file: zipped("a.csv", gzipped(oneRow)), held: "/a.csv: *archive inside an archive"},
		{name: "a zip that is packed", file: gzipped(zipped("a.csv", oneRow)), held: "archive inside an archive"},
		{name: "workbook", file: zipped("_rels/.rels", "", "xl/workbook.xml", "<x/>"), held: "Excel workbook"},
		{name: "no such member", file: zipped("terms.pdf", "%PDF-"), held: "no .csv, .tsv or .txt member"},
		{name: "empty", file: zipped(), held: "empty zip"},
		{name: "one name twice", file: zipped("a/b.csv", oneRow, `a\b.csv`, oneRow), held: `two members named "a/b.csv"`},
		{name: "encrypted", file: patched(zipped("a.csv", oneRow), zipFlags, uint16(9)), held: `"a.csv" is encrypted`},
		{name: "another method", file: patched(zipped("a.csv", oneRow), zipMethod, uint16(14)), held: "method 14*deflate"},
		{name: "but not in a member that is passed over", file: patched(zipped("a.csv", oneRow, "b.pdf", "x"), zipMethod, uint16(14)), rows: "2:1|a"},
		{name: "a changed byte", file: strings.Replace(zippedBy(zip.Store, "a.csv", oneRow), "1,a", "1,b", 1), held: "/a.csv: *damaged*checksum"},
		{name: "a wrong checksum", file: patched(zipped("a.csv", oneRow), zipChecksum, uint32(1)), held: "damaged*checksum"},
		{name: "more text than declared", file: patched(zipped("a.csv", oneRow+"2,b\n"), zipSize, uint32(len(oneRow))), held: "damaged"},
		{name: "joined zips", file: zipped("a.csv", oneRow) + zipped("b.csv", oneRow), held: "several zips are joined"},
		{name: "of different sizes", file: zipped("a.csv", oneRow) + zipped("longer.csv", oneRow), held: "several zips are joined"},
	})
}

func TestZstd(t *testing.T) {
	runCases(t, []fileCase{
		{name: "one frame", file: zstdOf(oneRow), rows: "2:1|a"},
		{name: "several, and skippable ones", file: "\x50\x2a\x4d\x18\x01\x00\x00\x00x" + zstdOf(oneRow) + zstdOf("2,b\n"), rows: "2:1|a / 3:2|b"},
		{name: "no text", file: zstdFrame(10) + zstdBlock("", 0, true)},
		{name: "a changed byte", file: strings.Replace(zstdOf(oneRow), "1,a", "1,b", 1), held: "zstd data is damaged"},
		{name: "text after the end", file: zstdOf(oneRow) + "2,b\n3,c\n", held: "zstd data is damaged"},
		{name: "not CSV", file: zstdOf("%PDF-1.4"), held: "PDF"},
		{name: "packed twice", file: zstdOf(gzipped(oneRow)), held: "archive inside an archive"},
		{name: "or in gzip", file: gzipped(zstdOf(oneRow)), held: "archive inside an archive"},
	})
}

func TestArchiveLimits(t *testing.T) {
	members := func(count int, stem string) (all []string) {
		for i := range count {
			all = append(all, fmt.Sprint(stem, i, ".pdf"), "")
		}
		return append(all, "a.csv", oneRow)
	}
	runCases(t, []fileCase{
		{name: "10,000 members", file: zippedBy(zip.Store, members(9999, "")...), rows: "2:1|a"},
		{name: "one more", file: zippedBy(zip.Store, members(10_000, "")...), held: "10001 members*limit of 10000"},
		{name: "a long list", file: zippedBy(zip.Store, members(70, strings.Repeat("x", 60_000))...), held: "list of members*limit of 4 MiB"},
		{name: "overlap", file: patched(zipped("a.csv", oneRow, "b.csv", oneRow), zipOffset, uint32(0)), held: "overlap"},
		{name: "expansion", file: patched(zipped("a.csv", oneRow), zipSize, uint32(256<<20+1)), held: "more than 256 MiB and more than 500 times"},
		{name: "a zstd window", file: zstdFrame(28) + zstdBlock(oneRow, len(oneRow), true), held: "window*limit of 128 MiB"},
	})

	source := describe(t, "id:int,v", nil)
	count := func(file string) (int64, error) {
		summary, err := source.Scan(t.Context(), testPath, strings.NewReader(file), func(*csvfile.Chunk) error { return nil })
		return summary.Accepted, err
	}
	repetitive := "id,v\n" + strings.Repeat("1,aaaaa\n", 1<<18)
	for _, file := range []string{zipped("a.csv", repetitive), zstdOf(repetitive)} {
		if rows, err := count(file); rows != 1<<18 || err != nil || len(repetitive)/len(file) < 500 {
			t.Errorf("%d bytes gave %d rows, and %v", len(file), rows, err)
		}
	}
	if rows, err := count(zstdFrame(27) + zstdBlock(oneRow, len(oneRow), true)); rows != 1 || err != nil {
		t.Errorf("the largest window gave %d rows, and %v", rows, err)
	}
}

func TestCutOffArchivesAreHeld(t *testing.T) {
	source := describe(t, "id:int,v", nil)
	// The stored zip has a directory of its own, which a cut brings to the end.
	for _, file := range []string{zstdOf(oneRow + "2,b\n"), zippedBy(zip.Store, "a.csv", oneRow, "old.zip", zipped("b.csv", oneRow))} {
		for end := 4; end < len(file); end++ {
			var got outcome
			_, err := source.Scan(t.Context(), testPath, strings.NewReader(file[:end]), got.visit)
			if fault, held := errors.AsType[*csvfile.FileError](err); !held || !strings.Contains(fault.Reason, "cut off") {
				t.Errorf("%d of %d bytes gave %q, and %v", end, len(file), got.rows, err)
			}
		}
	}
}

// stream hides that a reader can seek.
type stream struct{ io.Reader }

func TestALargeZipFromAStream(t *testing.T) {
	temporary := t.TempDir()
	setTemporary := func(folder string) {
		t.Setenv("TMPDIR", folder)
		t.Setenv("TMP", folder)
	}
	setTemporary(temporary)
	source, broken := describe(t, "id:int,v", nil), errors.New("broken connection")
	file := zippedBy(zip.Store, "terms.pdf", strings.Repeat("x", 5<<20), "a.csv", oneRow)
	scan := func(r io.Reader, visitErr error) (csvfile.Summary, error) {
		summary, err := source.Scan(t.Context(), testPath, r, func(*csvfile.Chunk) error { return visitErr })
		if left, _ := os.ReadDir(temporary); len(left) > 0 {
			t.Errorf("%s is left behind", left[0].Name())
		}
		return summary, err
	}

	if summary, err := scan(stream{strings.NewReader(file)}, nil); summary.Accepted != 1 || err != nil {
		t.Errorf("got %+v, and %v", summary, err)
	}
	if _, err := scan(stream{strings.NewReader(file)}, broken); !errors.Is(err, broken) {
		t.Errorf("a failed visit gave %v", err)
	}
	if _, err := scan(stream{strings.NewReader(file[:len(file)-9])}, nil); err == nil || !strings.Contains(err.Error(), "cut off") {
		t.Errorf("a cut gave %v", err)
	}
	for _, end := range []int{2, 100, len(file)} {
		if _, err := scan(io.MultiReader(strings.NewReader(file[:end]), iotest.ErrReader(broken)), nil); !errors.Is(err, broken) {
			t.Errorf("a failure after %d bytes gave %v", end, err)
		}
	}

	setTemporary(filepath.Join(temporary, "missing"))
	if _, err := scan(stream{strings.NewReader(file)}, nil); err == nil || errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), "TMPDIR") {
		t.Errorf("with no temporary folder, got %v", err)
	}
	seeker := strings.NewReader("skipped" + file)
	if _, err := seeker.Seek(int64(len("skipped")), io.SeekStart); err != nil {
		t.Fatal(err)
	}
	if summary, err := scan(seeker, nil); summary.Accepted != 1 || err != nil {
		t.Errorf("a reader that can seek needs no copy, but got %+v, and %v", summary, err)
	}
}

func TestRowsOfAZip(t *testing.T) {
	var got []string
	file := stream{strings.NewReader(zipped("2.csv", "id,v\nx,b\n3,c\n", "1.csv", oneRow+"2,b\n"))}
	for id, err := range csvfile.Rows(describe(t, "id:int,v", tolerant()), "a.zip", file, func(columns []cell.Vector, row int) int64 { return columns[0].Ints[row] }) {
		if reject, ok := errors.AsType[*csvfile.RowError](err); ok {
			got = append(got, fmt.Sprintf("%s:%d", reject.Path, reject.Line))
		} else {
			got = append(got, fmt.Sprint(id, err))
		}
	}
	if want := []string{"1 <nil>", "2 <nil>", "a.zip/2.csv:2", "3 <nil>"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// FuzzArchive demands rows or a hold, and the same whether or not the file can seek.
func FuzzArchive(f *testing.F) {
	for _, file := range []string{
		zipped("b.csv", oneRow, `a\c.tsv`, "v\tid\nb\t2\n", "d.gz", ""), zippedBy(zip.Store, "a.txt", oneRow), zipped(),
		zstdOf(oneRow + strings.Repeat("2,b\n", 50)), zstdFrame(10) + zstdBlock(oneRow, len(oneRow), false) + zstdBlock("\n", 9, true),
	} {
		f.Add(file)
	}
	source := describe(f, "id:int,v", tolerant())
	f.Fuzz(func(t *testing.T, file string) {
		var seeking, streamed outcome
		seeking.summary, seeking.err = source.Scan(t.Context(), testPath, strings.NewReader(file), seeking.visit)
		streamed.summary, streamed.err = source.Scan(t.Context(), testPath, iotest.HalfReader(strings.NewReader(file)), streamed.visit)
		if _, held := errors.AsType[*csvfile.FileError](seeking.err); seeking.err != nil && !held {
			t.Fatalf("not a FileError: %v", seeking.err)
		}
		if !reflect.DeepEqual(seeking, streamed) {
			t.Fatalf("seeking:\n%.300v\nstreamed:\n%.300v", seeking, streamed)
		}
	})
}
