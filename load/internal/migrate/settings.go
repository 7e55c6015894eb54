package migrate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/internal/sqlgen"
	"github.com/tidemark/tidemark/schema"
)

// Settings is what stored rows were built on. The control row keeps it as JSON.
type Settings struct {
	Schema string `json:"schema,omitempty"`
	Table  string `json:"table"`
	// Owned is set if Tidemark created the table, and so may alter its columns.
	Owned bool `json:"owned,omitempty"`

	Key        []string `json:"key"`
	SequenceBy []string `json:"sequence_by,omitempty"`
	Columns    []string `json:"columns"`
	// Types has every column of the history, also those that have left the manifest.
	Types        map[string]ColumnType `json:"types"`
	DeleteColumn string                `json:"delete_column,omitempty"`
	DeleteValues []string              `json:"delete_values,omitempty"`
	Snapshot     bool                  `json:"snapshot,omitempty"`
	Appends      bool                  `json:"appends,omitempty"`
	// Mark says what the watermark follows.
	Mark        string `json:"mark,omitempty"`
	Fingerprint string `json:"fingerprint"`
	// Settled is the digest of a listing that the last run left nothing to do for.
	Settled string `json:"settled,omitempty"`
}

// ColumnType is a type as a manifest spells it.
type ColumnType struct {
	Type      string `json:"type"`
	Precision int    `json:"precision,omitempty"`
	Scale     int    `json:"scale,omitempty"`
}

func (t ColumnType) String() string {
	if t.Precision > 0 {
		return fmt.Sprintf("%s(%d, %d)", t.Type, t.Precision, t.Scale)
	}
	return t.Type
}

// SettingsOf returns the settings that a source has in its manifest.
func SettingsOf(source *schema.Source) Settings {
	s := Settings{
		Schema: source.Table.Schema, Table: source.Table.Name,
		Key: source.Key, SequenceBy: source.SequenceBy, Types: map[string]ColumnType{},
		DeleteColumn: source.DeleteWhen.Column, DeleteValues: slices.Sorted(slices.Values(source.DeleteWhen.Values)),
		Snapshot: source.Snapshot, Appends: source.Appends(), Fingerprint: fingerprint(source),
	}
	for _, column := range source.Columns {
		s.Columns = append(s.Columns, column.Name)
		s.Types[column.Name] = ColumnType{column.Type.String(), column.Precision, column.Scale}
	}
	if source.Strategy == schema.StrategyFileTime {
		s.Mark = "file times"
	} else if column := source.Watermark.Column; column != "" {
		s.Mark = s.Types[column].Type + " " + column
	}
	return s
}

// Exist reports whether these are a source's settings, and not the zero value.
func (s Settings) Exist() bool { return s.Fingerprint != "" }

// shapeChange names an edit that the history table cannot follow, or is empty.
func (s Settings) shapeChange(next Settings) string {
	switch {
	case !slices.Equal(s.Key, next.Key):
		return fmt.Sprintf("key has changed from %q to %q", s.Key, next.Key)
	case !slices.Equal(s.SequenceBy, next.SequenceBy):
		return fmt.Sprintf("sequence_by has changed from %q to %q", s.SequenceBy, next.SequenceBy)
	}
	for _, name := range slices.Sorted(maps.Keys(next.Types)) {
		for stored, was := range s.Types {
			switch {
			case stored == name && was != next.Types[name]:
				return fmt.Sprintf("the type of %s has changed from %s to %s", name, was, next.Types[name])
			case stored != name && strings.EqualFold(stored, name):
				return fmt.Sprintf("the column %s is now spelled %s", stored, name)
			}
		}
	}
	return ""
}

// meaningChange names an edit that changes what stored rows mean, or is empty.
func (s Settings) meaningChange(next Settings) string {
	switch {
	case s.DeleteColumn != next.DeleteColumn || !slices.Equal(s.DeleteValues, next.DeleteValues):
		return "delete_when has changed"
	case s.Snapshot != next.Snapshot:
		return "snapshot has changed"
	case s.Appends && !next.Appends:
		return "rewrites no longer append"
	}
	return ""
}

func (s Settings) keyChanged(next Settings) bool {
	return !slices.Equal(s.Key, next.Key) || slices.ContainsFunc(s.Key, func(name string) bool { return s.Types[name] != next.Types[name] })
}

// columnReturns reports whether a column comes back to the manifest. The target
// has kept its values from before it left, while other rows have won.
func (s Settings) columnReturns(next Settings) bool {
	return slices.ContainsFunc(next.Columns, func(name string) bool {
		_, stored := s.Types[name]
		return stored && !slices.Contains(s.Columns, name)
	})
}

// keyColumns describes the stored key to the templates, with the given types.
func (s Settings) keyColumns(dialect *sqlgen.Dialect, types map[string]ColumnType) []sqlgen.Column {
	source := &schema.Source{Key: s.Key}
	for _, name := range s.Key {
		kind, _ := dialect.TypeNamed(types[name].Type)
		source.Columns = append(source.Columns, schema.Column{Name: name, Type: kind, Precision: types[name].Precision, Scale: types[name].Scale})
	}
	return sqlgen.For(dialect.Target, source, sqlgen.Naming{}).Key
}
