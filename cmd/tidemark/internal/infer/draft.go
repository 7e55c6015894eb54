// Package infer drafts a manifest from real files.
//
// [Draft] samples each file (sample.go), groups the files into sources
// (group.go), lines up their columns (columns.go), chooses types (types.go,
// dates.go) and proposes a key (key.go). It then reads the files with the
// draft, and reports the outcome in a comment. Where the data cannot decide,
// the draft takes the choice that loses least, and asks.
package infer

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/manifest"
	"github.com/tidemark/tidemark/schema"
)

// source is a drafted source.
type source struct {
	name, glob string
	files      []*sample
	csv        schema.CSV
	columns    []*column

	key                   []*column
	sequenceBy, watermark *column
	// notes holds the comments to write above each setting.
	notes map[string][]string
}

func (s *source) note(setting, format string, args ...any) {
	s.notes[setting] = append(s.notes[setting], fmt.Sprintf(format, args...))
}

// Draft returns a commented manifest for the CSV files in and under dir, which
// is the landing folder that its globs are relative to.
func Draft(dir string) ([]byte, error) {
	if info, err := os.Stat(dir); err != nil {
		return nil, err
	} else if !info.IsDir() {
		return nil, fmt.Errorf("%s is a file; name the folder that holds it", dir)
	}
	text, err := draft(os.DirFS(dir))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	return text, nil
}

func draft(folder fs.FS) ([]byte, error) {
	paths, leftOut, err := listFiles(folder)
	if err != nil {
		return nil, err
	}
	var samples []*sample
	for _, name := range paths {
		if s, err := readSample(folder, name, max(sampleBytes/len(paths), minSampleBytes)); err != nil {
			leftOut = append(leftOut, name+": "+err.Error())
		} else {
			samples = append(samples, s)
		}
	}
	if len(samples) == 0 {
		const hint = "no CSV file to draft from (.csv, .tsv, .psv, .tab, .txt or .dat, with or without .gz)"
		return nil, errors.New(strings.Join(append([]string{hint}, firstFew(leftOut)...), "\n  "))
	}
	sources := groupFiles(samples)
	for _, s := range sources {
		s.chooseDialect()
		s.alignColumns()
		s.chooseTypes()
		s.addFileDate()
		s.proposeKey()
		if err := s.try(folder); err != nil {
			return nil, err
		}
	}
	text := render(sources, leftOut)
	if _, err := manifest.Parse("draft", text); err != nil {
		return nil, fmt.Errorf("cannot draft a valid manifest; try a folder with fewer kinds of file: %w", err)
	}
	return text, nil
}

var csvExtension = regexp.MustCompile(`(?i)(\.(csv|tsv|psv|tab|txt|dat))+(\.gz)*$|\.gz$`)

// listFiles returns the files that may be CSV, in file order, and a line about each other one.
func listFiles(folder fs.FS) (paths, leftOut []string, err error) {
	err = fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		extension := strings.ToLower(path.Ext(name))
		ignored := strings.HasPrefix(entry.Name(), ".") || strings.HasPrefix(entry.Name(), "~$") || extension == ".tmp" || extension == ".part"
		switch {
		case ignored && entry.IsDir():
			return fs.SkipDir
		case ignored || entry.IsDir():
		case !isRegular(folder, name):
			leftOut = append(leftOut, name+": not a regular file")
		case csvExtension.MatchString(name):
			paths = append(paths, name)
		default:
			leftOut = append(leftOut, name+": not named like a CSV file")
		}
		return nil
	})
	slices.SortFunc(paths, schema.ComparePaths)
	return paths, leftOut, err
}

func isRegular(folder fs.FS, name string) bool {
	info, err := fs.Stat(folder, name)
	return err == nil && info.Mode().IsRegular()
}

func firstFew(lines []string) []string {
	const most = 8
	if len(lines) <= most {
		return lines
	}
	return append(lines[:most:most], fmt.Sprintf("and %d more", len(lines)-most))
}
