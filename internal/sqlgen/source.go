package sqlgen

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/schema"
)

// Source is what templates see of a source: its columns and all its tables.
type Source struct {
	Dialect *Dialect
	Schema  *schema.Source
	// Name is the one under which the state is stored, and ID is that as a literal.
	Name, ID string

	// Columns are the manifest's; Values are those outside the key.
	Columns, Key, Values, Sequence []Column
	// Content has the values by which two rows are said to differ: not those
	// that only tell where a row stood. Unordered are those of them outside sequence_by.
	Content   struct{ Values []Column }
	Unordered []Column
	// Referring are the values that hold a parent's key, and Plain the others.
	Referring, Plain []Column
	// LoadTime is the load_time_column, or nil. Only the target has it.
	LoadTime *Column

	Target, History *Table
	// These five are shared by all sources.
	Control, Files, Pending, Rejects, Runs *Table
	// So are these: the file versions that no longer count, and the keys that lost rows with
	// each entry there. A row_key is spelled as in Rejects.
	PastFiles, WithdrawnKeys *Table
	// Pruned is shared too, and says what prune has dropped. Dropped is temporary: the rows that it is dropping.
	Pruned, Dropped *Table
	// Lines and Fingerprints are shared too. They map a version's stored lines to those in its file, and hold hashes of its rows.
	Lines, Fingerprints *Table
	// Erased is shared too, and holds hashes. Erasing is temporary, and holds an erasure's keys as text.
	Erased, Erasing *Table
	// Reload and Counted are temporary: the rows and file versions of a full reload.
	Reload, Counted *Table
	Versioning

	// NoDeletes leaves the deletes out of the MERGE; see [Source.WithoutDeletes].
	NoDeletes bool
	// NewTarget puts an INSERT in place of the MERGE; see [Source.FirstLoad].
	NewTarget bool

	naming Naming
}

// Naming says where a source's tables go. The zero value is their usual place.
type Naming struct {
	// Scratch, if set, starts the name of every table, the target's too.
	Scratch string
	// Catalog is the database's own name, where a schema of that name would be ambiguous.
	Catalog string
	// FallbackSchema, if set, is written before the name of each table that names no schema.
	FallbackSchema string
	// Source, if set, is the name under which the state is stored, in place of the source's own.
	Source string
}

// Table is a table as Tidemark would create it. It prints as its quoted name.
type Table struct {
	Name       schema.Table
	Temporary  bool
	Columns    []Column
	PrimaryKey []Column
	// LongKey is set if the primary key may be longer than the target's.
	LongKey bool
	// QuotedSchema is empty for the default schema.
	QuotedSchema string
	quoted       string
}

func (t *Table) String() string { return t.quoted }

// For describes a source to the templates of one database.
func For(target schema.Target, source *schema.Source, naming Naming) *Source {
	dialect := DialectOf(target)
	name := cmp.Or(naming.Source, source.Name)
	s := &Source{Dialect: dialect, Schema: source, Name: name, ID: dialect.literal(name), naming: naming}
	for _, column := range source.Columns {
		c := manifestColumn(dialect, source, column)
		c.NotNull = slices.Contains(source.Key, column.Name)
		s.Columns = append(s.Columns, c)
		if !c.NotNull {
			s.Values = append(s.Values, c)
			if slices.ContainsFunc(source.References, func(r schema.Reference) bool { return slices.Contains(r.Columns, c.Name) }) {
				s.Referring = append(s.Referring, c)
			} else {
				s.Plain = append(s.Plain, c)
			}
		}
		if c.NotNull || column.From != schema.OriginCell {
			continue
		}
		if s.Content.Values = append(s.Content.Values, c); !source.Identifies(column.Name) {
			s.Unordered = append(s.Unordered, c)
		}
	}
	for _, name := range source.Key {
		s.Key = append(s.Key, s.Columns[source.ColumnIndex(name)])
	}
	for _, name := range source.SequenceBy {
		// Within one key, a key column orders nothing.
		if !slices.Contains(source.Key, name) {
			s.Sequence = append(s.Sequence, s.Columns[source.ColumnIndex(name)])
		}
	}

	table := source.Table
	if naming.Scratch != "" {
		table = s.ownName("table_" + source.Name)
	}
	s.Target = s.table(table, s.Columns)
	s.Target.PrimaryKey = s.Key
	if name := source.LoadTimeColumn; name != "" {
		s.LoadTime = new(newColumn(dialect, schema.Column{Name: name, Type: schema.Timestamp}, 0, false))
		s.Target.Columns = append(slices.Clone(s.Columns), *s.LoadTime)
	}
	s.describeOwnTables()
	s.describeVersioning()
	return s
}

// Sibling describes another source in the same database.
func (s *Source) Sibling(source *schema.Source) *Source {
	naming := s.naming
	naming.Source = ""
	return For(s.Dialect.Target, source, naming)
}

// LacksDefaultSchema reports whether the user has none, as one who signs in through a group.
func (s *Source) LacksDefaultSchema() bool { return s.naming.FallbackSchema != "" }

// WithoutDeletes returns the source with a MERGE that only inserts and updates.
// A parent runs that before its children's, and its whole MERGE after them.
func (s *Source) WithoutDeletes() *Source {
	early := *s
	early.NoDeletes = true
	return &early
}

// Shared returns the tables that all sources have in common.
func (s *Source) Shared() []*Table {
	return []*Table{s.Control, s.Files, s.Pending, s.Rejects, s.Runs, s.PastFiles, s.WithdrawnKeys, s.Pruned, s.Erased, s.Lines, s.Fingerprints}
}

// Stored returns every table that outlasts a run.
func (s *Source) Stored() []*Table {
	return slices.DeleteFunc(append(s.Shared(), s.History, s.Target, s.Changes, s.SCD2), func(t *Table) bool { return t == nil })
}

// Described returns the tables to look up in the catalog: the stored ones, and one that the source may have left behind.
func (s *Source) Described() []*Table {
	if s.Changes != nil {
		return s.Stored()
	}
	return append(s.Stored(), s.KeptChanges)
}

func (s *Source) table(name schema.Table, columns []Column) *Table {
	t := &Table{Name: name, Columns: columns, quoted: s.Dialect.quote(name.Name)}
	in := cmp.Or(name.Schema, s.naming.FallbackSchema)
	if in == "" {
		return t
	}
	t.QuotedSchema = s.Dialect.quote(in)
	if strings.EqualFold(in, s.naming.Catalog) {
		t.QuotedSchema = s.Dialect.quote(s.naming.Catalog) + "." + t.QuotedSchema
	}
	t.quoted = t.QuotedSchema + "." + t.quoted
	return t
}

// longestOwnName leaves room for an index's prefix within PostgreSQL's 63 bytes.
const longestOwnName = 55

func (s *Source) ownName(role string) schema.Table {
	name := "tidemark_" + s.naming.Scratch + role
	if len(name) > longestOwnName {
		digest := sha256.Sum256([]byte(name))
		name = fmt.Sprintf("%s_%x", strings.ToValidUTF8(name[:longestOwnName-9], ""), digest[:4])
	}
	return schema.Table{Schema: s.Schema.StateSchema, Name: name}
}
