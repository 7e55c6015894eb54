package load

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/tidemark/tidemark/load/internal/ledger"
	"github.com/tidemark/tidemark/schema"
)

// Mark is a watermark: a time, a date or a growing ID. The zero value is no
// mark. In JSON it is null, a string or a number.
type Mark struct{ mark ledger.Mark }

// Time returns a time or date mark.
func (m Mark) Time() (time.Time, bool) {
	if !m.mark.Set || m.mark.Kind == schema.Int {
		return time.Time{}, false
	}
	return time.UnixMicro(m.mark.Value).UTC(), true
}

// ID returns an int mark.
func (m Mark) ID() (int64, bool) {
	if !m.mark.Set || m.mark.Kind != schema.Int {
		return 0, false
	}
	return m.mark.Value, true
}

// String spells the mark as an export would, and is empty if there is none.
func (m Mark) String() string { return m.mark.String() }

// MarshalJSON implements [json.Marshaler].
func (m Mark) MarshalJSON() ([]byte, error) {
	switch {
	case !m.mark.Set:
		return []byte("null"), nil
	case m.mark.Kind == schema.Int:
		return []byte(m.String()), nil
	}
	return json.Marshal(m.String())
}

// UnmarshalJSON implements [json.Unmarshaler].
func (m *Mark) UnmarshalJSON(data []byte) (err error) {
	text, quoted := strings.CutPrefix(strings.TrimSuffix(string(data), `"`), `"`)
	switch {
	case text == "null":
		*m = Mark{}
	case !quoted:
		m.mark, err = ledger.ParseMark(schema.Int, text)
	case len(text) == len(time.DateOnly):
		m.mark, err = ledger.ParseMark(schema.Date, text)
	default:
		m.mark, err = ledger.ParseMark(schema.Timestamp, text)
	}
	return err
}
