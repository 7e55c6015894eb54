package sqlgen

import (
	"strings"

	"github.com/tidemark/tidemark/schema"
)

var duckDB = &Dialect{
	Target: schema.DuckDB, Product: "DuckDB", ListedLines: 200_000, AddsKeyAfterRows: true,
	TemporaryTablesNeed: "to write temporary files; name a folder for them with ?temp_directory=DIR",
	openQuote:           `"`, closeQuote: `"`, literalText: strings.NewReplacer("'", "''"),
	types: map[schema.Type]sqlType{
		schema.String:    {"VARCHAR", []string{"varchar"}},
		schema.Int:       {"BIGINT", nil},
		schema.Decimal:   {"DECIMAL", nil},
		schema.Float:     {"DOUBLE", []string{"double"}},
		schema.Bool:      {"BOOLEAN", []string{"boolean"}},
		schema.Date:      {"DATE", []string{"date", "timestamp"}},
		schema.Timestamp: {"TIMESTAMP", []string{"timestamp", "timestamp with time zone"}},
		schema.UUID:      {"UUID", []string{"uuid"}},
	},
	exactCollation: ` COLLATE "C"`, exactByDefault: true,
	numberRanges: map[string]numberRange{
		"tinyint": {"-128", "127", 0}, "smallint": int16Range, "integer": int32Range, "bigint": int64Range, "hugeint": decimalRange(38, 0),
	},
}

var postgres = &Dialect{
	Target: schema.Postgres, Product: "PostgreSQL", NameBytes: 63, CaseSensitiveNames: true, AltersKeyColumns: true, AddsKeyAfterRows: true,
	StoresFingerprints: true, ListedLines: 200_000,
	ReservedColumns: []string{"tableoid", "xmin", "cmin", "xmax", "cmax", "ctid"},
	TemporaryTablesNeed: "temporary tables: the TEMPORARY privilege on the database, a server that is not a standby, " +
		"and default_transaction_read_only=off, which the URL can set",
	openQuote: `"`, closeQuote: `"`, literalText: strings.NewReplacer("'", "''"),
	types: map[schema.Type]sqlType{
		schema.String:    {"text", []string{"text", "character varying"}},
		schema.Int:       {"bigint", nil},
		schema.Decimal:   {"numeric", nil},
		schema.Float:     {"double precision", []string{"double precision"}},
		schema.Bool:      {"boolean", []string{"boolean"}},
		schema.Date:      {"date", []string{"date", "timestamp without time zone"}},
		schema.Timestamp: {"timestamptz", []string{"timestamp without time zone", "timestamp with time zone"}},
		schema.UUID:      {"uuid", []string{"uuid"}},
	},
	exactCollation: ` COLLATE "C"`, roundsTimes: true,
	// The type money is left out, because its scale depends on the server's locale.
	numberRanges: map[string]numberRange{"smallint": int16Range, "integer": int32Range, "bigint": int64Range},
}

var sqlServer = &Dialect{
	Target: schema.SQLServer, Product: "SQL Server", ListedLines: 1000, StoresFingerprints: true, NotNullRedefines: true,
	TemporaryTablesNeed: "to create temporary tables in tempdb",
	openQuote:           "[", closeQuote: "]", literalPrefix: "N", batchEnd: "\nGO", temporaryPrefix: "#",
	// T-SQL reads a backslash before a line break as a continuation, and drops both.
	literalText: strings.NewReplacer("'", "''", "\\\n", "\\' + N'\n", "\\\r", "\\' + N'\r"),
	types: map[schema.Type]sqlType{
		schema.String:    {"nvarchar", []string{"nvarchar", "varchar utf8"}},
		schema.Int:       {"bigint", nil},
		schema.Decimal:   {"decimal", nil},
		schema.Float:     {"float", []string{"float"}},
		schema.Bool:      {"bit", []string{"bit"}},
		schema.Date:      {"date", []string{"date", "datetime2"}},
		schema.Timestamp: {"datetime2(6)", []string{"datetime2", "datetimeoffset"}},
		schema.UUID:      {"uniqueidentifier", []string{"uniqueidentifier"}},
	},
	exactCollation: ` COLLATE Latin1_General_100_BIN2`, sizedText: true, codePageText: "varchar", roundsTimes: true,
	// Babelfish reads 16 bytes of a bulk-copied decimal however few were sent, and so garbles a narrow one.
	historyPrecision: 38,
	numberRanges: map[string]numberRange{
		"tinyint": {"0", "255", 0}, "smallint": int16Range, "int": int32Range, "bigint": int64Range,
		"smallmoney": {"-214748.3648", "214748.3647", 4}, "money": {"-922337203685477.5808", "922337203685477.5807", 4},
	},
}
