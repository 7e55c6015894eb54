package sqlgen

import (
	"slices"
	"strings"

	"github.com/tidemark/tidemark/schema"
)

// Merge returns the statement that applies pending file versions to the target.
func Merge(dialect schema.Target, source *schema.Source) string {
	return For(dialect, source, Naming{}).SQL("merge", nil)
}

// FirstLoad is how a transaction creates the target and fills it, where [Dialect.AddsKeyAfterRows] is set.
type FirstLoad struct {
	// Create makes the table without its key. It fails if the table exists, which might have rows.
	Create string
	// Fill is the source with an INSERT in place of its MERGE.
	Fill   *Source
	AddKey string
}

// FirstLoad returns nil if a new target is merged into like any other.
func (s *Source) FirstLoad() *FirstLoad {
	if !s.Dialect.AddsKeyAfterRows {
		return nil
	}
	keyless, fill := *s.Target, *s
	keyless.PrimaryKey, fill.NewTarget = nil, true
	return &FirstLoad{Create: s.SQL("create-new-table", Args{"table": &keyless}), Fill: &fill, AddKey: s.SQL("add-primary-key", nil)}
}

// Statements returns all three, in order.
func (f *FirstLoad) Statements() []string {
	return []string{f.Create, f.Fill.SQL("merge", nil), f.AddKey}
}

// Script joins statements into the text of a .sql file.
func Script(dialect schema.Target, statements ...string) string {
	end := DialectOf(dialect).batchEnd
	return strings.Join(statements, end+"\n\n") + end + "\n"
}

// Create returns the statement that creates a table unless it exists.
func (s *Source) Create(table *Table) string {
	return s.SQL("create-table", Args{"table": table})
}

// CreateSchemas returns the statements that create the tables' schemas unless they exist.
func (s *Source) CreateSchemas(tables ...*Table) []string {
	var statements []string
	for _, table := range tables {
		if table.Name.Schema != "" {
			statements = append(statements, s.SQL("create-schema", Args{"table": table}))
		}
	}
	return slices.Compact(statements)
}

// CreateHistory returns the statements that create the history, with no index.
func (s *Source) CreateHistory() []string {
	return withoutEmpty(s.Create(s.History), s.SQL("identify-history-rows", nil))
}

// IndexHistory returns the statements that index the history.
func (s *Source) IndexHistory() []string {
	return withoutEmpty(s.SQL("index-history-by-version", nil), s.SQL("index-history-by-key", nil))
}

func withoutEmpty(statements ...string) []string {
	return slices.DeleteFunc(statements, func(statement string) bool { return statement == "" })
}
