package manifest

import (
	"slices"
	"strconv"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tidemark/tidemark/internal/words"
	"github.com/tidemark/tidemark/schema"
)

func (r *sourceReader) strategy() {
	source := r.source
	chosen := r.choice("strategy", "ledger", "watermark", "file_time")
	if chosen < 0 && r.has("strategy") {
		return
	}
	source.Strategy = schema.Strategy(max(chosen, 0))
	if s := r.open(r.nodes["watermark"], watermarkSection); s != nil {
		r.watermark(s)
	}
	if source.Strategy == schema.StrategyWatermark {
		if !r.has("watermark") && !r.excused["watermark"] {
			r.fail(r.at("strategy"), "strategy watermark needs a column to follow", `add "watermark: {column: updated_at, lookback: 7d}"`)
		}
		if source.Rewrites == schema.RewritesReplace {
			r.fail(r.at("rewrites"), "strategy watermark skips old rows, so it cannot replace a rewritten file", "remove rewrites, or use strategy ledger")
		}
		if source.Snapshot {
			r.fail(r.at("snapshot"), "a snapshot needs every row, and strategy watermark skips old ones", "remove one of the two")
		}
	}
	if source.Snapshot && source.Rewrites == schema.RewritesAppend {
		r.fail(r.at("rewrites"), "a snapshot is the whole table, so its versions cannot append", "remove one of the two")
	}
}

func (r *sourceReader) watermark(s *settings) {
	mark := &r.source.Watermark
	byFileTime := r.source.Strategy == schema.StrategyFileTime
	if !byFileTime {
		s.require("column", `"column: updated_at", or follow the files' times with "strategy: file_time"`)
	}
	if mark.File = s.underLanding("file", s.scalar("file")); mark.File != "" {
		if !byFileTime {
			r.fail(s.at("file"), "a watermark file holds the time of the newest file", `add "strategy: file_time", or remove file`)
		} else if slices.ContainsFunc(r.source.Globs(), func(glob string) bool { return doublestar.MatchUnvalidated(glob, mark.File) }) {
			r.fail(s.at("file"), "files also matches "+words.Quote(mark.File)+", which would be loaded as data", "narrow files, as in *.csv")
		}
	}
	i := r.find("watermark", s.scalar("column"))
	if i < 0 || r.values[i] == nil {
		if byFileTime {
			mark.Lookback = s.duration("lookback")
		}
		return
	}
	column := r.source.Columns[i]
	mark.Column = column.Name
	switch {
	case column.Type == schema.Int && !byFileTime:
		mark.LookbackIDs = s.lookbackIDs()
	case column.Type == schema.Int || column.Type == schema.Date || column.Type == schema.Timestamp:
		mark.Lookback = s.duration("lookback")
	default:
		r.fail(s.at("column"), "a watermark cannot follow "+words.Quote(column.Name)+", which has type "+column.Type.String(), "use a timestamp, date or int column")
	}
}

func (s *settings) lookbackIDs() int64 {
	text, ok := s.text("lookback")
	n, err := strconv.ParseInt(text, 10, 64)
	if ok && (err != nil || n < 0) {
		s.fail(s.at("lookback"), "lookback cannot be "+words.Quote(text)+" for an int column", "write a plain number, such as 1000")
	}
	return n
}
