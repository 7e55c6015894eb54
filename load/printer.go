package load

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"encoding/json"
	"io"
	"regexp"

	"github.com/tidemark/tidemark/internal/refusal"
	"github.com/tidemark/tidemark/schema"
)

// Format is a way to write a table.
type Format string

const (
	// CSV has a header and every value exactly; NULL is an empty cell.
	CSV Format = "csv"
	// JSONL has an object per line. Ints, floats and bools are JSON values,
	// NULL is null, and all else is a string.
	JSONL Format = "jsonl"
	// Spreadsheet is CSV with an apostrophe before any text that a spreadsheet
	// would run as a formula.
	Spreadsheet Format = "spreadsheet"
)

// A spreadsheet set to another delimiter starts a cell after that, too.
var formulaStart = regexp.MustCompile(`(^|[;\t\r\n])([\s"]*[=+\-@])`)

type printer struct {
	format  Format
	columns []schema.Column
	out     *bufio.Writer

	csv   *csv.Writer
	cells []string

	json *json.Encoder
	line bytes.Buffer
}

func newPrinter(w io.Writer, format Format, columns []schema.Column) (*printer, error) {
	p := &printer{format: format, columns: columns, out: bufio.NewWriterSize(w, 64<<10)}
	switch format {
	case JSONL:
		p.json = json.NewEncoder(&p.line)
		p.json.SetEscapeHTML(false)
		return p, nil
	case CSV, Spreadsheet:
		p.csv, p.cells = csv.NewWriter(p.out), make([]string, len(columns))
		for i, column := range columns {
			p.cells[i] = p.escapeFormulas(column.Name)
		}
		return p, p.csv.Write(p.cells)
	}
	return nil, refusal.Errorf("there is no format %q; use csv, jsonl or spreadsheet", format)
}

func (p *printer) escapeFormulas(text string) string {
	if p.format != Spreadsheet {
		return text
	}
	return formulaStart.ReplaceAllString(text, "$1'$2")
}

func (p *printer) print(row Row) error {
	if p.format == JSONL {
		return p.printJSON(row)
	}
	for i, value := range row {
		switch {
		case value == nil:
			p.cells[i] = ""
		case p.columns[i].Type == schema.String:
			p.cells[i] = p.escapeFormulas(*value)
		default:
			p.cells[i] = *value
		}
	}
	return p.csv.Write(p.cells)
}

func (p *printer) printJSON(row Row) error {
	p.line.Reset()
	separator := byte('{')
	for i, value := range row {
		p.line.WriteByte(separator)
		separator = ','
		p.quote(p.columns[i].Name)
		p.line.WriteByte(':')
		switch kind := p.columns[i].Type; {
		case value == nil:
			p.line.WriteString("null")
		case kind == schema.Int || kind == schema.Float || kind == schema.Bool:
			p.line.WriteString(*value)
		default:
			p.quote(*value)
		}
	}
	p.line.WriteString("}\n")
	_, err := p.out.Write(p.line.Bytes())
	return err
}

func (p *printer) quote(text string) {
	_ = p.json.Encode(text)           // A string into a buffer cannot fail.
	p.line.Truncate(p.line.Len() - 1) // The encoder ends each value with a line break.
}

func (p *printer) flush() error {
	if p.csv != nil {
		p.csv.Flush()
	}
	return p.out.Flush()
}
