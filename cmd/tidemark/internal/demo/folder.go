package demo

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tidemark/tidemark"
	"github.com/tidemark/tidemark/internal/refusal"
)

// What the demo puts in its folder.
const (
	Landing   = "landing"
	Simulated = "month"
	Database  = "tidemark.duckdb"

	manifestFile = "tidemark.yaml"
	reloaded     = "reloaded.duckdb"
	marker       = ".tidemark-demo"
)

// prepareFolder accepts a new or empty folder, or clears one from an earlier demo. It
// removes only what a demo makes, so the user's own files stay.
func prepareFolder(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return refusal.Errorf("cannot use %s as a folder: %v", dir, err)
	}
	if _, err := os.Lstat(filepath.Join(dir, marker)); err != nil && len(entries) > 0 {
		return refusal.Errorf("%s has files that the demo did not make; name an empty or a new folder with --out", dir)
	}
	for _, name := range []string{Landing, Simulated, Database, Database + ".wal", reloaded, reloaded + ".wal"} {
		if err := os.RemoveAll(filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(filepath.Join(dir, Landing), 0o777); err != nil {
		return err
	}
	for _, file := range [][2]string{
		{marker, "\"tidemark demo\" made this folder, and replaces its own files here when it runs again.\n"},
		{".gitignore", "*\n"},
		{manifestFile, tidemark.ExampleManifest},
	} {
		if err := os.WriteFile(filepath.Join(dir, file[0]), []byte(file[1]), 0o666); err != nil {
			return err
		}
	}
	return nil
}
