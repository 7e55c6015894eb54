package load

import (
	"context"
	"database/sql"
	"errors"
	"io"
	"strconv"

	"github.com/tidemark/tidemark/internal/sqlgen"
	"github.com/tidemark/tidemark/internal/store"
	"github.com/tidemark/tidemark/load/internal/ledger"
	"github.com/tidemark/tidemark/schema"
)

// Export writes the manifest's columns of a source's table, sorted by key.
func (l *Loader) Export(ctx context.Context, w io.Writer, source string, format Format) error {
	return l.oneSession(ctx, source, readingWithoutLock, func(s *session) error {
		scanner := newRowScanner(s.source.Schema, 1)
		return s.print(w, format, s.source.Schema.Columns, func(out *printer) error {
			return s.db.Query("export", nil, func(rows *sql.Rows) error {
				if err := scanner.scan(rows); err != nil {
					return err
				}
				return out.print(scanner.row(0))
			})
		})
	})
}

// Reject is a row that was not valid.
type Reject struct {
	// File is ZIP/MEMBER for a row of a zip.
	File string `json:"file"`
	// Line is where the record starts, from 1.
	Line int64 `json:"line"`
	// Column is empty if the whole row is at fault.
	Column string `json:"column"`
	Reason string `json:"reason"`
	Raw    string `json:"raw"`
}

var rejectColumns = []schema.Column{{Name: "file"}, {Name: "line", Type: schema.Int}, {Name: "column"}, {Name: "reason"}, {Name: "raw"}}

// ExportRejects writes the rejects of the file versions that count, in file
// order, with the fields of [Reject]. They are for people to read, so [CSV] is
// written as [Spreadsheet].
func (l *Loader) ExportRejects(ctx context.Context, w io.Writer, source string, format Format) error {
	if format == CSV {
		format = Spreadsheet
	}
	return l.oneSession(ctx, source, readingWithoutLock, func(s *session) error {
		return s.print(w, format, rejectColumns, func(out *printer) error {
			return s.eachReject(func(r Reject) error {
				line := strconv.FormatInt(r.Line, 10)
				return out.print(Row{&r.File, &line, &r.Column, &r.Reason, &r.Raw})
			})
		})
	})
}

// eachReject visits all rejects, or with a parameter those of one key.
func (s *session) eachReject(visit func(Reject) error, key ...any) error {
	files, err := s.db.ReadLedger()
	if err != nil {
		return err
	}
	zips := map[int64]ledger.Version{}
	for _, v := range files.Where(func(v ledger.Version) bool { return len(v.Members) > 0 }) {
		zips[v.ID] = v
	}
	return s.db.Query("rejects", sqlgen.Args{"ofKey": len(key) > 0}, func(rows *sql.Rows) error {
		var r Reject
		var version int64
		if err := store.Scan(rows, &r.File, &version, &r.Line, &r.Column, &r.Reason, &r.Raw); err != nil {
			return err
		}
		if zip, ok := zips[version]; ok {
			r.File, r.Line = zip.Locate(r.Line)
		}
		return visit(r)
	}, key...)
}

func (s *session) print(w io.Writer, format Format, columns []schema.Column, fill func(*printer) error) error {
	if err := s.requireLoaded(); err != nil {
		return err
	}
	out, err := newPrinter(w, format, columns)
	if err != nil {
		return err
	}
	if err := fill(out); err != nil {
		if store.Is(err, store.Transient) || store.Is(err, store.Unreachable) {
			return errors.New(err.Error()) // Trying again would print rows twice.
		}
		return err
	}
	return out.flush()
}
