package infer

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/tidemark/tidemark/csvfile"
	"github.com/tidemark/tidemark/internal/words"
	"github.com/tidemark/tidemark/load/dynamic"
	"github.com/tidemark/tidemark/manifest"
)

// trial is the outcome of reading a source's files with its draft.
type trial struct {
	files              int
	accepted, rejected int64
	firstReject        string
	held               []string
}

// try reads the files that were sampled whole, and notes what a load would say.
func (s *source) try(folder fs.FS) error {
	outcome, err := s.read(folder)
	if err != nil {
		return err
	}
	// Titles need skip_rows only if they would pass as data, or be read as it.
	titles := s.files[0].titleRows
	if (len(outcome.held) > 0 || s.csv.NoHeader) && titles > 0 && !slices.ContainsFunc(s.files, func(f *sample) bool { return f.titleRows < titles }) {
		s.csv.SkipRows = titles
		s.note("csv", "Does every file start with %s of titles?", words.PluralUngrouped(titles, "row"))
		if outcome, err = s.read(folder); err != nil {
			return err
		}
	}
	if outcome.files > 0 {
		s.note("", "Tried on %s: %s accepted, %d rejected, %s held.",
			words.PluralUngrouped(outcome.files, "file"), words.PluralUngrouped(outcome.accepted, "row"), outcome.rejected, words.PluralUngrouped(len(outcome.held), "file"))
	}
	if large := len(s.files) - outcome.files; large > 0 {
		s.note("", "Only the start of %s was read; load --dry-run tries all of it.", words.PluralUngrouped(large, "file"))
	}
	if outcome.firstReject != "" {
		s.note("", "First reject: %s", outcome.firstReject)
	}
	for _, reason := range firstFew(outcome.held) {
		s.note("", "Held: %s", reason)
	}
	return nil
}

func (s *source) read(folder fs.FS) (outcome trial, err error) {
	parsed, err := manifest.Parse("draft", render([]*source{s}, nil))
	if err != nil {
		return outcome, fmt.Errorf("cannot draft a valid source for %s: %w", s.files[0].path, err)
	}
	reader, err := dynamic.New(parsed.Sources[0])
	if err != nil {
		return outcome, err
	}
	for _, f := range s.files {
		if f.complete {
			if err := outcome.add(reader, folder, f.path); err != nil {
				return outcome, err
			}
		}
	}
	return outcome, nil
}

func (t *trial) add(reader csvfile.Source, folder fs.FS, path string) error {
	file, err := folder.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	t.files++
	summary, err := reader.Scan(context.Background(), path, file, func(chunk *csvfile.Chunk) error {
		if t.firstReject == "" && len(chunk.Rejects) > 0 {
			t.firstReject = chunk.Rejects[0].Error()
		}
		return nil
	})
	if held, ok := errors.AsType[*csvfile.FileError](err); ok {
		t.held = append(t.held, held.Error())
		return nil
	}
	t.accepted, t.rejected = t.accepted+summary.Accepted, t.rejected+summary.Rejected
	return err
}
