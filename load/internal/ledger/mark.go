package ledger

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/tidemark/tidemark/schema"
)

// Mark is a watermark: a time, a date or a growing ID.
type Mark struct {
	Kind schema.Type
	// Value is the ID, or microseconds since 1970.
	Value int64
	// Set is false until the mark has a value.
	Set bool
}

// MarkKind returns the type of a source's mark.
func MarkKind(source *schema.Source) schema.Type {
	if source.Strategy == schema.StrategyFileTime || source.Watermark.Column == "" {
		return schema.Timestamp
	}
	return source.Columns[source.ColumnIndex(source.Watermark.Column)].Type
}

// String spells the mark as an export would, and is empty if there is none.
func (m Mark) String() string {
	switch {
	case !m.Set:
		return ""
	case m.Kind == schema.Int:
		return strconv.FormatInt(m.Value, 10)
	case m.Kind == schema.Date:
		return time.UnixMicro(m.Value).UTC().Format(time.DateOnly)
	}
	return time.UnixMicro(m.Value).UTC().Format(time.RFC3339Nano)
}

// Max returns the mark moved up to another, if that is set and greater.
func (m Mark) Max(other Mark) Mark {
	if other.Set && (!m.Set || other.Value > m.Value) {
		m.Value, m.Set = other.Value, true
	}
	return m
}

// ParseMark reads an ID, or an ISO date or time, which is UTC unless it says otherwise.
func ParseMark(kind schema.Type, text string) (Mark, error) {
	if kind == schema.Int {
		id, err := strconv.ParseInt(text, 10, 64)
		if err != nil {
			return Mark{}, fmt.Errorf("%q is not a whole number", text)
		}
		return Mark{Kind: kind, Value: id, Set: true}, nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if at, err := time.Parse(layout, strings.Replace(text, " ", "T", 1)); err == nil {
			return Mark{Kind: kind, Value: at.UnixMicro(), Set: true}, nil
		}
	}
	return Mark{}, fmt.Errorf("%q is not a date or time such as 2026-07-01 or 2026-07-01T10:00:00Z", text)
}
