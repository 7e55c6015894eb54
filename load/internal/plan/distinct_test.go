package plan

import (
	"math"
	"slices"
	"testing"

	"github.com/tidemark/tidemark/csvfile/cell"
	"github.com/tidemark/tidemark/schema"
)

func TestDistinct(t *testing.T) {
	ints := func(values ...int64) cell.Vector {
		return cell.Vector{Type: schema.Int, Ints: values, Null: make([]bool, len(values))}
	}
	texts := func(values ...string) cell.Vector {
		v := cell.Vector{Type: schema.String}
		for _, value := range values {
			v.AppendBytes([]byte(value))
		}
		return v
	}
	many := make([]int64, maxHashes+1)
	for i := range many {
		many[i] = int64(i) - 5
	}
	two := make([]bool, 2)
	source := &schema.Source{Columns: []schema.Column{{Name: "n"}, {Name: "k"}}, Key: []string{"k"}, SequenceBy: []string{"n"}}
	var d Distinct
	for _, c := range []struct {
		name string
		// Each chunk has its keys, and its number as sequence_by if sequenced is set.
		chunks    []cell.Vector
		sequenced bool
		want      bool
	}{
		{name: "no rows", want: true},
		{name: "ascending", chunks: []cell.Vector{ints(-1, 2), ints(3)}, want: true},
		{name: "unordered", chunks: []cell.Vector{ints(3, 1), ints(2)}, want: true},
		{name: "neighbours", chunks: []cell.Vector{ints(1, 2), ints(2, 3)}},
		{name: "far apart", chunks: []cell.Vector{ints(1, 2, 3), ints(4, 1)}},
		{name: "another sequence_by", chunks: []cell.Vector{ints(1, 2), ints(2, 1)}, sequenced: true, want: true},
		{name: "many, ascending", chunks: []cell.Vector{ints(many...)}, want: true},
		{name: "many, and a tie among the last", chunks: []cell.Vector{ints(many...), ints(slices.Max(many))}},
		{name: "text", chunks: []cell.Vector{texts("b", "a", "A", " a")}, want: true},
		{name: "spaces at the end", chunks: []cell.Vector{texts("a", "a ")}},
		{name: "minus zero", chunks: []cell.Vector{{Type: schema.Float, Null: two, Floats: []float64{0, math.Copysign(0, -1)}}}},
		{name: "decimals", chunks: []cell.Vector{{Type: schema.Decimal, Null: two, Decimals: []cell.Int128{{Hi: 1}, {Lo: 1}}}}, want: true},
		{name: "uuids", chunks: []cell.Vector{{Type: schema.UUID, Null: two, UUIDs: []cell.UUID{{1}, {1}}}}},
	} {
		d.Reset(source)
		var n int64
		for _, keys := range c.chunks {
			d.Add([]cell.Vector{ints(slices.Repeat([]int64{n}, keys.Len())...), keys})
			if c.sequenced {
				n++
			}
		}
		if got := d.Proved(); got != c.want {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}
