package ledger

import (
	"fmt"
	"sort"

	"github.com/tidemark/tidemark/csvfile"
)

// Member is a member of a zip that has rows or rejects.
//
// The history, the rejects and samples know a row by its running line, which
// counts on from member to member. So a later member wins a tie as a later
// line does, and no query has to know of zips.
type Member struct {
	Name string `json:"name"`
	// Offset is what the running line adds to the member's own.
	Offset int64 `json:"offset"`
}

// Place is a line as people count it. Member is empty unless the file is a zip.
type Place struct {
	Member string
	Line   int64
}

func (p Place) String() string { return fmt.Sprintf("%s:%d", p.Member, p.Line) }

// Place returns where a running line is.
func (v Version) Place(running int64) Place {
	after := sort.Search(len(v.Members), func(i int) bool { return v.Members[i].Offset >= running })
	if after == 0 {
		return Place{Line: running}
	}
	member := v.Members[after-1]
	return Place{member.Name, running - member.Offset}
}

// Locate returns the path and the line that users know a running line by.
func (v Version) Locate(running int64) (path string, line int64) {
	place := v.Place(running)
	return csvfile.MemberPath(v.Path, place.Member), place.Line
}

// RunningLines gives out the running lines of a file that is being read.
type RunningLines struct {
	Members      []Member
	offset, last int64
}

// Offset takes in a file's next chunk, and returns what to add to its lines.
func (r *RunningLines) Offset(chunk *csvfile.Chunk) int64 {
	if n := len(r.Members); chunk.Member != "" && (n == 0 || r.Members[n-1].Name != chunk.Member) {
		r.offset = r.last
		r.Members = append(r.Members, Member{chunk.Member, r.offset})
	}
	if n := len(chunk.Lines); n > 0 {
		r.last = r.offset + chunk.Lines[n-1]
	}
	if n := len(chunk.Rejects); n > 0 {
		r.last = max(r.last, r.offset+chunk.Rejects[n-1].Line)
	}
	return r.offset
}
