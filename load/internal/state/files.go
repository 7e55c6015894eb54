package state

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidemark/tidemark/csvfile"
	"github.com/tidemark/tidemark/internal/records"
	"github.com/tidemark/tidemark/internal/sqlgen"
	"github.com/tidemark/tidemark/internal/store"
	"github.com/tidemark/tidemark/load/internal/ledger"
	"github.com/tidemark/tidemark/load/internal/plan"
)

// ReadLedger returns the source's file versions.
func (db *DB) ReadLedger() (*ledger.Ledger, error) {
	if !db.Catalog.Has(db.Tables.Files) {
		return ledger.New(), nil
	}
	var pages [][]ledger.Version
	var page []ledger.Version
	var v ledger.Version
	var note string
	table := db.asStored(db.Tables.Files)
	into := store.Nullable(
		&v.ID, &v.Path, (*string)(&v.State), &v.Rank, &v.Size, &v.Stamp, &v.Hash, &v.Fingerprint,
		&v.Floor, &v.Accepted, &v.Rejected, &v.Skipped, &note, &v.RunID, &v.At,
		&v.First.ID, &v.First.RunID, &v.First.At,
	)[:len(table.Columns)-1]
	err := db.Query("read-own", sqlgen.Args{"table": table}, func(rows *sql.Rows) error {
		v = ledger.Version{}
		if err := rows.Scan(into...); err != nil {
			return err
		}
		if err := decodeNote(&v, note); err != nil {
			return fmt.Errorf("the ledger's note on %s is damaged: %w", v.Path, err)
		}
		if page = append(page, v); len(page) == pageSize {
			pages, page = append(pages, page), make([]ledger.Version, 0, pageSize)
		}
		return nil
	})
	return ledger.FromPages(append(pages, page)), err
}

// pageSize spares a large ledger from being copied each time that it outgrows its slice.
const pageSize = 1024

// writeLedger also drops the rejects of the versions that are gone.
func (db *DB) writeLedger(diff ledger.Diff) error {
	if err := db.ExecOnVersions("delete-versions", db.Tables.Files, ledger.IDs(diff.Delete)); err != nil {
		return err
	}
	withRejects := slices.DeleteFunc(diff.Gone, func(v ledger.Version) bool { return v.Rejected == 0 })
	if err := db.ExecOnVersions("delete-versions", db.Tables.Rejects, ledger.IDs(withRejects)); err != nil {
		return err
	}
	rows := store.NewRecords(db.Tables.Files)
	for _, v := range diff.Insert {
		rows.Add(db.Tables.Name, v.ID, v.Path, string(v.State), v.Rank, v.Size, v.Stamp, v.Hash, v.Fingerprint,
			v.Floor, v.Accepted, v.Rejected, v.Skipped, encodeNote(v), v.RunID, v.At,
			sql.Null[int64]{V: v.First.ID, Valid: v.First.ID != 0}, v.First.RunID, v.First.At)
	}
	return db.Insert(rows)
}

// readNote is the note of a version that was read, if it has more than notices.
type readNote struct {
	Members  []string         `json:"members,omitempty"`
	Date     time.Time        `json:"date,omitzero"`
	Layouts  []records.Layout `json:"layouts,omitempty"`
	Notices  []csvfile.Notice `json:"notices,omitempty"`
	Storage  ledger.Storage   `json:"storage,omitzero"`
	Segments []ledger.Segment `json:"segments,omitempty"`
	ReadAs   int64            `json:"read_as,omitempty"`
}

// encodeNote returns the column note: why a version is held, or what else is known of one that was read, as JSON.
func encodeNote(v ledger.Version) string {
	var note []byte
	// Strings and numbers always marshal.
	switch {
	case v.State == ledger.Held:
		note, _ = json.Marshal(v.Hold)
	case len(v.Members)+len(v.Layouts) > 0 || !v.Date.IsZero() || v.Storage != (ledger.Storage{}) || v.ReadAs != 0:
		note, _ = json.Marshal(readNote{v.Members, v.Date, v.Layouts, v.Notices, v.Storage, v.Segments, v.ReadAs})
	case len(v.Notices) > 0:
		note, _ = json.Marshal(v.Notices)
	}
	return string(note)
}

func decodeNote(v *ledger.Version, note string) error {
	switch {
	case v.State == ledger.Held && !json.Valid([]byte(note)):
		v.Hold = format1Hold(*v, note)
	case v.State == ledger.Held:
		return json.Unmarshal([]byte(note), &v.Hold)
	case strings.HasPrefix(note, "{"):
		var read readNote
		err := json.Unmarshal([]byte(note), &read)
		v.Members, v.Date, v.Layouts, v.Notices = read.Members, read.Date, read.Layouts, read.Notices
		v.Storage, v.Segments, v.ReadAs = read.Storage, read.Segments, read.ReadAs
		return err
	case note != "":
		return json.Unmarshal([]byte(note), &v.Notices)
	}
	return nil
}

// format1Hold recovers a hold from format 1, which stores only its message:
// "PATH: REASON" or "PATH:LINE: REASON". It has a hash only for a file that was
// held for what it would do to the table.
func format1Hold(v ledger.Version, message string) ledger.Hold {
	hold := ledger.Hold{Cause: ledger.Malformed}
	line, reason, _ := strings.Cut(strings.TrimPrefix(message, v.Path), ": ")
	hold.Line, _ = strconv.ParseInt(strings.TrimPrefix(line, ":"), 10, 64)
	switch hold.Reason = reason; {
	case strings.HasPrefix(reason, plan.ViolationPrefix):
		hold.Cause = ledger.Violation
	case v.Hash != "":
		hold.Cause = ledger.Guarded
	}
	return hold
}
