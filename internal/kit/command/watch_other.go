//go:build !linux

package command

import (
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"time"
)

// watcher looks at a folder again and again. Changes in quick succession count as one.
type watcher struct{ dir, seen string }

func newWatcher(dir string) (*watcher, error) { return &watcher{dir, listing(dir)}, nil }

func (*watcher) close() {}

// follow calls proceed at each change, until that returns false or ctx ends.
func (w *watcher) follow(ctx context.Context, _ int, proceed func() bool) {
	for ; ctx.Err() == nil; time.Sleep(100 * time.Microsecond) {
		if now := listing(w.dir); now != w.seen {
			if w.seen = now; !proceed() {
				return
			}
		}
	}
}

func listing(dir string) string {
	var list strings.Builder
	_ = filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			fmt.Fprintln(&list, path, info.Size(), info.ModTime().UnixNano())
		}
		return nil
	})
	return list.String()
}
