package modeltest

import (
	"maps"
	"slices"
)

// state is what the contract says that the database remembers. It lacks the
// source's name, since a rename with renamed_from must change nothing.
type state struct {
	// stored is the manifest of the last commit. Its W stays when the column leaves.
	stored Manifest
	// hasW says whether the column was in that manifest.
	hasW bool
	// files holds each file's versions, oldest first. The slices are replaced, never changed.
	files map[string][]version
	held  map[string]hold
	// keys holds each table's primary key.
	keys map[string]string
	// damaged holds the ids whose rows somebody has changed in the stored table.
	damaged map[string]bool
}

type hold struct {
	file
	cause  cause
	readAs string
}

type cause uint8

const (
	malformed cause = iota
	guarded
	violation
)

func newState() state {
	return state{files: map[string][]version{}, held: map[string]hold{}, keys: map[string]string{CheckedTable: "id"}, damaged: map[string]bool{}}
}

func (s state) clone() state {
	s.files, s.held, s.keys, s.damaged = maps.Clone(s.files), maps.Clone(s.held), maps.Clone(s.keys), maps.Clone(s.damaged)
	return s
}

func (s state) exists() bool { return s.stored.Table != "" }

func (s state) latest(name string) (version, bool) {
	if versions := s.files[name]; len(versions) > 0 {
		return versions[len(versions)-1], true
	}
	return version{}, false
}

// last returns the last file in file order whose latest version passes a test, or "".
func (s state) last(test func(version) bool) string {
	for _, name := range slices.Backward(fileOrder) {
		if v, read := s.latest(name); read && test(v) {
			return name
		}
	}
	return ""
}

func (s state) lastApplied() string { return s.last(func(v version) bool { return v.applied }) }

// run is one way in which a command may go. It changes its own copy of the state.
type run struct {
	state
	Command
	m      Manifest
	folder map[string]file
	// table is the manifest's table as the command finds it.
	table  Table
	killed bool
	// either is asked where the contract allows two things. Both answers are tried.
	either func() bool

	was state
	// snapshot is the one that counts so far.
	snapshot string
	// fresh holds the files that this run has read.
	fresh      map[string]bool
	rowsMerged int64
}

// impossible ends a way that the contract does not allow.
const impossible End = "impossible"

func (r *run) play() End {
	r.was, r.fresh = r.clone(), map[string]bool{}
	if r.refuses() {
		return Refused
	}
	if r.m.snapshots() && (r.Verb != "reload" || !r.ForgetMissing) {
		r.snapshot = r.lastApplied()
	}
	// The database may object to what the history already holds.
	if r.Verb != "verify" && r.violates(r.files) && r.either() {
		return Violated
	}
	// Only a full reload may remove a stranger's row that is in the way of a new key.
	if r.Verb != "reload" && r.stored.Table == r.m.Table && r.stored.ID != r.m.ID && hasStranger(r.table) && r.either() {
		return Violated
	}
	end := Done
	switch r.Verb {
	case "withdraw":
		end = r.withdraw()
	case "load", "verify":
		r.readFolder()
	case "reload":
		r.readFolder()
		end = r.forgetUnread()
	}
	if end != Done || r.Verb == "verify" {
		return end
	}
	if end = r.askDatabase(); end == Done {
		r.commit()
	}
	return end
}

// refuses reports whether the command is turned down before it reads a file.
func (r *run) refuses() bool {
	moves := r.exists() && r.stored.Table != r.m.Table
	switch {
	case r.Verb == "repair" && (!r.exists() || moves):
		return true
	case moves && r.stored.Files != r.m.Files && !r.SameSource && r.anotherFeed():
		return true
	case r.Verb != "reload" && r.lastApplied() != "" && (r.reshaped() || r.reinterpreted()):
		return true
	}
	return r.misfits() && r.either()
}

// anotherFeed reports whether rows were loaded, and none of the files that had them is at hand.
func (r *run) anotherFeed() (other bool) {
	for _, versions := range r.files {
		for _, v := range versions {
			for _, f := range r.folder {
				if len(v.rows) > 0 && f.content == v.content {
					return false
				}
			}
			other = other || len(v.rows) > 0
		}
	}
	return other
}

func (r *run) rekeyed() bool { return r.exists() && (r.stored.Key != r.m.Key || r.stored.ID != r.m.ID) }

func (r *run) reshaped() bool {
	was, now := r.stored, r.m
	return r.exists() && (r.rekeyed() || was.SequenceBy != now.SequenceBy || was.N != now.N || (was.W != "" && now.W != "" && was.W != now.W))
}

func (r *run) reinterpreted() bool {
	was, now := r.stored, r.m
	return was.DeleteWhen != now.DeleteWhen || was.Snapshot != now.Snapshot || (was.appends() && !now.appends())
}

// misfits reports whether the table has another key or type than the manifest, and need not follow it.
// Only the table that Tidemark created and is filling has to follow an edit.
func (r *run) misfits() bool {
	follows := r.m.Table == r.stored.Table && r.m.Table != CheckedTable
	for _, column := range r.m.columns() {
		have, want := r.table.Types[column], r.m.typeOf(column)
		if have != "" && have != want && (!follows || have != r.stored.typeOf(column) || (column == "w" && !r.hasW)) {
			return true
		}
	}
	return r.table.Types != nil && !follows && r.keys[r.m.Table] != r.m.Key
}

// readFolder takes the files that are due, snapshots from last to first.
func (r *run) readFolder() {
	maps.DeleteFunc(r.held, func(name string, _ hold) bool { return r.folder[name] == file{} })
	var due, suspects []string
	for _, name := range fileOrder {
		if _, listed := r.folder[name]; listed && r.due(name) {
			due = append(due, name)
		} else {
			delete(r.held, name)
		}
	}
	if r.m.snapshots() {
		slices.Reverse(due)
		// One that the database refused last time may wait for the others.
		suspects = slices.DeleteFunc(slices.Clone(due), func(name string) bool { return r.held[name].cause != violation || r.Verb != "load" || r.either() })
	}
	others := slices.DeleteFunc(slices.Clone(due), func(name string) bool { return slices.Contains(suspects, name) })
	for _, name := range slices.Concat(others, suspects) {
		// A load commits whole files, so a kill can fall between any two.
		if !r.killed || r.Verb != "load" || !r.either() {
			r.takeAndReconsider(name, due)
		}
	}
	for name, h := range r.held {
		if r.snapshot != "" && before(name, r.snapshot) {
			r.passOver(name, h.file)
		}
	}
}

// takeAndReconsider judges the held snapshots again whenever an earlier one is applied.
func (r *run) takeAndReconsider(name string, due []string) {
	old, _ := r.latest(name)
	merged := r.rowsMerged
	r.take(name, due)
	if _, held := r.held[name]; held || r.snapshot != name || (old.applied && old.content == r.folder[name].content) {
		return
	}
	for _, later := range due {
		if r.held[later].cause != guarded || !before(name, later) {
			continue
		}
		own := r.rowsMerged - merged
		if r.takeAndReconsider(later, due); r.snapshot != name {
			r.rowsMerged -= own
			return
		}
	}
}

func (r *run) due(name string) bool {
	v, read := r.latest(name)
	switch f := r.folder[name]; {
	case !read || r.Verb != "load" || v.content != f.content || (v.passedOver && v.delivery != f.delivery):
		return true
	case v.applied:
		return v.readAs != r.m.reading()
	}
	return r.snapshot == "" || before(r.snapshot, name)
}

// take applies a file whole, or holds it whole.
func (r *run) take(name string, due []string) {
	f := r.folder[name]
	earlier, wasHeld := r.held[name]
	stillHeld := wasHeld && earlier.content == f.content
	rows, ok := r.m.read(f)
	next := version{file: f, readAs: r.m.reading(), rows: rows}
	merged, conflict := r.m.ties(rows)
	holdFor := func(c cause) { r.held[name] = hold{f, c, next.readAs} }

	switch {
	case r.snapshot != "" && before(name, r.snapshot):
		if delete(r.held, name); ok && (!stillHeld || r.either()) {
			r.files[name], r.fresh[name] = []version{next}, true
		} else {
			r.passOver(name, f)
		}
	case stillHeld && earlier.cause != malformed && r.cannotRetest(name, earlier):
		holdFor(earlier.cause)
	case !ok || (conflict && r.m.Duplicates == "hold"):
		holdFor(malformed)
	case r.guards(name, next, due):
		holdFor(guarded)
	case r.m.Table == CheckedTable && r.Verb != "verify" && r.anyBadValue() && r.either():
		holdFor(violation)
	default:
		delete(r.held, name)
		r.apply(r.files, name, next)
		r.fresh[name], r.rowsMerged = true, r.rowsMerged+merged
		if r.m.snapshots() {
			r.snapshot = name
		}
	}
}

// cannotRetest reports whether an earlier verdict stands: verify cannot ask the
// database, and under a new key the guard has nothing to compare with.
func (r *run) cannotRetest(name string, earlier hold) bool {
	if r.Verb == "verify" {
		return earlier.cause == violation && earlier.readAs == r.m.reading()
	}
	if earlier.cause != guarded || r.fresh[r.snapshot] {
		return false
	}
	return r.losesVersions() && !r.ForgetMissing && r.m.guarded() && (r.m.snapshots() || len(r.files[name]) > 0)
}

func (r *run) losesVersions() bool { return r.rekeyed() || (r.reshaped() && r.was.lastApplied() == "") }

func (r *run) passOver(name string, f file) {
	delete(r.held, name)
	r.files[name], r.fresh[name] = []version{{file: f, passedOver: true}}, true
}

func (r *run) apply(files map[string][]version, name string, next version) {
	if r.m.snapshots() {
		for other, versions := range files {
			versions = slices.Clone(versions)
			for i := range versions {
				versions[i].applied = false
			}
			files[other] = versions
		}
	}
	kept := files[name]
	if n := len(kept); n > 0 && (!r.m.appends() || kept[n-1].content == next.content) {
		kept = kept[:n-1]
	}
	next.applied = true
	files[name] = append(slices.Clone(kept), next)
}

// guards reports whether a valid file is probably a mistake.
func (r *run) guards(name string, next version, due []string) bool {
	if !r.m.guarded() || r.Verb == "withdraw" {
		return false
	}
	baseline := name
	switch last := r.was.lastApplied(); {
	case r.fresh[r.snapshot]:
		baseline = r.snapshot
	case r.ForgetMissing:
		// Only a snapshot that is still at hand guards the later ones.
		if _, listed := r.folder[last]; !r.m.snapshots() || !listed || !before(last, name) {
			return false
		}
		baseline = last
	case r.m.snapshots() && r.snapshot == "":
		return r.guardsFirst(name, next, due)
	case r.m.snapshots():
		baseline = r.snapshot
	}
	old, _ := r.latest(baseline)
	had, _, dropped := r.m.compareKeys(old.rows, next.rows)
	return old.applied && old.content != next.content && (r.fresh[baseline] || !r.losesVersions()) && 2*dropped > had
}

// guardsFirst compares a snapshot with the nearest one before it that can be read and has keys.
func (r *run) guardsFirst(name string, next version, due []string) bool {
	for _, earlier := range due {
		if rows, ok := r.m.read(r.folder[earlier]); ok && before(earlier, name) {
			if had, has, dropped := r.m.compareKeys(rows, next.rows); had > 0 {
				return dropped == had || 2*has < had
			}
		}
	}
	return false
}

// forgetUnread ends a full reload, which keeps only what it has read.
func (r *run) forgetUnread() End {
	for name, versions := range r.files {
		if delete(r.files, name); r.fresh[name] {
			r.files[name], versions = versions[len(versions)-1:], versions[:len(versions)-1]
		}
		for _, v := range versions {
			if v.applied && (len(v.rows) > 0 || r.m.snapshots()) && !r.ForgetMissing {
				return Refused
			}
		}
	}
	return Done
}

func (r *run) withdraw() End {
	v, read := r.latest(r.File)
	if _, listed := r.folder[r.File]; listed || !read {
		return Refused
	}
	delete(r.files, r.File)
	delete(r.held, r.File)
	previous := r.last(func(v version) bool { return !v.passedOver })
	if !r.m.snapshots() || !v.applied || previous == "" {
		return Done
	}
	r.snapshot = ""
	if _, listed := r.folder[previous]; listed {
		r.take(previous, nil)
	}
	if r.snapshot == "" && !r.ForgetMissing {
		return Refused
	}
	return Done
}

func (r *run) violates(files map[string][]version) bool {
	return r.m.Table == CheckedTable && slices.ContainsFunc(slices.Collect(maps.Values(r.m.winners(files))), isBad)
}

func isBad(r row) bool { return r.v == BadValue }

// anyBadValue spares the model from trying holds that nothing could justify.
func (r *run) anyBadValue() bool {
	for _, name := range fileOrder {
		rows, _ := r.m.read(r.folder[name])
		if slices.ContainsFunc(rows, isBad) || slices.ContainsFunc(r.was.files[name], func(v version) bool { return slices.ContainsFunc(v.rows, isBad) }) {
			return true
		}
	}
	return false
}

// askDatabase checks the constraint. Which files are held for it can depend on
// how they were grouped, but each must be one that the resulting table cannot take.
func (r *run) askDatabase() End {
	if r.violates(r.files) {
		if r.Verb == "load" {
			return impossible
		}
		return Violated
	}
	for name, h := range r.held {
		// A reload tries its files beside rows that it forgets afterwards.
		if h.cause != violation || r.Verb != "load" || r.killed || r.cannotRetest(name, h) {
			continue
		}
		with := maps.Clone(r.files)
		rows, _ := r.m.read(h.file)
		if r.apply(with, name, version{file: h.file, rows: rows}); !r.violates(with) {
			return impossible
		}
	}
	return Done
}

func (r *run) commit() {
	if r.restoresTable() {
		clear(r.damaged)
	}
	next := r.m
	next.Name, next.RenamedFrom = "", ""
	if next.W == "" && !r.reshaped() {
		next.W = r.stored.W
	}
	if !r.loads() {
		next.Files = r.stored.Files
	}
	r.stored, r.hasW, r.keys[next.Table] = next, r.m.W != "", next.Key
}

// restoresTable reports whether the run must undo all damage to the rows that files delivered.
func (r *run) restoresTable() bool {
	lacksColumn := r.table.Types["op"] == "" || (r.table.Types["w"] == "" && r.m.W != "" && r.hasW)
	return r.Verb == "repair" || r.Verb == "reload" || len(r.table.Rows) == 0 || lacksColumn || r.m.Table != r.stored.Table
}
