package schema

// Type is the type of a column's values.
type Type uint8

// The types.
const (
	String  Type = iota
	Int          // 64 bits
	Decimal      // exact, to 38 digits
	Float        // 64 bits, finite
	Bool
	Date      // years 1 to 9999
	Timestamp // UTC, in microseconds, years 1 to 9999
	UUID
)

// String returns the type as a manifest spells it.
func (t Type) String() string {
	return [...]string{"string", "int", "decimal", "float", "bool", "date", "timestamp", "uuid"}[t]
}

func (t Type) indexBytes() int {
	return [...]int{Int: 8, Decimal: 17, Float: 8, Bool: 1, Date: 3, Timestamp: 8, UUID: 16}[t]
}

// Column describes one column and the rules that its values obey.
type Column struct {
	Name string
	Type Type
	// Precision and Scale count a decimal's digits: in all, and after the point.
	Precision, Scale int

	// Required refuses NULL. It is set for every key and sequence_by column.
	Required bool
	// Min and Max are canonical text; empty means no bound.
	Min, Max string
	// MinLength and MaxLength count characters; 0 means no bound.
	MinLength, MaxLength int
	// Pattern is a regular expression that the whole value must match.
	Pattern string
	// Enum lists the allowed values as canonical text.
	Enum []string
	// Default is canonical text that stands in for NULL and for a missing
	// column, before Required is checked.
	Default *string

	// Aliases are other header names.
	Aliases []string
	// Position is the cell's place in a record, from 1; 0 goes by the header.
	Position int `json:",omitempty"`
	// Formats are date patterns such as M/d/yyyy H:mm, or epoch_seconds,
	// epoch_millis or excel_serial.
	Formats []string
	// Unit is a sign or code, such as $, that may stand before or after a number.
	Unit string `json:",omitempty"`
	// TrueValues and FalseValues each replace the built-in spellings of that value.
	TrueValues, FalseValues []string `json:",omitempty"`
	// From says what fills the column, if no cell does.
	From Origin `json:",omitempty"`
	// FromFile is a regular expression. Its first group, found in the file's
	// relative path, is the cell.
	FromFile string
	// Fake names the gofakeit function that the simulator draws values from.
	Fake string
}

// InFile reports whether the column's values are cells of the files.
func (c *Column) InFile() bool { return c.From == OriginCell && c.FromFile == "" }

// Origin says where a column's values come from.
type Origin uint8

const (
	// OriginCell is a cell of the record, or the part of the path that FromFile finds.
	OriginCell Origin = iota
	// OriginFile is the file's path under the landing folder.
	OriginFile
	// OriginLine is the line on which the record starts.
	OriginLine
	// OriginOccurrence is n for the file's nth row with the same other key values.
	OriginOccurrence
)

// String returns the origin as the setting from spells it.
func (o Origin) String() string { return [...]string{"cell", "file", "line", "occurrence"}[o] }
