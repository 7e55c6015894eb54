package sqlgen

import (
	"strings"
	"testing"

	"github.com/tidemark/tidemark/schema"
)

// allTypes counts up until String, which knows every type, panics.
func allTypes() (all []schema.Type) {
	defer func() { _ = recover() }()
	for kind := range schema.Type(255) {
		_ = kind.String()
		all = append(all, kind)
	}
	return all
}

func TestEveryDialectHasEveryType(t *testing.T) {
	for target, d := range dialects {
		if len(d.types) != len(allTypes()) {
			t.Errorf("%s has %d types, want %d", target, len(d.types), len(allTypes()))
		}
		for _, kind := range allTypes() {
			if got, found := d.TypeNamed(kind.String()); !found || got != kind || d.types[kind].name == "" {
				t.Errorf("%s lacks %s", target, kind)
			}
		}
	}
}

func TestFit(t *testing.T) {
	type want = schema.Column
	type have = ExistingColumn
	for _, c := range []struct {
		target schema.Target
		want   want
		have   have
		harm   string
	}{
		{schema.SQLServer, want{}, have{Type: "varchar"}, "garble"},
		{schema.SQLServer, want{Enum: []string{"ab"}}, have{Type: "varchar", Length: 2}, ""},
		{schema.SQLServer, want{}, have{Type: "nchar"}, "pad"},
		{schema.SQLServer, want{Name: "key"}, have{Type: "nvarchar"}, "collation"},
		{schema.SQLServer, want{Type: schema.Timestamp}, have{Type: "datetime"}, "cannot hold"},
		{schema.SQLServer, want{Type: schema.Timestamp}, have{Type: "datetime2", Scale: 5}, "round"},
		{schema.SQLServer, want{Type: schema.Int}, have{Type: "int"}, "narrow"},
		{schema.SQLServer, want{Type: schema.Int, Min: "0", Max: "2147483647"}, have{Type: "int"}, ""},
		{schema.SQLServer, want{Type: schema.Int, Min: "0", Max: "2147483648"}, have{Type: "int"}, "narrow"},
		{schema.Postgres, want{MaxLength: 6}, have{Type: "character varying(5)", Length: 5}, "short"},
		{schema.Postgres, want{Type: schema.Float}, have{Type: "real"}, "cannot hold"},
		{schema.Postgres, want{Type: schema.Int}, have{Type: "numeric"}, ""},
		{schema.DuckDB, want{Type: schema.Timestamp}, have{Type: "timestamp"}, ""},
		{schema.DuckDB, want{Type: schema.Decimal, Precision: 9, Scale: 2}, have{Type: "decimal(18,1)", Precision: 18, Scale: 1}, "round"},
	} {
		s := &Source{Dialect: DialectOf(c.target), Schema: &schema.Source{Key: []string{"key"}}}
		if got := s.Fit(c.want, c.have); (got == nil) != (c.harm == "") || (got != nil && !strings.Contains(got.Harm, c.harm)) {
			t.Errorf("%s in %s on %s: got %v, want %q", c.want.Type, c.have.Type, c.target, got, c.harm)
		}
	}
}

func TestWidens(t *testing.T) {
	text, number := ExistingColumn{Type: "nvarchar", Length: 10}, ExistingColumn{Type: "decimal(9,2)", Precision: 9, Scale: 2}
	for _, c := range []struct {
		want   Column
		have   ExistingColumn
		widens bool
	}{
		{Column{Units: 11}, text, true},
		{Column{}, text, true},
		{Column{Units: 10}, text, false},
		{Column{Units: 10}, ExistingColumn{Type: "nvarchar"}, false},
		{Column{Type: schema.Decimal, Precision: 10, Scale: 3}, number, true},
		{Column{Type: schema.Decimal, Precision: 10, Scale: 4}, number, false},
		{Column{Type: schema.Decimal, Precision: 10, Scale: 1}, number, false},
		{Column{Type: schema.Int}, number, false},
	} {
		if Widens(c.want, c.have) != c.widens {
			t.Errorf("%+v from %+v: want %t", c.want, c.have, c.widens)
		}
	}
}
