package alert

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
)

type state struct {
	Version int                  `json:"version"`
	Sources map[string]*reported `json:"sources"`
	// These two stand apart from Sources, where any entry means that a recovery is due.
	Notices map[string][]string `json:"notices,omitempty"`
	Unsent  map[string]Alert    `json:"unsent,omitempty"`
}

// Restore reads what an earlier process saved. A missing file is an empty one.
func (n *Notifier) Restore(path string) error {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	var saved state
	if json.Unmarshal(data, &saved) != nil || saved.Version == 0 {
		return fmt.Errorf("%s is not a file of sent alerts; name another", path)
	}
	if saved.Version > formatVersion {
		return fmt.Errorf("%s was written by a newer Tidemark; upgrade, or delete the file", path)
	}
	maps.Copy(n.sources, saved.Sources)
	maps.Copy(n.notices, saved.Notices)
	maps.Copy(n.unsent, saved.Unsent)
	return nil
}

// Save atomically records which problems have been reported.
func (n *Notifier) Save(path string) error {
	file, err := os.CreateTemp(filepath.Dir(path), ".alerts-*.tmp")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(json.NewEncoder(file).Encode(state{formatVersion, n.sources, n.notices, n.unsent}), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
