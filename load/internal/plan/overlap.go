package plan

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/csvfile"
	"github.com/tidemark/tidemark/internal/words"
	"github.com/tidemark/tidemark/load/internal/ledger"
	"github.com/tidemark/tidemark/schema"
)

// This file warns of files that should hold different rows, and seem to hold the same ones.

// PartsToCompare returns the versions whose shared keys [Batch.ReportOverlap]
// needs: those of a new snapshot that has several files or members.
func (b *Batch) PartsToCompare() []ledger.Version { return b.PartsToCompareOf(b.snapshot) }

// PartsToCompareOf says the same of any snapshot.
func (b *Batch) PartsToCompareOf(parts ledger.Snapshot) []ledger.Version {
	// An occurrence starts again in each part, so even duplicate_keys: last cannot mean that rows merge.
	meant := b.source.DuplicateKeys == schema.DuplicateKeysLast && !keyedBy(b.source, schema.OriginOccurrence)
	if b.group.Trial || meant || keyedBy(b.source, schema.OriginFile) || !slices.ContainsFunc(parts, b.renewedRows) || len(parts) == 1 && len(parts[0].Members) < 2 {
		return nil
	}
	return parts
}

// ReportOverlap takes the number of keys that are in more than one part, with equal sequence_by.
func (b *Batch) ReportOverlap(parts []ledger.Version, shared int64) {
	if shared == 0 {
		return
	}
	cure := "if they are whole snapshots, give file_date their times of day; if the rows are different things, add what tells them apart to key; " +
		"otherwise set duplicate_keys: last"
	if keyedBy(b.source, schema.OriginOccurrence) {
		cure = "occurrence starts again in each part, so remove key to keep every row"
	}
	v := parts[slices.IndexFunc(parts, b.renewedRows)]
	b.note(v.Path, csvfile.Notice{Kind: noticeDuplicates, Message: fmt.Sprintf("the parts of its snapshot share %s, for which only the later part counts; %s",
		words.PluralUngrouped(shared, "key"), cure)})
}

// packedEnding matches what compressing a file adds to its name.
var packedEnding = regexp.MustCompile(`(?i)\.(gz|zst|zip)$`)

// noteCopies warns of a new file that is a loaded one, compressed or moved.
// Where the path is in the key, the table then has its rows twice.
func (b *Batch) noteCopies() {
	if !keyedBy(b.source, schema.OriginFile) {
		return
	}
	byPath, byContent := map[string]ledger.Version{}, map[[2]string]ledger.Version{}
	// Only a file with the name or the content of a new one can matter.
	names, hashes := map[string]bool{}, map[string]bool{}
	for _, v := range b.Ledger.WhereChanged(b.Staged) {
		names[packedEnding.ReplaceAllString(v.Path, "")], hashes[v.Hash] = true, true
	}
	applied := b.Ledger.Where(func(v ledger.Version) bool {
		return v.State == ledger.Applied && v.Accepted > 0 && (hashes[v.Hash] || names[v.Path] || names[strings.TrimSuffix(v.Path, path.Ext(v.Path))])
	})
	for _, v := range applied {
		if !b.plan.listed[v.Path] {
			byContent[[2]string{path.Base(v.Path), v.Hash}] = v
		}
	}
	for _, v := range applied {
		plain := packedEnding.ReplaceAllString(v.Path, "")
		original, found := byPath[plain]
		if !found {
			byPath[plain] = v
			original, found = byContent[[2]string{path.Base(v.Path), v.Hash}]
		}
		if !b.Staged(v) {
			v, original = original, v
		}
		if found && original.Path != v.Path && b.Staged(v) {
			b.note(v.Path, csvfile.Notice{Kind: "copy", Message: fmt.Sprintf("it seems to be a copy of %s, and the table has the rows of both; "+
				"if so, move one out of the landing folder, and take its rows out with tidemark withdraw", original.Path)})
		}
	}
}
