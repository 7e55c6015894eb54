package command

import (
	"context"
	"encoding/binary"
	"io/fs"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// watcher steps a process group through its changes to a folder. The moment between two
// writes is too short to hit from outside, so the kernel is asked to stop the group at
// each change: inotify can signal a group, and the signal can be SIGSTOP.
type watcher struct {
	dir string
	fd  int
}

func newWatcher(dir string) (*watcher, error) {
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return nil, err
	}
	w := &watcher{dir, fd}
	w.addFolders()
	return w, nil
}

func (w *watcher) close() { _ = unix.Close(w.fd) }

func (w *watcher) addFolders() {
	_ = filepath.WalkDir(w.dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			// The command may have removed it again.
			_, _ = unix.InotifyAddWatch(w.fd, path, unix.IN_CREATE|unix.IN_MODIFY|unix.IN_MOVED_TO|unix.IN_DELETE)
		}
		return nil
	})
}

// follow calls proceed at each change, until that returns false or ctx ends.
func (w *watcher) follow(ctx context.Context, group int, proceed func() bool) {
	// A kernel that refuses these still reports each change, only a moment late.
	_, _ = unix.FcntlInt(uintptr(w.fd), unix.F_SETFL, unix.O_ASYNC|unix.O_NONBLOCK)
	_, _ = unix.FcntlInt(uintptr(w.fd), unix.F_SETOWN, -group)
	_, _ = unix.FcntlInt(uintptr(w.fd), unix.F_SETSIG, int(unix.SIGSTOP))
	events := make([]byte, 1<<16)
	for ctx.Err() == nil {
		const milliseconds = 5
		_, _ = unix.Poll([]unix.PollFd{{Fd: int32(w.fd), Events: unix.POLLIN}}, milliseconds)
		n, _ := unix.Read(w.fd, events)
		for rest := events[:max(n, 0)]; len(rest) > 0; {
			mask, nameLength := binary.NativeEndian.Uint32(rest[4:]), binary.NativeEndian.Uint32(rest[12:])
			rest = rest[unix.SizeofInotifyEvent+nameLength:]
			if mask&unix.IN_ISDIR != 0 {
				w.addFolders()
			}
			if !proceed() {
				return
			}
		}
		// This is sent after a quiet wait too, since a stop can arrive after its event was read.
		if ctx.Err() == nil {
			_ = unix.Kill(-group, unix.SIGCONT)
		}
	}
}
