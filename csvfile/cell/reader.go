package cell

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sync"

	"github.com/tidemark/tidemark/schema"
)

// reader is one column of one file, compiled: its notation, rules and default.
type reader struct {
	notation
	rules

	column   *schema.Column
	required bool
	// fallback holds the default as its only row, or is nil.
	fallback *Vector

	neededByDelete, isSequence, isWatermark bool
	// probe holds a value that is read but not kept.
	probe Vector
	// null holds one NULL.
	null Vector
}

func (r *reader) compile(source *schema.Source, column *schema.Column, delimiter byte, zone *zone) (err error) {
	if err := checkType(column); err != nil {
		return err
	}
	r.column, r.probe, r.null = column, newVector(column), newVector(column)
	r.null.AppendNull()
	r.notation = notation{
		kind: column.Type, precision: column.Precision, scale: column.Scale,
		decimalMark:   source.CSV.Decimal,
		pointMayGroup: column.Type == schema.Int || delimiter != ',',
		isKey:         slices.Contains(source.Key, column.Name),
		unit:          column.Unit,
		trueWords:     column.TrueValues,
		falseWords:    column.FalseValues,
		dateOrder:     source.CSV.DateOrder,
		centuryStart:  cmp.Or(source.CSV.CenturyStart, 2000),
		zone:          zone,
	}
	r.fixed = r.fixedPoint()
	if len(column.Formats) == 0 && (column.Type == schema.Date || column.Type == schema.Timestamp) {
		r.months = new(months)
	}
	r.required = column.Required || source.Identifies(column.Name)
	r.neededByDelete = source.Identifies(column.Name) || column.Name == source.DeleteWhen.Column
	r.isSequence = slices.Contains(source.SequenceBy, column.Name)
	r.isWatermark = column.Name == source.Watermark.Column

	for _, pattern := range column.Formats {
		format, err := formats.get(pattern, compileFormat)
		if err != nil {
			return fmt.Errorf("format %q: %w", pattern, err)
		}
		r.formats = append(r.formats, format)
	}
	if column.Default != nil {
		if r.fallback, err = parseSetting(column, "default", *column.Default); err != nil {
			return err
		}
	}
	return r.rules.compile(column)
}

func checkType(column *schema.Column) error {
	switch {
	case column.Type > schema.UUID:
		return fmt.Errorf("type %d is unknown", uint8(column.Type))
	case column.Type != schema.Decimal:
	case column.Precision < 1 || column.Precision > maxPrecision:
		return errors.New("precision must be from 1 to 38")
	case column.Scale < 0 || column.Scale > column.Precision:
		return errors.New("scale must be from 0 to the precision")
	}
	return nil
}

// canonical reads a cell without its rules. The result is nil for NULL, and is
// valid until the next call.
func (r *reader) canonical(text []byte) ([]byte, fault) {
	value := r.fallback
	if !isNull(r.kind, text) {
		value = &r.probe
		value.Truncate(0)
		if fault := r.parse(text, value); fault != none {
			return nil, fault
		}
	}
	if value == nil {
		return nil, none
	}
	return r.spell(value), none
}

// cache keeps what is costly to compile, since every file needs new batches.
type cache[T any] struct{ entries sync.Map }

var (
	patterns cache[*regexp.Regexp]
	formats  cache[*format]
)

func (c *cache[T]) get(text string, compile func(string) (T, error)) (T, error) {
	if compiled, ok := c.entries.Load(text); ok {
		return compiled.(T), nil
	}
	compiled, err := compile(text)
	if err == nil {
		c.entries.Store(text, compiled)
	}
	return compiled, err
}
