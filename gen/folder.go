package gen

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Changes lists what [Write] did, as paths under its folder.
type Changes struct {
	Written, Removed []string
	// Left lists files that are no longer generated but were not removed,
	// because somebody edited them or copied them here.
	Left []string
}

// Write brings a folder up to date with files. It touches only those that
// differ, and removes those that it wrote earlier and are no longer wanted. If
// somebody else's file is in the way, it writes nothing and returns [ErrRefused].
func Write(dir string, files map[string][]byte) (Changes, error) {
	d, err := diffFolder(dir, files)
	if err != nil {
		return Changes{}, err
	}
	if len(d.conflicts) > 0 {
		return Changes{}, refuse("%s holds files that gen did not write and would overwrite: %s; move them, or choose another --out",
			dir, strings.Join(d.conflicts, ", "))
	}
	for _, name := range d.orphans {
		if err := removeWithEmptyFolders(dir, name); err != nil {
			return Changes{}, err
		}
	}
	changes := Changes{Written: slices.Concat(d.missing, d.stale), Removed: d.orphans, Left: d.editedOrphans}
	// Write the index first: after a crash, the next run then knows that it may
	// overwrite the half-written files.
	if d.index != nil {
		if err := writeFile(dir, indexName, d.index); err != nil {
			return Changes{}, err
		}
	}
	for _, name := range changes.Written {
		if err := writeFile(dir, name, files[name]); err != nil {
			return Changes{}, err
		}
	}
	return changes, nil
}

func writeFile(dir, name string, content []byte) error {
	file := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		return err
	}
	return os.WriteFile(file, content, 0o666)
}

func removeWithEmptyFolders(dir, name string) error {
	if err := os.Remove(filepath.Join(dir, name)); err != nil {
		return err
	}
	for folder := path.Dir(name); folder != "." && os.Remove(filepath.Join(dir, folder)) == nil; {
		folder = path.Dir(folder)
	}
	return nil
}

// StaleError lists how a folder differs from what would be generated now.
type StaleError struct {
	Dir string
	// Missing, Stale and Orphaned are paths under Dir.
	Missing, Stale, Orphaned []string
}

func (e *StaleError) Error() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s is out of date; run this again without --check", e.Dir)
	list := func(state string, names []string) {
		const shown = 20
		for _, name := range names[:min(len(names), shown)] {
			fmt.Fprintf(&text, "\n  %s: %s", state, name)
		}
		if len(names) > shown {
			fmt.Fprintf(&text, "\n  %s: %d more", state, len(names)-shown)
		}
	}
	list("missing", e.Missing)
	list("stale", e.Stale)
	list("orphaned", e.Orphaned)
	return text.String()
}

// Check returns a [*StaleError] if the folder differs from files, or still has
// files that are no longer generated. It changes nothing.
func Check(dir string, files map[string][]byte) error {
	d, err := diffFolder(dir, files)
	if err != nil {
		return err
	}
	stale := &StaleError{Dir: dir, Missing: d.missing, Stale: slices.Concat(d.stale, d.conflicts), Orphaned: slices.Concat(d.orphans, d.editedOrphans)}
	if len(stale.Missing)+len(stale.Stale)+len(stale.Orphaned) == 0 {
		if d.index == nil {
			return nil
		}
		stale.Stale = []string{indexName}
	}
	return stale
}
