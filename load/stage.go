package load

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"sync/atomic"

	"github.com/tidemark/tidemark/csvfile"
	"github.com/tidemark/tidemark/internal/sqlgen"
	"github.com/tidemark/tidemark/internal/store"
	"github.com/tidemark/tidemark/load/internal/ledger"
	"github.com/tidemark/tidemark/load/internal/plan"
)

// stager reads deliveries into a table of rows, and tells its batch what each
// held. A run stages into the history, and a verification into a temporary table.
type stager struct {
	session *session
	batch   *plan.Batch
	into    *sqlgen.Table
	// rejects gathers rejected rows; nil leaves them unrecorded.
	rejects *store.Records
	buffers buffers

	progress Progress
	// fileStart is the progress at which the present file began.
	fileStart int64
}

func (st *stager) stageAll(deliveries []plan.Delivery) error {
	for _, d := range deliveries {
		if err := st.stage(d); err != nil {
			return fmt.Errorf("%s: %w", d.File.Path, err)
		}
	}
	st.progress.File = ""
	st.session.loader.report(st.progress)
	return st.flushRejects()
}

// maxReads is how often a file that keeps changing is read before it is held.
const maxReads = 3

// stage applies a file whole, or holds it whole.
func (st *stager) stage(d plan.Delivery) error {
	st.fileStart, st.progress.File = st.progress.Bytes, d.File.Path
	err := st.read(d)
	for reads := 1; errors.Is(err, ErrChanged) && reads < maxReads; reads++ {
		file, found, listErr := relist(st.session.ctx, st.session.loader.From, d.File.Path)
		if listErr != nil {
			return listErr
		}
		if err = fs.ErrNotExist; found {
			d.File = file
			err = st.read(d)
		}
	}
	if hold, isHold := holdFor(err); isHold {
		st.batch.Hold(d.File, hold, "")
	} else if errors.Is(err, fs.ErrNotExist) {
		st.batch.Gone(d.File.Path)
	} else {
		return err
	}
	return nil
}

// holdFor tells the errors that hold one file from those that end the run.
func holdFor(err error) (ledger.Hold, bool) {
	if fault, ok := errors.AsType[*csvfile.FileError](err); ok {
		return ledger.Hold{Cause: ledger.Malformed, Line: fault.Line, Reason: fault.Reason}, true
	}
	switch {
	case errors.Is(err, fs.ErrPermission):
		return ledger.Hold{Cause: ledger.Unreadable, Reason: "permission to read it is denied"}, true
	case errors.Is(err, ErrChanged):
		return ledger.Hold{Cause: ledger.Unreadable, Reason: "it is still being written; upload under a name that ends in .part, and rename it when done"}, true
	}
	return ledger.Hold{}, false
}

// read makes one attempt at a file. Unless the file is accepted, it leaves none of its rows behind.
func (st *stager) read(d plan.Delivery) (err error) {
	var hash string
	if st.batch.NeedsHash(d) {
		if hash, _, err = st.consume(d.File, func(*meter) error { return nil }); err != nil {
			return err
		}
	}
	next, parse := st.batch.Begin(d, hash)
	if !parse {
		return nil
	}
	r := plan.Reading{Version: next}
	if err := st.parse(d.File, &r); err != nil {
		if _, isHold := holdFor(err); isHold || errors.Is(err, fs.ErrNotExist) {
			return cmp.Or(st.discard(r.Version), err)
		}
		return err
	}
	hold, err := st.guard(r.Version)
	if err != nil {
		return err
	}
	if hold != nil {
		st.batch.Hold(d.File, *hold, r.Version.Hash)
		return st.discard(r.Version)
	}
	st.batch.Accept(d.File, r)
	return nil
}

// guard gathers the counts by which the batch judges a version that may drop keys.
func (st *stager) guard(next ledger.Version) (*ledger.Hold, error) {
	db, old := st.session.db, st.batch.Baseline(next)
	if !old.Exists() {
		return nil, nil
	}
	var had, dropped int64
	err := db.QueryRow("dropped-keys", sqlgen.Args{"old": old.ID, "new": next.ID, "table": st.into}, &had, &dropped)
	if err == nil && st.session.source.Schema.Snapshot {
		err = db.QueryRow("count-rows", sqlgen.Args{"table": db.Tables.Target}, &had)
	}
	return st.batch.Guard(had, dropped), err
}

// discard takes back the rows and rejects of a version that is not accepted.
func (st *stager) discard(v ledger.Version) error {
	db, ids := st.session.db, []int64{v.ID}
	if v.Accepted > 0 {
		if err := db.ExecOnVersions("delete-rows", st.into, ids); err != nil {
			return err
		}
	}
	if v.Rejected == 0 || st.rejects == nil {
		return nil
	}
	if err := st.flushRejects(); err != nil {
		return err
	}
	return db.ExecOnVersions("delete-versions", st.rejects.Table, ids)
}

func (st *stager) flushRejects() error {
	if st.rejects == nil {
		return nil
	}
	return st.session.db.Insert(st.rejects)
}

// meter hashes and counts what passes through it, on whichever goroutine reads.
type meter struct {
	from   io.Reader
	digest hash.Hash
	bytes  atomic.Int64
}

func (m *meter) Read(p []byte) (int, error) {
	n, err := m.from.Read(p)
	m.digest.Write(p[:n])
	m.bytes.Add(int64(n))
	return n, err
}

// consume lends a file to use, reads whatever that leaves, and returns the content's hash and size.
func (st *stager) consume(file ledger.File, use func(*meter) error) (hash string, size int64, err error) {
	opened, err := st.session.loader.From.Open(st.session.ctx, File(file))
	if err != nil {
		return "", 0, err
	}
	defer opened.Close()
	m := &meter{from: opened, digest: sha256.New()}
	if err = use(m); err == nil {
		_, err = io.Copy(io.Discard, m)
	}
	st.progress.Bytes = st.fileStart + m.bytes.Load()
	return hex.EncodeToString(m.digest.Sum(nil)), m.bytes.Load(), err
}
