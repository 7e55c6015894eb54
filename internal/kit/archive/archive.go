// Package archive opens a simulated file, so that its text can be changed and packed again.
package archive

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io"

	"github.com/klauspost/compress/zstd"
)

// Unpack returns the text of a gzip, a zstd or a zip with one member, and the
// way to pack another text like it. Anything else is taken for text.
func Unpack(content []byte) (text []byte, pack func(text []byte) []byte) {
	for _, open := range []opener{openGzip, openZstd, openZip} {
		reader, newWriter := open(content)
		if reader == nil {
			continue
		}
		text, err := io.ReadAll(reader)
		if reader.Close(); err == nil {
			return text, func(text []byte) []byte { return packed(text, newWriter) }
		}
	}
	return content, func(text []byte) []byte { return text }
}

// An opener returns nil for content of another format.
type opener func(content []byte) (io.ReadCloser, func(io.Writer) io.WriteCloser)

func packed(text []byte, newWriter func(io.Writer) io.WriteCloser) []byte {
	var out bytes.Buffer
	writer := newWriter(&out)
	_, _ = writer.Write(text) // A buffer takes everything.
	_ = writer.Close()
	return out.Bytes()
}

func openGzip(content []byte) (io.ReadCloser, func(io.Writer) io.WriteCloser) {
	reader, err := gzip.NewReader(bytes.NewReader(content))
	if err != nil {
		return nil, nil
	}
	return reader, func(out io.Writer) io.WriteCloser { return gzip.NewWriter(out) }
}

func openZstd(content []byte) (io.ReadCloser, func(io.Writer) io.WriteCloser) {
	if new(zstd.Header).Decode(content) != nil {
		return nil, nil
	}
	reader, err := zstd.NewReader(bytes.NewReader(content), zstd.WithDecoderConcurrency(1))
	if err != nil {
		return nil, nil
	}
	return reader.IOReadCloser(), func(out io.Writer) io.WriteCloser {
		writer, _ := zstd.NewWriter(out, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithZeroFrames(true)) // The options are valid.
		return writer
	}
}

func openZip(content []byte) (io.ReadCloser, func(io.Writer) io.WriteCloser) {
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil || len(archive.File) != 1 {
		return nil, nil
	}
	reader, err := archive.File[0].Open()
	if err != nil {
		return nil, nil
	}
	return reader, func(out io.Writer) io.WriteCloser {
		writer := zip.NewWriter(out)
		member, _ := writer.Create(archive.File[0].Name) // The name came from a zip.
		return struct {
			io.Writer
			io.Closer
		}{member, writer}
	}
}
