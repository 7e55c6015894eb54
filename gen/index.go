package gen

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

const (
	indexName    = ".tidemark-gen.json"
	indexVersion = 1
)

// index lists the files that were generated in a folder. A header comment is
// not enough to recognize them, because JSON files cannot have one.
type index struct {
	Version int `json:"version"`
	// Files maps each path to a digest of what was written there.
	Files map[string]string `json:"files"`
}

func readIndex(dir string) (index, error) {
	var ix index
	path := filepath.Join(dir, indexName)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return ix, nil
	} else if err != nil {
		return ix, err
	}
	err = json.Unmarshal(text, &ix)
	if ix.Version > indexVersion {
		return ix, refuse("%s has format %d, and this Tidemark knows format %d; upgrade Tidemark", path, ix.Version, indexVersion)
	}
	damaged := err != nil || ix.Version < 1
	for name := range ix.Files {
		damaged = damaged || !filepath.IsLocal(name)
	}
	if damaged {
		return ix, refuse("%s is damaged; restore it from version control, or delete it and generate again", path)
	}
	return ix, nil
}

func indexOf(files map[string][]byte) ([]byte, error) {
	ix := index{Version: indexVersion, Files: make(map[string]string, len(files))}
	for path, content := range files {
		ix.Files[path] = digest(content)
	}
	text, err := json.MarshalIndent(ix, "", "  ")
	return append(text, '\n'), err
}

// digest ignores line ends, which Git may change on Windows.
func digest(content []byte) string {
	sum := sha256.Sum256(bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n")))
	return hex.EncodeToString(sum[:8])
}
