package csvfile_test

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"time"
	"unicode/utf8"

	"github.com/tidemark/tidemark/csvfile"
	"github.com/tidemark/tidemark/schema"
)

func ignoreChunk(*csvfile.Chunk) error { return nil }

func TestRejectCarriesKeyAndRawText(t *testing.T) {
	got := scanAllWays(t, describe(t, "id:int,n:int", nil), "id,n\n+07, x\r\nx,1\n3,3\x00\n4,4\n5,5\n6,6\n")
	var keys [][]string
	var raws []string
	for _, reject := range got.rejects {
		keys, raws = append(keys, reject.Key), append(raws, reject.Raw)
	}
	if !reflect.DeepEqual(keys, [][]string{{"7"}, nil, nil}) || !slices.Equal(raws, []string{"+07, x", "x,1", "3,3\uFFFD"}) {
		t.Errorf("keys %q, raw %q", keys, raws)
	}
	if s := got.summary; s.Accepted != 3 || s.Rejected != 3 || !slices.Equal(s.Header, []string{"id", "n"}) {
		t.Errorf("summary %+v", s)
	}
}

func TestReadErrorsDoNotHoldTheFile(t *testing.T) {
	source := describe(t, "id:int,v", nil)
	large := "id,v\n" + strings.Repeat("1,a\n", 600_000)
	for _, failure := range []error{io.ErrUnexpectedEOF, fmt.Errorf("connection: %w", io.EOF)} {
		for _, start := range []string{"", "id,v\n1,", large, gzipped(large)[:100], gzipped(large)} {
			r := io.MultiReader(strings.NewReader(start), iotest.ErrReader(failure))
			if _, err := source.Scan(t.Context(), testPath, r, ignoreChunk); !errors.Is(err, failure) {
				t.Errorf("after %d bytes: got %v, want %v", len(start), err, failure)
			}
		}
	}
}

// endlessFile never ends, and counts what is read of it.
type endlessFile struct{ read atomic.Int64 }

func (f *endlessFile) Read(p []byte) (int, error) {
	start := f.read.Add(int64(len(p))) - int64(len(p))
	for i := range p {
		p[i] = "1,a\n"[(start+int64(i))%4]
	}
	return len(p), nil
}

func TestScanStopsReading(t *testing.T) {
	source, stop := describe(t, "id:int,v", form(schema.CSV{NoHeader: true})), errors.New("stop")
	for _, want := range []error{stop, context.Canceled} {
		ctx, cancel := context.WithCancel(t.Context())
		var file endlessFile
		_, err := source.Scan(ctx, testPath, &file, func(*csvfile.Chunk) error {
			if errors.Is(want, stop) {
				return stop
			}
			cancel()
			return nil
		})
		cancel()
		read := file.read.Load()
		time.Sleep(10 * time.Millisecond)
		if !errors.Is(err, want) || read != file.read.Load() || read > 20<<20 {
			t.Errorf("got %v after %d bytes, then %d; want %v", err, read, file.read.Load(), want)
		}
	}
}

func TestShortLinesDoNotSwellAChunk(t *testing.T) {
	file := "id,v\n" + strings.Repeat("x\n", 100_000)
	summary, _ := describe(t, "id:int,v", nil).Scan(t.Context(), testPath, strings.NewReader(file), func(chunk *csvfile.Chunk) error {
		if len(chunk.Rejects) > 1<<15 {
			t.Errorf("a chunk has %d rejects", len(chunk.Rejects))
		}
		return nil
	})
	if summary.Rejected != 100_000 {
		t.Errorf("%d rows rejected", summary.Rejected)
	}
}

func TestScanAllocatesNothingPerRow(t *testing.T) {
	const rows = 100_000
	source := describe(t, "v,id", nil)
	file := "id,v,extra\n" + strings.Repeat("1,\"a \"\"é\"\"\",x\n", rows)
	allocations := testing.AllocsPerRun(3, func() {
		if summary, err := source.Scan(t.Context(), testPath, strings.NewReader(file), ignoreChunk); err != nil || summary.Accepted != rows {
			t.Fatal(summary, err)
		}
	})
	if allocations > rows/100 {
		t.Errorf("%v allocations for %d rows", allocations, rows)
	}
}

// FuzzScan demands, of any bytes, the same outcome wherever chunks end, and
// that every row is counted once, in order, and can be stored.
func FuzzScan(f *testing.F) {
	for i, seed := range []string{
		"id,v\n1,a\n2,\"b\r\nc\"\n", "t\nv;id;\n\"a\\\"\";1\n", "id,v\n1, \"a\" b\nid,v\n", "sep=|\nid|v\n\uFEFF\"1\"|\x00\r\r\n",
		"\xff\xfei\x00d\x00\n\x001\x00", gzipped("id\n1\n"), "id,v\n1,\xe9\n2,a\"b,\"\n",
	} {
		f.Add(seed, uint8(i))
	}
	f.Fuzz(func(t *testing.T, file string, flags uint8) {
		got := scanAllWays(t, describe(t, []string{"id:int,v", "id,v"}[flags>>2&1], func(s *schema.Source) {
			s.MaxRejected, s.CSV = new(1.0), schema.CSV{BackslashEscape: flags&1 != 0, NoHeader: flags&2 != 0}
		}), file)
		if got.err != nil {
			return
		}
		if got.summary.Accepted != int64(len(got.rows)) || got.summary.Rejected != int64(len(got.rejects)) {
			t.Fatalf("%+v", got)
		}
		texts, seen := got.rows, map[string]bool{}
		for _, reject := range got.rejects {
			texts = append(texts, fmt.Sprintf("%d:%s%s", reject.Line, reject.Raw, reject.Reason))
		}
		for _, text := range texts {
			line, _, _ := strings.Cut(text, ":")
			if seen[line] || !utf8.ValidString(text) || strings.Contains(text, "\x00") {
				t.Fatalf("%q is counted twice, or cannot be stored", text)
			}
			seen[line] = true
		}
	})
}

const benchColumns = "id:int,at:timestamp,amount:float,customer,op"

func benchFile(rows int, row string) []byte {
	file := []byte("id,at,amount,customer,op\n")
	for i := range rows {
		file = fmt.Appendf(file, row, 1_000_000+i, 1+i%28, i%60, i%5000, i%100, []string{"Ana Silva", "Rui Nogueira", "Li Wei"}[i%3])
	}
	return file
}

const plainRow = "%d,2026-07-%02dT10:%02d:00Z,%d.%02d,%s,I\n"

func BenchmarkScan(b *testing.B) {
	for _, c := range []struct {
		name string
		file []byte
	}{
		{"plain", benchFile(1_000_000, plainRow)},
		{"quoted", benchFile(1_000_000, `"%d","2026-07-%02dT10:%02d:00Z","%d.%02d","%s","I"`+"\r\n")},
		{"tiny", benchFile(10, plainRow)},
	} {
		b.Run(c.name, func(b *testing.B) {
			source := describe(b, benchColumns, nil)
			b.SetBytes(int64(len(c.file)))
			b.ReportAllocs()
			for b.Loop() {
				if summary, err := source.Scan(b.Context(), testPath, bytes.NewReader(c.file), ignoreChunk); err != nil || summary.Rejected > 0 {
					b.Fatal(summary, err)
				}
			}
		})
	}
}

// BenchmarkScanBaseline reads BenchmarkScan's plain file with the standard library.
func BenchmarkScanBaseline(b *testing.B) {
	file := benchFile(1_000_000, plainRow)
	b.SetBytes(int64(len(file)))
	for b.Loop() {
		r := csv.NewReader(bytes.NewReader(file[bytes.IndexByte(file, '\n'):]))
		r.ReuseRecord = true
		for record, err := r.Read(); err == nil; record, err = r.Read() {
			_, badID := strconv.ParseInt(record[0], 10, 64)
			_, badTime := time.Parse(time.RFC3339, record[1])
			_, badAmount := strconv.ParseFloat(record[2], 64)
			if badID != nil || badTime != nil || badAmount != nil {
				b.Fatal(record)
			}
		}
	}
}
