package csvfile

import (
	"slices"

	"github.com/tidemark/tidemark/internal/fileorder"
	"github.com/tidemark/tidemark/internal/records"
	"github.com/tidemark/tidemark/schema"
)

// MemberPath returns the path of a zip's member, ZIP/MEMBER. With no member, it is the file's own.
func MemberPath(path, member string) string {
	if member == "" {
		return path
	}
	return path + "/" + member
}

// sortMembers puts a zip's members in file order. The globs choose zips, not members, and so have no say.
func (s Source) sortMembers(members []records.Member) error {
	if len(members) < 2 {
		return nil
	}
	order, err := fileorder.New(&schema.Source{FileDate: s.Schema.FileDate, CSV: s.Schema.CSV})
	if err == nil {
		slices.SortFunc(members, func(a, b records.Member) int { return order.Compare(a.Name, b.Name) })
	}
	return err
}

// add takes in the summary of the next member.
func (s *Summary) add(member string, part Summary) {
	s.Accepted += part.Accepted
	s.Rejected += part.Rejected
	s.Skipped += part.Skipped
	if s.Header == nil {
		s.Header = part.Header
	}
	for _, notice := range part.Notices {
		notice.Member = member
		s.Notices = append(s.Notices, notice)
	}
}

// nestedNotices warns of the archives in a zip, since they may hold rows.
func nestedNotices(members []string) (notices []Notice) {
	for _, member := range members {
		notices = append(notices, Notice{Kind: "nested_archive", Member: member,
			Message: "an archive inside a zip is not read; if it holds rows, deliver it on its own"})
	}
	return notices
}
