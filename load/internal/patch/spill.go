package patch

import (
	"errors"
	"io"
	"slices"
)

// SpillFile holds the fingerprints that do not fit in memory. They tell nothing of the rows without the key, which it does not get.
type SpillFile interface {
	io.ReaderAt
	io.WriterAt
}

const (
	printBytes = int64(len(fingerprint{}))
	// spillBuffer is how many fingerprints are written or read at a time.
	spillBuffer = 1 << 12
)

// spill is an array of fingerprints in a file. A file that fails only costs time, so its errors are [ErrUnfit].
type spill struct {
	open func() (SpillFile, error)
	file SpillFile
	// pending holds the fingerprints from place start on that have yet to be written.
	pending []byte
	start   int64
}

func (s *spill) write(place int64, hash fingerprint) error {
	if place != s.start+int64(len(s.pending))/printBytes || int64(len(s.pending)) >= spillBuffer*printBytes {
		if err := s.flush(); err != nil {
			return err
		}
		s.start = place
	}
	s.pending = append(s.pending, hash[:]...)
	return nil
}

func (s *spill) flush() (err error) {
	if len(s.pending) == 0 {
		return nil
	}
	if s.file == nil {
		if s.file, err = s.open(); err != nil {
			return errors.Join(ErrUnfit, err)
		}
	}
	if _, err := s.file.WriteAt(s.pending, s.start*printBytes); err != nil {
		return errors.Join(ErrUnfit, err)
	}
	s.pending = s.pending[:0]
	return nil
}

// read gives zero for a place that was never written.
func (s *spill) read(place int64, into []fingerprint) error {
	buffer := make([]byte, spillBuffer*printBytes)
	for some := range slices.Chunk(into, spillBuffer) {
		size, err := s.file.ReadAt(buffer, place*printBytes)
		if err != nil && !errors.Is(err, io.EOF) {
			return errors.Join(ErrUnfit, err)
		}
		clear(buffer[size:])
		for i := range some {
			some[i] = fingerprint(buffer[int64(i)*printBytes:])
		}
		place += spillBuffer
	}
	return nil
}
