package load

import (
	"database/sql"
	"slices"

	"github.com/tidemark/tidemark/csvfile"
	"github.com/tidemark/tidemark/internal/sqlgen"
	"github.com/tidemark/tidemark/internal/store"
	"github.com/tidemark/tidemark/load/internal/carry"
	"github.com/tidemark/tidemark/load/internal/ledger"
	"github.com/tidemark/tidemark/load/internal/state"
	"github.com/tidemark/tidemark/schema"
)

// carrier stages stored rows again, in the manifest's new layout. It reads them from a temporary
// copy, a page at a time, since a connection cannot write while it reads, and a rebuild drops the history.
type carrier struct {
	*stager
	columns []schema.Column
	// old has the tables as they were before the edit, and is nil until the copy is made.
	old   *state.DB
	saved *sqlgen.Table
}

// stretch is the stored rows of one file, or of one member of a zip.
type stretch struct {
	// line is the first stored line. First and last are places in the version.
	line, first, last int64
	// filled tells which stored columns have any value.
	filled []bool
}

// save copies the rows of some versions, unless that has been done.
func (c *carrier) save(versions []ledger.Version) error {
	if len(versions) == 0 || c.old != nil {
		return nil
	}
	c.describe()
	if err := c.create(c.saved); err != nil {
		return err
	}
	moved := c.old.Tables.MovedLines()
	if err := c.listMoved(moved, versions); err != nil {
		return err
	}
	if err := c.old.ExecOnVersions("save-carried", c.saved, ledger.IDs(versions)); err != nil {
		return err
	}
	if err := c.old.Exec("drop-table", sqlgen.Args{"table": moved}); err != nil {
		return err
	}
	return c.indexCopy()
}

// listMoved creates a table of the rows that a patch has left under another line than their own.
func (c *carrier) listMoved(table *sqlgen.Table, versions []ledger.Version) error {
	if err := c.create(table); err != nil {
		return err
	}
	db, rows := c.session.db, store.NewRecords(table)
	for _, v := range versions {
		lines, err := db.ReadLines(v)
		if err != nil {
			return err
		}
		for stored, line := range lines.Moved() {
			if rows.Add(v.ID, stored, line); rows.Len() < lineBuffer {
				continue
			}
			if err := db.Insert(rows); err != nil {
				return err
			}
		}
	}
	return db.Insert(rows)
}

func (c *carrier) describe() {
	s := c.session
	tables := s.db.Tables.WithColumns(c.columns)
	c.old, c.saved = state.New(s.ctx, s.conn, tables), tables.Carried()
}

func (c *carrier) create(temporary *sqlgen.Table) error {
	tables := c.old.Tables
	return needing(c.session.conn.Exec(c.session.ctx, tables.Create(temporary)), "to take stored rows through the manifest's edit, load needs "+tables.Dialect.TemporaryTablesNeed)
}

func (c *carrier) indexCopy() error {
	if index := c.old.Tables.SQL("index-carried", sqlgen.Args{"table": c.saved}); index != "" {
		return c.old.ExecAll([]string{index})
	}
	return nil
}

// carry converts the versions that the batch asks for, and drops the copy.
func (c *carrier) carry() error {
	versions := c.batch.ToCarry()
	if err := c.save(versions); err != nil || c.old == nil {
		return err
	}
	converter, err := c.batch.Converter()
	if err != nil {
		return err
	}
	stretches, err := c.survey(ledger.IDs(versions))
	if err != nil {
		return err
	}
	db := c.session.db
	if err := db.ExecOnVersions("set-aside-rows", db.Tables.History, ledger.IDs(versions)); err != nil {
		return err
	}
	into := db.Tables.WithColumns(converter.Columns).History
	for _, v := range versions {
		if err := c.carryVersion(converter, v, stretches[v.ID], into); err != nil {
			return err
		}
	}
	return db.Exec("drop-table", sqlgen.Args{"table": c.saved})
}

func (c *carrier) survey(versions []int64) (map[int64][]stretch, error) {
	stretches := map[int64][]stretch{}
	return stretches, c.old.QueryOnVersions("survey-carried", sqlgen.Args{"table": c.saved}, versions, func(rows *sql.Rows) error {
		var version int64
		s := stretch{filled: make([]bool, len(c.columns))}
		into := []any{&version, &s.line, &s.first, &s.last}
		for i := range s.filled {
			into = append(into, &s.filled[i])
		}
		err := rows.Scan(into...)
		stretches[version] = append(stretches[version], s)
		return err
	})
}

func (c *carrier) carryVersion(converter *carry.Converter, v ledger.Version, stretches []stretch, into *sqlgen.Table) error {
	var doubts []csvfile.Notice
	for _, s := range stretches {
		member, _ := v.Place(s.line)
		file, err := converter.Open(v.Path, member, v.Notices, s.filled)
		if err != nil {
			return err
		}
		if err := c.convert(file, v, s, into); err != nil {
			return err
		}
		v.Notices, doubts = file.Revise(v.Notices), append(doubts, file.Doubts()...)
	}
	c.batch.Carried(v, doubts)
	return nil
}

// convert stages a stretch of the copy as rows of a version.
func (c *carrier) convert(file *carry.File, v ledger.Version, s stretch, into *sqlgen.Table) error {
	for first, size := s.first, c.pageRows(v); first <= s.last; first += size {
		rows, err := c.readPage(v.ID, first, min(first+size-1, s.last))
		if err != nil {
			return err
		}
		chunk, err := file.Convert(rows)
		if err != nil {
			return err
		}
		if err := c.checkNotErased(chunk, v); err != nil {
			return err
		}
		vectors := slices.Concat(chunk.Rows.Columns, c.buffers.lineageOf(chunk, v))
		if err := c.session.conn.Copy(c.session.ctx, into, vectors); err != nil {
			return err
		}
	}
	return nil
}

// pageRows bounds the values of a page, and the bytes that its rows took in the file.
func (c *carrier) pageRows(v ledger.Version) int64 {
	const mostValues, mostBytes = 1 << 18, 2 << 20
	return max(1, min(mostValues/int64(len(c.columns)), mostBytes/(1+v.Size/max(1, v.Accepted+v.Rejected+v.Skipped))))
}

func (c *carrier) readPage(version, first, last int64) (page []carry.Row, err error) {
	var row carry.Row
	var rescued sql.Null[string]
	scanner := newRowScanner(c.old.Tables.Schema, 1, &row.Line, &row.Deleted, &rescued)
	err = c.old.Query("read-carried", sqlgen.Args{"table": c.saved, "version": version, "first": first, "last": last}, func(rows *sql.Rows) error {
		if err := scanner.scan(rows); err != nil {
			return err
		}
		row.Values, row.Rescued = scanner.row(0), rescued.V
		page = append(page, row)
		return nil
	})
	return page, err
}
