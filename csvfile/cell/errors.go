package cell

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/tidemark/tidemark/internal/words"
	"github.com/tidemark/tidemark/schema"
)

// Error says why a cell is not valid.
type Error struct {
	// Column is the manifest's name for the column.
	Column string
	// Problem is the same for every value that fails in this way, and reads
	// on from "412 rows": "below min 0".
	Problem string
	// Value is the cell's text.
	Value string
	// Fix names the setting that would accept the value, if any does.
	Fix string
}

func (e *Error) Error() string { return e.Column + ": " + e.Reason() }

// Reason gives the value, the problem and the fix. It is one line of valid
// UTF-8, in which a long value is cut short.
func (e *Error) Reason() string {
	reason := words.Quote(e.Value) + " is " + e.Problem
	if e.Value == "" {
		reason = "the cell is " + e.Problem
	}
	if e.Fix != "" {
		reason += "; " + e.Fix
	}
	return reason
}

// fault is what is wrong with a cell. Unlike an error, it costs nothing to make.
type fault uint8

const (
	none fault = iota
	missing
	unorderedDelete
	malformed
	outOfRange
	tooFine
	shortened
	twoNumbers
	twoTimes
	noDateOrder
	noCentury
	noSuchTime
	skippedTime
	hasNUL
	notUTF8
	belowMin
	aboveMax
	tooShort
	tooLong
	notInEnum
	notMatching
	keyTooLong
)

type failure struct {
	fault  fault
	column int
	text   []byte
}

func (f fault) describe(c *schema.Column) (problem, fix string) {
	switch f { //nolint:exhaustive // describeRule has the rest.
	case missing:
		return "empty, but required", "give the column a default, or remove required"
	case unorderedDelete:
		return "empty in a delete", "a delete must outrank the rows that it removes, so have the source fill this cell in, " +
			"or take the column out of sequence_by to let file order decide"
	case malformed:
		return describeMalformed(c)
	case outOfRange:
		return describeOutOfRange(c)
	case tooFine:
		return describeTooFine(c)
	case shortened:
		return "shortened by a spreadsheet, so the key's last digits are lost", "save the file again with the column formatted as text"
	case twoNumbers:
		return "ambiguous: the separator may mark decimals or thousands", `set csv: {decimal: "."} or {decimal: ","}`
	case twoTimes:
		return "read differently by two formats", "keep only one of them in formats"
	case noDateOrder:
		return "ambiguous: day and month could swap", "set csv: {date_order: dmy} or {date_order: mdy}, or give the column formats"
	case noCentury:
		return "ambiguous: the year has two digits", "give the column formats, such as M/d/yy or d-MMM-yy, and set csv.century_start unless yy is 20yy"
	case noSuchTime:
		return "not on the calendar or clock", "add formats if its parts are in another order, or list it in nulls"
	case skippedTime:
		return "skipped by a change of the clocks", "correct timezone, or write the time with an offset"
	case hasNUL:
		return "not storable, for a NUL byte", "remove the byte from the file, or set encoding if the file is UTF-16"
	case notUTF8:
		return "not valid UTF-8", "set encoding"
	case keyTooLong:
		return "too long for a key", ""
	}
	return f.describeRule(c)
}

func (f fault) describeRule(c *schema.Column) (problem, fix string) {
	switch f { //nolint:exhaustive // Only broken rules come here, and notInEnum follows.
	case belowMin:
		return "below min " + shortBound(c, c.Min), "lower min to accept it"
	case aboveMax:
		return "above max " + shortBound(c, c.Max), "raise max to accept it"
	case tooShort:
		return "shorter than min_length " + strconv.Itoa(c.MinLength), "lower min_length to accept it"
	case tooLong:
		return "longer than max_length " + strconv.Itoa(c.MaxLength), "raise max_length to accept it"
	case notMatching:
		return "not matched by pattern " + c.Pattern, "widen pattern to accept it"
	}
	listed := strings.Join(c.Enum[:min(len(c.Enum), maxSearchedEnum)], ", ")
	if len(c.Enum) > maxSearchedEnum {
		listed += ", …"
	}
	return "not in enum [" + listed + "]", "add it to enum to accept it"
}

// shortBound drops the zeros that pad a decimal, which a manifest rarely has.
func shortBound(c *schema.Column, bound string) string {
	if c.Type == schema.Decimal && strings.Contains(bound, ".") {
		return strings.TrimSuffix(strings.TrimRight(bound, "0"), ".")
	}
	return bound
}

func describeMalformed(c *schema.Column) (problem, fix string) {
	switch c.Type {
	case schema.Bool:
		if len(c.TrueValues)+len(c.FalseValues) > 0 {
			return "in neither true_values nor false_values", "list it in one of them"
		}
		return "not true, false, t, f, yes, no, y, n, 1 or 0", "give the column true_values and false_values"
	case schema.UUID:
		return "not a UUID", "correct the file, or use type: string"
	case schema.Date, schema.Timestamp:
		return "not a " + c.Type.String() + " in a known form", "add its pattern to formats"
	case schema.String, schema.Int, schema.Decimal, schema.Float:
	}
	return "not a number", "correct the file, or use type: string"
}

func describeOutOfRange(c *schema.Column) (problem, fix string) {
	switch c.Type {
	case schema.Int:
		return "too large for a 64-bit int", "use type: decimal or string"
	case schema.Decimal:
		return fmt.Sprintf("too large for precision %d with scale %d", c.Precision, c.Scale), "raise precision (up to 38), or use type: float"
	case schema.Float:
		return "too large or too near zero for a float", "use type: string"
	case schema.String, schema.Bool, schema.Date, schema.Timestamp, schema.UUID:
	}
	return "outside the years 1 to 9999 in UTC", "list it in nulls if it means no value"
}

func describeTooFine(c *schema.Column) (problem, fix string) {
	switch c.Type {
	case schema.Int:
		return "not a whole number", "use type: decimal or float"
	case schema.Decimal:
		return "finer than scale " + strconv.Itoa(c.Scale), "raise scale, since numbers are never rounded"
	case schema.String, schema.Float, schema.Bool, schema.Date, schema.Timestamp, schema.UUID:
	}
	return "not a date alone, having a time of day", "use type: timestamp"
}
