package modeltest

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// This file says what a file means, and which rows make up the table.

// file is a delivery in the folder.
type file struct {
	// content is its rows, with spaces between them.
	content string
	// delivery tells two deliveries of the same content apart.
	delivery int
}

// version is a file's content as it was last read.
type version struct {
	file
	readAs string
	rows   []row
	// applied is false for a snapshot that a later one supersedes.
	applied bool
	// passedOver marks a superseded snapshot that could not be used.
	passedOver bool
}

// row is a valid row. Its w is empty if the manifest lacked the column when it was read.
type row struct {
	id, part, v, n, op, w string
	// text stands for all that is stored of the row, with the values of unknown columns.
	text    string
	deletes bool
}

// reading stands for the settings after whose edit the files at hand are read again.
func (m Manifest) reading() string {
	return strings.Join([]string{m.ID, m.N, m.W, m.Duplicates, m.Snapshot}, ",")
}

// read returns a file's valid rows, or false if it is malformed or has too many rejects.
func (m Manifest) read(f file) (rows []row, ok bool) {
	lines := strings.Fields(f.content)
	for _, line := range lines {
		c := strings.Split(line, ",")
		if len(c) != len(allColumns) {
			return nil, false
		}
		r := row{id: c[0], part: c[1], v: c[2], n: c[3], op: c[4], text: line, deletes: c[4] == m.DeleteWhen}
		if m.W != "" {
			r.w = c[5]
		}
		if r.deletes {
			// A delete keeps only its key, its sequence and the values of unknown columns.
			r.text = strings.TrimPrefix(c[5], r.w)
		}
		if m.W != "int" || r.w != "x" {
			rows = append(rows, r)
		}
	}
	rejected := len(lines) - len(rows)
	return rows, 2*rejected <= len(lines) && (rejected == 0 || !m.snapshots())
}

func (m Manifest) keyOf(id, part string) string {
	if m.Key == "id" {
		return id
	}
	return id + "," + part
}

// keys returns the keys that a guard counts. In a snapshot, a delete brings none.
func (m Manifest) keys(rows []row) map[string]bool {
	keys := map[string]bool{}
	for _, r := range rows {
		if !r.deletes || !m.snapshots() {
			keys[m.keyOf(r.id, r.part)] = true
		}
	}
	return keys
}

// compareKeys counts the keys of two versions, and those that only the old one has.
func (m Manifest) compareKeys(old, next []row) (had, has, dropped int) {
	oldKeys, newKeys := m.keys(old), m.keys(next)
	for key := range oldKeys {
		if !newKeys[key] {
			dropped++
		}
	}
	return len(oldKeys), len(newKeys), dropped
}

// ties counts the rows that lose to a later line with the same key and sequence, and says whether any differs from it.
func (m Manifest) ties(rows []row) (merged int64, differ bool) {
	for i, r := range rows {
		later := slices.IndexFunc(rows[i+1:], func(l row) bool {
			return m.keyOf(l.id, l.part) == m.keyOf(r.id, r.part) && (m.SequenceBy == "" || l.n == r.n)
		})
		if later >= 0 {
			merged++
			differ = differ || rows[i+1+later].text != r.text
		}
	}
	return merged, differ
}

func (m Manifest) older(a, b row) bool {
	if m.SequenceBy == "" {
		return false
	}
	if m.N == "string" {
		return a.n < b.n
	}
	x, _ := strconv.Atoi(a.n)
	y, _ := strconv.Atoi(b.n)
	return x < y
}

// winners is the law: of a key's rows the greatest by sequence wins, then the later file, then the later line.
func (m Manifest) winners(files map[string][]version) map[string]row {
	best := map[string]row{}
	for _, name := range fileOrder {
		for _, v := range files[name] {
			for _, r := range v.rows {
				key := m.keyOf(r.id, r.part)
				if other, seen := best[key]; v.applied && (!seen || !m.older(r, other)) {
					best[key] = r
				}
			}
		}
	}
	maps.DeleteFunc(best, func(_ string, r row) bool { return r.deletes })
	return best
}

// lawful spells the table that the law demands, by key.
func (m Manifest) lawful(files map[string][]version) map[string]string {
	table := map[string]string{}
	for key, r := range m.winners(files) {
		table[key] = strings.Join([]string{r.id, r.part, r.v, r.n, r.op, r.w}[:len(m.columns())], ",")
	}
	return table
}

// spell does the same for a real table.
func (m Manifest) spell(t Table) map[string]string {
	table := map[string]string{}
	for _, r := range t.Rows {
		var cells []string
		for _, column := range m.columns() {
			cells = append(cells, r[column])
		}
		table[m.keyOf(r["id"], r["part"])] += strings.Join(cells, ",")
	}
	return table
}

func (m Manifest) matches(name string) bool { return m.Files == "*.csv" || m.Files[0] == name[0] }

func before(a, b string) bool { return slices.Index(fileOrder, a) < slices.Index(fileOrder, b) }
