package load

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidemark/tidemark/csvfile"
	"github.com/tidemark/tidemark/csvfile/cell"
	"github.com/tidemark/tidemark/internal/refusal"
	"github.com/tidemark/tidemark/internal/words"
	"github.com/tidemark/tidemark/load/internal/ledger"
	"github.com/tidemark/tidemark/load/internal/prune"
	"github.com/tidemark/tidemark/schema"
)

// Explanation is the lineage of one key.
type Explanation struct {
	Source string   `json:"source"`
	Key    []string `json:"key"`
	// Erased is set if the key was erased, so that its rows are skipped.
	Erased bool `json:"erased"`
	// Live is the row in the table, or nil.
	Live Row `json:"live"`
	// Versions are the key's stored rows, best first; the first is the winner.
	Versions []RowVersion `json:"versions"`
	// Pruned names the files that have delivered more rows of the key, which lost and were pruned.
	Pruned []string `json:"pruned,omitempty"`
	// Rejects are the rejected rows whose key could be read.
	Rejects []Reject `json:"rejects"`
	// Withdrawn are the file versions with which the key lost rows, in the order in
	// which they ended. One whose successor has as many rows of the key is not among them.
	Withdrawn []FileVersion `json:"withdrawn"`
}

// RowVersion is one delivered row.
type RowVersion struct {
	// File is ZIP/MEMBER for a row of a zip.
	File string `json:"file"`
	Line int64  `json:"line"`
	// RunID and Applied are those of the run that first applied the file's content, as in [FileVersion].
	RunID   string    `json:"run_id"`
	Applied time.Time `json:"applied"`
	Deleted bool      `json:"deleted"`
	Values  Row       `json:"values"`
	// Rescued holds the values of columns that the manifest lacks.
	Rescued map[string]any `json:"rescued,omitempty"`
	// Why says in a few words why this row won or lost.
	Why string `json:"why"`

	// delivery is the path that the ledger knows: that of the zip, for a member.
	delivery string
	version  int64
	// storedLine is the history's, which in a zip also tells the member.
	storedLine int64
}

// Explain returns every stored row of a key, which is given as one value per
// key column, spelled as an export or the source's files would.
func (l *Loader) Explain(ctx context.Context, source string, key ...string) (e Explanation, err error) {
	err = l.oneSession(ctx, source, readingUnderLock, func(s *session) error {
		e = Explanation{Source: source, Versions: []RowVersion{}, Rejects: []Reject{}, Withdrawn: []FileVersion{}}
		if e.Key, err = canonicalKey(s.source.Schema, key); err != nil {
			return err
		}
		if err := s.requireLoaded(); err != nil {
			return err
		}
		if e.Erased, err = s.isErased(e.Key); err != nil {
			return err
		}
		return s.explain(&e)
	})
	return e, err
}

func canonicalKey(source *schema.Source, key []string) ([]string, error) {
	if len(key) != len(source.Key) {
		return nil, refusal.Errorf("its key is (%s), so give %s", strings.Join(source.Key, ", "), words.PluralUngrouped(len(source.Key), "value"))
	}
	plain := *source
	plain.CSV = schema.CSV{}
	canonical := make([]string, len(key))
	for i, name := range source.Key {
		var err error
		for _, settings := range []*schema.Source{&plain, source} {
			var reader *cell.Batch
			if reader, err = cell.NewBatch(settings, ','); err != nil {
				return nil, err
			}
			if canonical[i], err = reader.Canonical(source.ColumnIndex(name), strings.TrimSpace(key[i])); err == nil {
				break
			}
		}
		if err != nil {
			return nil, refusal.Errorf("%v", err)
		}
		if canonical[i] == "" && source.Columns[source.ColumnIndex(name)].Type != schema.String {
			return nil, refusal.Errorf("the value for %s is empty", name)
		}
	}
	return canonical, nil
}

func (s *session) explain(e *Explanation) error {
	key := parameters(e.Key)
	live := newRowScanner(s.source.Schema, 1)
	err := s.db.Query("row-of-key", nil, func(rows *sql.Rows) error {
		err := live.scan(rows)
		e.Live = live.row(0)
		return err
	}, key...)
	if err != nil {
		return err
	}
	if e.Versions, err = s.versionsOf(key); err != nil {
		return err
	}
	if err := s.explainPruned(e); err != nil {
		return err
	}
	endings, err := s.db.ReadEndings(joinKey(e.Key))
	if err != nil {
		return err
	}
	for _, ending := range endings {
		e.Withdrawn = append(e.Withdrawn, fileVersion(ledger.Fate{Ending: ending}))
	}
	return s.eachReject(func(r Reject) error {
		e.Rejects = append(e.Rejects, r)
		return nil
	}, joinKey(e.Key))
}

func (s *session) versionsOf(key []any) ([]RowVersion, error) {
	files, err := s.db.ReadLedger()
	if err != nil {
		return nil, err
	}
	byID := map[int64]ledger.Version{}
	for _, v := range files.InState(ledger.Applied) {
		byID[v.ID] = v
	}

	versions := []RowVersion{}
	var next RowVersion
	var rescued sql.Null[string]
	scanner := newRowScanner(s.source.Schema, 1, &next.version, &next.storedLine, &next.Deleted, &rescued)
	err = s.db.Query("history-of-key", nil, func(rows *sql.Rows) error {
		next = RowVersion{}
		if err := scanner.scan(rows); err != nil {
			return err
		}
		file := byID[next.version]
		member, _ := file.Place(next.storedLine)
		next.File, next.Line = file.Locate(next.storedLine)
		next.delivery, next.RunID, next.Applied, next.Values = file.Path, file.Origin().RunID, file.Origin().At, scanner.row(0)
		if rescued.Valid {
			if err := json.Unmarshal([]byte(rescued.V), &next.Rescued); err != nil {
				return fmt.Errorf("the rescued values of %s:%d are damaged: %w", next.File, next.Line, err)
			}
			restoreNames(next.Rescued, file.Notices, member)
		}
		versions = append(versions, next)
		return nil
	}, key...)
	finder := s.db.LineFinder()
	for i := 0; err == nil && i < len(versions); i++ {
		v := &versions[i]
		v.Line, err = finder.Find(byID[v.version], v.Line)
	}
	giveReasons(s.source.Schema, versions)
	return versions, err
}

func (s *session) explainPruned(e *Explanation) error {
	book, err := s.db.ReadPruned()
	if err != nil {
		return err
	}
	var rows []prune.Row
	for _, v := range e.Versions {
		rows = append(rows, prune.Row{Version: v.version, Line: v.storedLine})
	}
	lacking := book.Lacking(rows)
	if len(lacking) == 0 {
		return nil
	}
	files, err := s.db.ReadLedger()
	if err != nil {
		return err
	}
	for _, v := range files.InState(ledger.Applied) {
		if slices.Contains(lacking, v.ID) && !slices.Contains(e.Pruned, v.Path) {
			e.Pruned = append(e.Pruned, v.Path)
		}
	}
	e.Versions[0].Why = strings.Replace(e.Versions[0].Why, onlyRow, onlyRow+" that was not pruned", 1)
	return nil
}

// restoreNames gives back their whole names to the columns that rows store under shorter ones.
func restoreNames(rescued map[string]any, notices []csvfile.Notice, member string) {
	for _, notice := range notices {
		if value, ok := rescued[notice.RescuedAs]; ok && notice.Member == member {
			delete(rescued, notice.RescuedAs)
			rescued[notice.Column] = value
		}
	}
}

const onlyRow = "wins as the only row"

func giveReasons(source *schema.Source, versions []RowVersion) {
	if len(versions) == 0 {
		return
	}
	winner := &versions[0]
	winner.Why = onlyRow
	for i := len(versions) - 1; i > 0; i-- {
		later, earlier := decidedBy(source, *winner, versions[i])
		winner.Why, versions[i].Why = "wins by its "+later, "loses by its "+earlier
	}
	if winner.Deleted {
		winner.Why += ", and deletes the key"
	}
}

// decidedBy names the first part of the law's order in which two rows differ.
func decidedBy(source *schema.Source, winner, loser RowVersion) (later, earlier string) {
	for _, name := range source.SequenceBy {
		if !slices.Equal(winner.Values.pick(source, []string{name}), loser.Values.pick(source, []string{name})) {
			return "greater " + name, "lower " + name
		}
	}
	switch {
	case winner.delivery != loser.delivery:
		return "later file", "earlier file"
	case winner.version != loser.version:
		return "later version of the file", "earlier version of the file"
	case winner.File != loser.File:
		return "later member", "earlier member"
	}
	return "later line", "earlier line"
}
