package migrate

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/tidemark/tidemark/internal/sqlgen"
	"github.com/tidemark/tidemark/schema"
)

// FormerTable is a target that the source has left. Its keys are kept in a
// table of their own. If it is named again, they tell the rows that were
// withdrawn in the meantime from those that somebody else put there.
type FormerTable struct {
	Schema string `json:"schema,omitempty"`
	Table  string `json:"table"`
	Owned  bool   `json:"owned,omitempty"`
	// Keys names the table of its keys, in the state schema.
	Keys  string                `json:"keys"`
	Key   []string              `json:"key"`
	Types map[string]ColumnType `json:"types"`
}

// KeysTable describes the table of the former target's keys, as the target of the result.
func (f FormerTable) KeysTable(beside *sqlgen.Source) *sqlgen.Source {
	keys := keyOnly(beside, beside.Name, schema.Table{}, f.Key, f.Types).Schema
	keys.Table = schema.Table{Schema: keys.StateSchema, Name: f.Keys}
	return beside.Sibling(keys)
}

// KeysTables returns the tables that keep the keys of the former targets.
func (s Settings) KeysTables(beside *sqlgen.Source) (tables []*sqlgen.Table) {
	for _, f := range s.Former {
		tables = append(tables, f.KeysTable(beside).Target)
	}
	return tables
}

// Leaving says which of the tables that a change of target involves exist.
type Leaving struct {
	// TargetExists is about the stored target, and KeysExist about the table for its keys.
	TargetExists, KeysExist bool
}

// Departure describes the stored target as a former one, if the manifest names another.
func Departure(tables *sqlgen.Source, stored Settings) (FormerTable, bool) {
	if !stored.Exist() || sameTarget(tables, stored.Target()) {
		return FormerTable{}, false
	}
	f := FormerTable{Schema: stored.Schema, Table: stored.Table, Key: stored.Key, Types: map[string]ColumnType{}}
	for _, name := range f.Key {
		f.Types[name] = stored.Types[name]
	}
	identity, _ := json.Marshal([]any{tables.Name, f}) // Strings and numbers always marshal.
	digest := sha256.Sum256(identity)
	f.Owned, f.Keys = stored.Owned, fmt.Sprintf("tidemark_keys_%x", digest[:8])
	return f, true
}

// sameTarget reports whether a manifest that named this table would fill the present target.
func sameTarget(tables *sqlgen.Source, table schema.Table) bool {
	other := tables.Sibling(&schema.Source{Name: tables.Schema.Name, StateSchema: tables.Schema.StateSchema, Table: table}).Target.Name
	return tables.Dialect.SameName(other.Schema, tables.Target.Name.Schema) && tables.Dialect.SameName(other.Name, tables.Target.Name.Name)
}

// planTableChange works out whose the target is, and what a change of target needs.
func (p *planner) planTableChange() {
	targetExists := p.in.Catalog.Has(p.tables.Target)
	leaving, changed := Departure(p.tables, p.was)
	p.sameTable = p.was.Exist() && !changed
	p.plan.Refill = !p.sameTable
	p.now.Owned = !targetExists || (p.sameTable && p.was.Owned)

	for _, f := range p.was.Former {
		if !sameTarget(p.tables, schema.Table{Schema: f.Schema, Name: f.Table}) {
			p.now.Former = append(p.now.Former, f)
			continue
		}
		if !targetExists {
			continue // Its old rows went with it, and its old keys may not fit the new table.
		}
		p.plan.FormerKeys = f.KeysTable(p.tables).Target
		sameKey := slices.Equal(f.Key, p.now.Key) && p.now.HasKeyOf(Settings{Key: f.Key, Types: f.Types})
		p.now.Owned = p.now.Owned || (f.Owned && sameKey)
	}
	if !changed || !p.in.Leaving.TargetExists || !p.in.Catalog.Has(p.tables.History) {
		return
	}
	keys := leaving.KeysTable(p.tables).Target
	if !p.in.Leaving.KeysExist {
		p.plan.KeepKeys = []string{p.tables.Create(keys)}
	}
	args := sqlgen.Args{"table": keys, "key": keys.Columns}
	p.plan.SaveKeys = []string{p.tables.SQL("delete-all", args), p.tables.SQL("save-keys", args)}
	p.now.Former = append(p.now.Former, leaving)
}
