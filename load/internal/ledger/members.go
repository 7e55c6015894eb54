package ledger

import "github.com/tidemark/tidemark/csvfile"

// MemberStride is how many stored lines each member of a zip has to itself.
//
// The history and the rejects store a row's line plus one stride for each
// earlier member. So a later member wins a tie as a later line does, and a
// file that is not a zip stores its lines as they are.
const MemberStride = 1_000_000_000_000

// Enter notes which member the version's next rows are from, and returns what to add to their lines.
func (v *Version) Enter(member string) (offset int64) {
	if member == "" {
		return 0
	}
	if n := len(v.Members); n == 0 || v.Members[n-1] != member {
		v.Members = append(v.Members, member)
	}
	return int64(len(v.Members)-1) * MemberStride
}

// Place returns the member that a stored line is in, if any, and the line there.
func (v Version) Place(stored int64) (member string, line int64) {
	if i := stored / MemberStride; i < int64(len(v.Members)) {
		return v.Members[i], stored % MemberStride
	}
	return "", stored
}

// Locate returns the path and the line that users know a stored line by.
func (v Version) Locate(stored int64) (path string, line int64) {
	member, line := v.Place(stored)
	return csvfile.MemberPath(v.Path, member), line
}
