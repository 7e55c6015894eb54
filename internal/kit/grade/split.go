package grade

import (
	"regexp"
	"strings"
)

// dialect is how an export separates and quotes its cells. The loader's parser
// will not do: it trims every cell, and would hide a pipeline that does not.
type dialect struct {
	delimiter byte
	// backslash reads \" and \\ inside quotes, as Spark writes them.
	backslash bool
}

// split cuts text into at most limit records, leaving out empty lines. It also
// counts the quoted cells that do not end properly, which it reads as plain text.
func (d dialect) split(text string, limit int) (rows []record, flaws int) {
	for line := 1; text != "" && len(rows) != limit; {
		row, rest := record{line: line}, text
		for more := true; more; {
			cell, after, quoted := d.cutQuoted(rest)
			if !quoted {
				if strings.HasPrefix(rest, `"`) {
					flaws++
				}
				end := 0
				for !d.endsCell(rest[end:]) {
					end++
				}
				cell, after = rest[:end], rest[end:]
			}
			row.cells = append(row.cells, cell)
			more = after != "" && after[0] == d.delimiter
			if rest = after[min(1, len(after)):]; strings.HasPrefix(after, "\r\n") {
				rest = rest[1:]
			}
		}
		line += max(1, strings.Count(text[:len(text)-len(rest)], "\n"))
		if text = rest; len(row.cells) > 1 || strings.TrimSpace(row.cells[0]) != "" {
			rows = append(rows, row)
		}
	}
	return rows, flaws
}

func (d dialect) endsCell(rest string) bool {
	return rest == "" || rest[0] == d.delimiter || rest[0] == '\n' || rest[0] == '\r'
}

func (d dialect) cutQuoted(text string) (cell, rest string, ok bool) {
	if !strings.HasPrefix(text, `"`) {
		return "", "", false
	}
	var b strings.Builder
	for i := 1; i < len(text); i++ {
		switch pair := text[i:min(i+2, len(text))]; {
		case pair == `""` || d.backslash && (pair == `\"` || pair == `\\`):
			i++
		case text[i] == '"':
			return b.String(), text[i+1:], d.endsCell(text[i+1:])
		}
		b.WriteByte(text[i])
	}
	return "", "", false
}

// splitAll tries Spark's escapes too, if the usual ones do not fit.
func splitAll(text string, delimiter byte) []record {
	rows, flaws := dialect{delimiter, false}.split(text, -1)
	if flaws > 0 {
		if escaped, fewer := (dialect{delimiter, true}).split(text, -1); fewer < flaws {
			return escaped
		}
	}
	return rows
}

var (
	// ruler is the line of dashes that sqlcmd prints under its header.
	ruler  = regexp.MustCompile(`^-+([ ,;|\t]+-+)* *$`)
	dashes = regexp.MustCompile(`-+`)
	// clientMessage is what command-line clients and Excel print around a table.
	clientMessage = regexp.MustCompile(`^(\(\d+ rows?(\(s\))?( affected)?\)|Changed database context to .*|Completion time: .*|sep=.?)$`)
)

func isClientMessage(row record) bool {
	return clientMessage.MatchString(strings.TrimSpace(row.cells[0])) && strings.Join(row.cells[1:], "") == ""
}

// splitFixed reads sqlcmd's padded columns by the widths of its dashes, since it
// quotes nothing. It returns nil for text of any other form.
func splitFixed(text string) []record {
	var rows []record
	var spans [][]int
	number := 0
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		row := record{cells: []string{line}, line: number + 1}
		switch number++; {
		case strings.TrimSpace(line) == "" || isClientMessage(row):
		case len(rows) == 1 && spans == nil:
			if !ruler.MatchString(line) {
				return nil
			}
			spans = dashes.FindAllStringIndex(line, -1)
		default:
			rows = append(rows, row)
		}
	}
	for i, row := range rows {
		if rows[i].cells = cutSpans([]rune(row.cells[0]), spans); rows[i].cells == nil {
			return nil
		}
	}
	return rows
}

func cutSpans(line []rune, spans [][]int) []string {
	var cells []string
	for i, span := range spans {
		end := min(span[1], len(line))
		if span[0] > end || end < len(line) && (i == len(spans)-1 || !strings.ContainsRune(" ,;|\t", line[end])) {
			return nil
		}
		cells = append(cells, strings.TrimSpace(string(line[span[0]:end])))
	}
	return cells
}
