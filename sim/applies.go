package sim

import (
	"slices"

	"github.com/tidemark/tidemark/schema"
)

// WhyNot says why a source cannot have a kind of fault, or returns "" if it
// can. A kind that the source's strategy would always lose counts as possible,
// since it is injected when named. [Month.Omitted] has the answer for one month.
func WhyNot(source *schema.Source, kind Kind) string {
	if kind.Group() == "" {
		return "there is no such kind of fault"
	}
	options, _ := Options{}.withDefaults()
	f, err := newFeed(source, options, selection{}, relatives{})
	if err != nil {
		return err.Error()
	}
	return f.whyNot(kind)
}

func (f *feed) whyNot(kind Kind) string {
	is := func(kinds ...Kind) bool { return slices.Contains(kinds, kind) }
	switch {
	case is(LateRow, LateAfterDelete) && f.wholeTable:
		return "each file is the whole table, so no row is left behind"
	case is(StaleRow, LateAfterDelete, SequenceTie) && f.keyedByPlace(), is(NameOrder) && f.keyHas(schema.OriginFile) && !f.source.Snapshot:
		return "a row's file or line is in its key, so it has no other versions"
	case is(NameOrder) && f.datedSnapshots():
		return "files of one date are one snapshot, whatever their names"
	case is(DuplicateRow) && f.holdsConflicts() && f.numbersRows():
		return "the two would differ in a column with from, so duplicate_keys: hold would hold the file"
	case is(ColumnDropped) && f.source.HoldMissingColumns:
		return "with missing_columns: hold, the file would stay held"
	case is(StaleRow, LateAfterDelete) && !slices.ContainsFunc(f.sequence, func(i int) bool { return f.columns[i].InFile() }):
		return "it needs a sequence_by column in the files, to tell which row is older"
	case is(LateAfterDelete) && !f.deletes:
		return "it needs a delete_when column of its own in the files"
	case is(Correction) && f.source.Appends() && !f.correctable():
		return "rewrites append, and there is no ordinary column to correct"
	case kind.Group() == "drift" && f.source.CSV.NoHeader:
		return "with header: false, columns match by position"
	case is(ColumnAdded) && f.source.HoldNewColumns:
		return "with new_columns: hold, the file would stay held"
	case is(ColumnRenamed) && len(f.renamings()) == 0:
		return "no column has an alias or another spelling"
	case is(ColumnReordered) && len(f.inFile) < 2:
		return "the files have one column"
	case is(ColumnReordered) && len(f.byName()) < 2:
		return "fewer than two columns are free of a position"
	case is(ColumnDropped) && len(f.droppable()) == 0:
		return "no ordinary column is optional or has a default"
	case is(BadRow) && f.source.RejectLimit() == 0:
		return "max_rejected is 0, so the file would stay held"
	case is(BadRow) && len(f.brokenCells()) == 0:
		return "no column has a rule to break"
	case is(PartialFile) && f.wholeTable && !f.uniqueKeys:
		return "keys repeat within the table, so a part of it might be held"
	case is(EarlyChild) && len(f.source.References) == 0:
		return "it needs references"
	case is(EarlyChild) && f.parents != nil && len(f.links) == 0:
		return "no source that it references is simulated"
	case is(EarlyChild) && !f.uniqueKeys && !slices.ContainsFunc(f.source.References, f.inKey):
		return "keys come round again, so no row is sure to be new"
	case is(FutureRow) && f.dated < 0:
		return "no date or timestamp column in the files allows 2099"
	case is(SequenceTie) && len(f.edgeScripts(kind)) == 0:
		return "two versions of a row cannot differ, or duplicate_keys: hold would hold their file"
	case is(SimilarKeys) && len(f.edgeScripts(kind)) == 0:
		return "the key's types and rules allow no lookalikes, or its columns have other roles too"
	case is(AwkwardText) && len(f.edgeScripts(kind)) == 0:
		return "no ordinary string column has rules that allow such text"
	case is(ExtremeValue) && len(f.edgeScripts(kind)) == 0:
		return "every column orders, marks or deletes rows, or has too few values"
	case is(NameOrder, EmptyFile) && !f.hasSiblings():
		return "files and from_file leave no room for a suffix such as -10 in a name"
	case is(EmptyFile) && f.wholeTable:
		return "each file is the whole table, so an empty one would be held"
	case f.witness < 0 && (is(SilentRewrite) || is(NameOrder) && !f.wholeTable):
		return "there is no ordinary column in which two versions of a row can differ"
	}
	return ""
}

func (f *feed) correctable() bool {
	return slices.ContainsFunc(f.columns, func(c column) bool { return c.varies })
}

// omissions lists the faults that were asked for and are not in the files.
func (f *feed) omissions(files []*file) []Omission {
	var omitted []Omission
	for _, kind := range Kinds() {
		if !f.faults.wanted[kind] || slices.ContainsFunc(files, func(file *file) bool { return file.note(kind) != nil }) {
			continue
		}
		reason := f.whyNot(kind)
		switch {
		case reason != "":
		case !f.faults.named[kind] && (kind == LateRow && f.source.Strategy == schema.StrategyWatermark ||
			kind == OldMtime && f.source.Strategy == schema.StrategyFileTime && f.source.Watermark.Lookback == 0):
			reason = "none fits in the lookback, so strategy " + f.source.Strategy.String() + " would lose it; name the kind to inject it"
		case kind == SilentRewrite && f.source.Strategy == schema.StrategyWatermark && f.watermarkInKey():
			reason = "the rows to be rewritten are below the lookback by the next day"
		default:
			reason = "the month has too few days, or its files too few rows"
		}
		omitted = append(omitted, Omission{f.source.Name, kind, reason})
	}
	return omitted
}
