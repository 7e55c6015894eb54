package sqlgen

import (
	"strings"
	"text/template"
	"time"

	"github.com/tidemark/tidemark/schema"
)

// Dialect is all that sets one database apart, besides its folder of
// templates. Code asks it for a trait, and never for its name.
type Dialect struct {
	// Target names the database in a manifest, and its folder of templates.
	Target schema.Target
	// Product names it in a message.
	Product string

	// NameBytes is the length at which a name is cut short without an error; 0 if none is.
	NameBytes int
	// ReservedColumns are names that no column may have, because the database has its own columns so named.
	ReservedColumns []string
	// CaseSensitiveNames is set if "ID" and "id" are two columns.
	CaseSensitiveNames bool
	// AltersKeyColumns is set if a column's type can change while a key is on it.
	AltersKeyColumns bool
	// AddsKeyAfterRows is set if a new table is filled faster without its primary key; see [Source.FirstLoad].
	AddsKeyAfterRows bool
	// NotNullRedefines is set if making a column NOT NULL also gives it its type and collation.
	NotNullRedefines bool
	// ListedLines is how many lines a statement lists to find their rows. Without an index on the line, each statement reads the whole version.
	ListedLines int
	// StoresFingerprints is set if reading a version's rows back costs much more than keeping a hash of each.
	// DuckDB gives its rows quickly, and would write all the hashes again at every checkpoint.
	StoresFingerprints bool
	// TemporaryTablesNeed says what a user needs in order to create them.
	TemporaryTablesNeed string

	openQuote, closeQuote string
	literalPrefix         string
	literalText           *strings.Replacer
	// batchEnd follows each statement of a script.
	batchEnd        string
	temporaryPrefix string

	types map[schema.Type]sqlType
	// exactCollation compares text byte by byte. If exactByDefault is set, a
	// column needs no such clause.
	exactCollation string
	exactByDefault bool
	// sizedText is set if a string column needs a length.
	sizedText bool
	// historyPrecision, if set, is that of every decimal in the history.
	historyPrecision int

	// codePageText is a string type that holds only the characters of a code page.
	codePageText string
	// roundsTimes is set if a timestamp's type can ask for fewer than six digits of fraction.
	roundsTimes bool
	// numberRanges holds the exact number types that take no precision and scale.
	numberRanges map[string]numberRange

	templates func() *template.Template
}

// sqlType is how a database stores one of the manifest's types.
type sqlType struct {
	// name is the type that Tidemark creates.
	name string
	// lossless lists the types, as the catalog names them, that a user's own
	// column may have. Numbers are judged by their range instead.
	lossless []string
}

var dialects = map[schema.Target]*Dialect{}

func init() {
	for _, d := range []*Dialect{duckDB, postgres, sqlServer} {
		d.templates, dialects[d.Target] = parseOnce(d), d
	}
}

// DialectOf returns a database's dialect, or nil if the target is no database.
func DialectOf(target schema.Target) *Dialect { return dialects[target] }

// TypeNamed returns the type that a manifest spells so.
func (d *Dialect) TypeNamed(name string) (schema.Type, bool) {
	for kind := range d.types {
		if kind.String() == name {
			return kind, true
		}
	}
	return 0, false
}

// SameName reports whether two names of tables, schemas or columns may be one to the database.
func (d *Dialect) SameName(a, b string) bool {
	return a == b || (!d.CaseSensitiveNames && strings.EqualFold(a, b))
}

func (d *Dialect) quote(name string) string {
	return d.openQuote + strings.ReplaceAll(name, d.closeQuote, d.closeQuote+d.closeQuote) + d.closeQuote
}

func (d *Dialect) literal(text string) string {
	return d.literalPrefix + "'" + d.literalText.Replace(text) + "'"
}

func (d *Dialect) time(at time.Time) string {
	return "CAST(" + d.literal(at.UTC().Format("2006-01-02T15:04:05.000000Z")) + " AS " + d.types[schema.Timestamp].name + ")"
}

// Quote returns a name as an identifier.
func Quote(target schema.Target, name string) string { return DialectOf(target).quote(name) }

// Literal returns text as a string expression.
func Literal(target schema.Target, text string) string { return DialectOf(target).literal(text) }
