package records

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/klauspost/compress/flate"
	"golang.org/x/text/encoding/charmap"
)

const (
	// zipEntry starts each entry, and zipEnd follows the directory.
	zipEntry, zipEnd = "PK\x03\x04", "PK\x05\x06"
	// maxZipEntries counts members of every kind, and folders.
	maxZipEntries = 10_000
	// maxZipDirectory bounds the list of entries, which the library reads whole before they can be counted.
	maxZipDirectory = 4 << 20
	// maxZipRatio is half of what deflate achieves on one byte repeated.
	maxZipRatio = 500
)

func isZip(head []byte) bool {
	return bytes.HasPrefix(head, []byte(zipEntry)) || bytes.HasPrefix(head, []byte(zipEnd))
}

func refuse(format string, args ...any) error { return &Error{Reason: fmt.Sprintf(format, args...)} }

// listZip fills in the members. All that the directory can show is judged here, before any row is read.
func (c *Container) listZip() error {
	head, err := io.ReadAll(io.NewSectionReader(c.zip, 0, sniffBytes))
	if err != nil {
		return err
	}
	entries, err := c.zip.directory(head)
	if err != nil {
		return err
	}
	chosen := withEnding(entries, ".csv", ".tsv")
	if len(chosen) == 0 {
		chosen = withEnding(entries, ".txt")
	}
	for _, entry := range withEnding(entries, ".zip", ".gz", ".tgz", ".zst", ".tar", ".bz2", ".xz", ".7z", ".rar") {
		c.Nested = append(c.Nested, entry.Name)
	}
	switch {
	case len(entries) == 0:
		return refuse("the file is an empty zip archive; have it sent again")
	case len(chosen) == 0 && len(c.Nested) > 0:
		return refuse("the zip has no .csv, .tsv or .txt member, and an archive inside it (%.80q) is not read; unpack it, or compress the CSV only once", c.Nested[0])
	case len(chosen) == 0:
		return refuse("%s", cmp.Or(foreignFormat(head), "the zip has no .csv, .tsv or .txt member that is not hidden; rename the members, or if it is a workbook, save it as CSV"))
	}
	if err := checkMembers(chosen, c.zip.size); err != nil {
		return err
	}
	if err := c.zip.checkExtents(entries, head); err != nil {
		return err
	}
	for _, entry := range chosen {
		c.Members = append(c.Members, Member{Name: entry.Name, open: func() (io.Reader, error) { return c.zip.open(entry) }})
	}
	return nil
}

// directory returns all entries, with tidy names.
func (z *zipBytes) directory(head []byte) ([]*zip.File, error) {
	z.allowance = maxZipDirectory
	archive, err := zip.NewReader(z, z.size)
	z.allowance = math.MaxInt64
	switch {
	case errors.Is(err, errAllowance):
		return nil, refuse("the zip's list of members is longer than the limit of %d MiB; deliver them in several zips", maxZipDirectory>>20)
	case err != nil && !errors.Is(err, zip.ErrInsecurePath): // No name is ever used as a place on disk.
		return nil, refuse("%s", cmp.Or(foreignFormat(head), "the zip archive is cut off or damaged; wait for the upload to finish, or have the file sent again"))
	case len(archive.File) > maxZipEntries:
		return nil, refuse("the zip has %d members, which is more than the limit of %d; deliver them in several zips", len(archive.File), maxZipEntries)
	}
	archive.RegisterDecompressor(zip.Deflate, flate.NewReader)
	for _, entry := range archive.File {
		entry.Name = tidyName(entry.Name)
	}
	return archive.File, nil
}

// tidyName gives one spelling to the names that different tools write. A folder's ends in a slash.
func tidyName(name string) string {
	if !utf8.ValidString(name) {
		// The format's older encoding defines every byte, so this cannot fail.
		name, _ = charmap.CodePage437.NewDecoder().String(name)
	}
	parts := strings.Split(strings.Map(func(r rune) rune {
		switch {
		case r == '\\':
			return '/'
		case unicode.IsControl(r):
			return utf8.RuneError
		}
		return r
	}, name), "/")
	base := parts[len(parts)-1]
	folders := slices.DeleteFunc(parts[:len(parts)-1], func(part string) bool { return part == "" || part == "." })
	return strings.Join(append(folders, base), "/")
}

// withEnding returns the entries that have one of the endings, in any letter case, and are not hidden.
func withEnding(entries []*zip.File, endings ...string) []*zip.File {
	return slices.DeleteFunc(slices.Clone(entries), func(entry *zip.File) bool {
		return !slices.Contains(endings, strings.ToLower(path.Ext(entry.Name))) || slices.ContainsFunc(strings.Split(entry.Name, "/"), isHidden)
	})
}

func isHidden(part string) bool {
	return part == "__MACOSX" || strings.HasPrefix(part, ".") && part != ".."
}

func checkMembers(members []*zip.File, zipSize int64) error {
	const encrypted = 1 // a bit of the flags
	var packed, unpacked uint64
	names := map[string]bool{}
	for _, m := range members {
		switch {
		case m.Flags&encrypted != 0:
			return refuse("the zip's member %.80q is encrypted; unpack it with its password, or have it sent without one", m.Name)
		case m.Method != zip.Store && m.Method != zip.Deflate:
			return refuse("the zip's member %.80q is compressed by method %d, and only deflate is read; unpack it, or zip it again with deflate", m.Name, m.Method)
		case names[m.Name]:
			return refuse("the zip has two members named %.80q, and either may be meant; zip the files again", m.Name)
		}
		names[m.Name] = true
		// The library holds each member to its declared size. The caps keep false sizes from overflowing the sums.
		packed += min(m.CompressedSize64, uint64(zipSize))
		unpacked += min(m.UncompressedSize64, math.MaxUint64/maxZipEntries)
	}
	return checkExpansion("zip", min(packed, uint64(zipSize)), unpacked, maxZipRatio)
}

// checkExtents demands that no byte belongs to two entries, as in a zip bomb,
// and that the directory is that of the whole file. The library takes any that
// it finds: that of one of several joined zips, or of a zip that was stored
// inside another which is cut off.
func (z *zipBytes) checkExtents(entries []*zip.File, head []byte) error {
	type extent struct{ start, end int64 }
	extents := make([]extent, len(entries))
	for i, entry := range entries {
		start, err := entry.DataOffset()
		if err != nil {
			return broken("zip", err)
		}
		extents[i] = extent{start, start + int64(min(entry.CompressedSize64, uint64(z.size)))}
	}
	slices.SortFunc(extents, func(a, b extent) int { return cmp.Compare(a.start, b.start) })
	// An entry's header ends in the lengths of the two fields that come before its data.
	const header = 30
	listsFirst := len(head) >= header &&
		extents[0].start == header+int64(binary.LittleEndian.Uint16(head[header-4:]))+int64(binary.LittleEndian.Uint16(head[header-2:]))
	tail, err := io.ReadAll(io.NewSectionReader(z, extents[len(extents)-1].end, 2*maxZipDirectory))
	if err != nil {
		return err
	}
	if _, afterEnd, _ := bytes.Cut(tail, []byte(zipEnd)); !listsFirst || bytes.Contains(afterEnd, []byte(zipEntry)) {
		return refuse("the zip does not list all its members, so it is cut off, or several zips are joined; wait for the upload to finish, or have the file sent again")
	}
	for i, next := range extents[1:] {
		if next.start-header < extents[i].end {
			return refuse("the zip's members overlap, as those of a zip bomb do; have the file sent again")
		}
	}
	return nil
}

func (z *zipBytes) open(entry *zip.File) (io.Reader, error) {
	content, err := entry.Open() // It holds nothing that needs closing.
	if err != nil {
		return nil, z.blame(broken("zip", err))
	}
	return refuseNested(zipMember{content, z})
}

// zipMember tells damage to a member from a failure to read the zip.
type zipMember struct {
	content io.Reader
	zip     *zipBytes
}

func (m zipMember) Read(p []byte) (int, error) {
	n, err := m.content.Read(p)
	if err != nil && (m.zip.err != nil || !errors.Is(err, io.EOF)) {
		err = m.zip.blame(broken("zip", err))
	}
	return n, err
}
