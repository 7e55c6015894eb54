package checkup

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/internal/sqlgen"
)

// Right is one that a load may use on a table, for some of its columns.
type Right struct {
	// Command is SELECT, INSERT, UPDATE or DELETE.
	Command string
	Table   *sqlgen.Table
	Columns []sqlgen.Column
}

// Rights lists what loads use, table by table. Some use a right only now and then, as for a rejected row.
func Rights(t *sqlgen.Source) (rights []Right) {
	updated := map[*sqlgen.Table][]sqlgen.Column{
		t.Target: outsideKey(t.Target),
		t.History: slices.DeleteFunc(slices.Clone(t.History.Columns), func(c sqlgen.Column) bool {
			return c.Name != "_tm_rank" && c.Name != "_tm_version" && c.Name != "_tm_line"
		}),
	}
	if t.SCD2 != nil {
		updated[t.SCD2] = outsideKey(t.SCD2)
	}
	for _, table := range t.Stored() {
		rights = append(rights, Right{"SELECT", table, table.Columns})
		if table == t.Erased {
			continue // Only erase writes to it.
		}
		rights = append(rights, Right{"INSERT", table, table.Columns})
		if columns := updated[table]; len(columns) > 0 {
			rights = append(rights, Right{"UPDATE", table, columns})
		}
		rights = append(rights, Right{"DELETE", table, table.Columns})
	}
	return rights
}

func outsideKey(table *sqlgen.Table) []sqlgen.Column {
	return slices.DeleteFunc(slices.Clone(table.Columns), func(c sqlgen.Column) bool {
		return slices.ContainsFunc(table.PrimaryKey, func(key sqlgen.Column) bool { return key.Name == c.Name })
	})
}

// Existing narrows rights to the tables and columns that the database has.
func Existing(rights []Right, catalog sqlgen.Catalog) (narrowed []Right) {
	for _, right := range rights {
		right.Columns = slices.DeleteFunc(slices.Clone(right.Columns), func(c sqlgen.Column) bool {
			if !catalog.Has(right.Table) {
				return true
			}
			have, found := catalog[right.Table].Column(c.Name)
			return !found || have.Generated
		})
		if len(right.Columns) > 0 {
			narrowed = append(narrowed, right)
		}
	}
	return narrowed
}

// Statement returns one that needs the right, and touches no row.
func (r Right) Statement(t *sqlgen.Source) string {
	return t.SQL("try-"+strings.ToLower(r.Command), sqlgen.Args{"table": r.Table, "columns": r.Columns})
}

// Explains reports whether a denial names the right's table. If not, it is about something else, such as a schema or a function.
func (r Right) Explains(denial string) bool {
	return regexp.MustCompile(`(?i)[\s"'«»]` + regexp.QuoteMeta(r.Table.Name.Name) + `([\s"'«»]|$)`).MatchString(denial)
}

// JudgeDenied gives the grants for rights that are in the order of [Rights].
func (s Server) JudgeDenied(denied []Right) Verdict {
	var grants, commands []string
	for i, right := range denied {
		if commands = append(commands, right.Command); i+1 == len(denied) || denied[i+1].Table != right.Table {
			grants = append(grants, fmt.Sprintf("GRANT %s ON %s TO %s;", strings.Join(commands, ", "), right.Table, sqlgen.Quote(s.Dialect, s.User)))
			commands = nil
		}
	}
	return Failed.Sayf("%s lacks rights that a load uses; have the tables' owner run:\n%s", s.User, strings.Join(grants, "\n"))
}

// Obstacle is something about a table that only a real row would run into.
type Obstacle struct {
	// Kind is "policy", "no policy", "sequence", "function", "required", "expression", "partitions", "no partitions" or "trigger".
	Kind string
	// Name says which, where a table may have several.
	Name string
}

// JudgeObstacles says what a table's obstacles mean for a load.
func (s Server) JudgeObstacles(table *sqlgen.Table, found []Obstacle) (verdicts []Verdict) {
	named := map[string][]string{}
	for _, obstacle := range found {
		named[obstacle.Kind] = append(named[obstacle.Kind], obstacle.Name)
	}
	user := sqlgen.Quote(s.Dialect, s.User)
	if named["no policy"] != nil {
		verdicts = append(verdicts, Failed.Sayf("row security on %s has no policy that lets %s insert; run: CREATE POLICY tidemark ON %s TO %s USING (true);",
			table.Name, s.User, table, user))
	}
	if named["policy"] != nil {
		verdicts = append(verdicts, Warning.Sayf("row security applies to %s on %s, so a file with a row that its policies forbid is held; "+
			"load --dry-run tries the rows", s.User, table.Name))
	}
	for _, sequence := range named["sequence"] {
		verdicts = append(verdicts, Failed.Sayf("a default of %s draws on a sequence that %s may not use; run: GRANT USAGE ON SEQUENCE %s TO %s;",
			table.Name, s.User, sequence, user))
	}
	for _, function := range named["function"] {
		verdicts = append(verdicts, Failed.Sayf("each new row of %s calls a function that %s may not execute; run: GRANT EXECUTE ON FUNCTION %s TO %s;",
			table.Name, s.User, function, user))
	}
	for _, column := range named["required"] {
		verdicts = append(verdicts, Failed.Sayf("the column %s of %s has a NOT NULL domain, no default, and is not in the manifest; "+
			"add it there, or give it a default", column, table.Name))
	}
	if expressions := named["expression"]; expressions != nil {
		verdicts = append(verdicts, Warning.Sayf("only a real row of %s shows whether these pass: %s; load --dry-run tries the rows", table.Name, Some(expressions)))
	}
	if named["no partitions"] != nil {
		verdicts = append(verdicts, Failed.Sayf("%s has no partitions, so it takes no row; create them with CREATE TABLE ... PARTITION OF %s", table.Name, table))
	}
	if named["partitions"] != nil {
		verdicts = append(verdicts, Warning.Sayf("%s has no default partition, so a file with a row that fits none is held; load --dry-run tries the rows", table.Name))
	}
	if triggers := named["trigger"]; triggers != nil {
		verdicts = append(verdicts, Warning.Sayf("%s has triggers (%s), which may need further rights or refuse rows; load --dry-run tries the rows",
			table.Name, Some(triggers)))
	}
	return verdicts
}

// Temporaries returns the temporary tables that a source's scd2 needs.
func Temporaries(t *sqlgen.Source) []*sqlgen.Table {
	return slices.DeleteFunc([]*sqlgen.Table{t.Edits, t.Past, t.Changed, t.Touched, t.Dates, t.Paths}, func(t *sqlgen.Table) bool { return t == nil })
}
