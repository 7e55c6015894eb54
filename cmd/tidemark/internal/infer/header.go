package infer

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var (
	// valueForm matches numbers, amounts, dates, times and UUIDs.
	valueForm = regexp.MustCompile(`^[-+(]?\p{Sc}? ?[-+(]?\.?\d[\d.,:/TZ +-]*(%|\p{Sc}|[AP]M|UTC| [A-Z]{3})?[-)]?$|^\d\d?[- ][A-Za-z]{3}[- ]\d\d[\d :]*$|` +
		`^[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}$`)
	// periodForm matches the years and dates that head the columns of a wide table.
	periodForm = regexp.MustCompile(`^(19|20)\d\d$|^\d+[-/]\d+([-/]\d+)?$`)
)

// table is the shape of the data at the top of a file.
type table struct {
	// width is the usual count of cells, and filled the most that have a value.
	width, filled int
	// values tells which columns hold numbers or dates, and periods which hold years or days.
	values, periods []bool
}

// newTable judges by the lower half of the rows, since titles may fill the upper.
func newTable(rows []record) table {
	for len(rows) > 2 && labelStart.MatchString(label(rows[len(rows)-1].cells)) {
		rows = rows[:len(rows)-1]
	}
	var t table
	var widths []int
	for _, row := range rows[len(rows)/2:] {
		widths = append(widths, len(row.cells))
	}
	t.width, _ = commonestWidth(widths)
	for _, row := range rows {
		if t.width == 1 && len(row.cells) > 1 {
			t.width = len(row.cells)
		}
		t.filled = max(t.filled, min(t.width, countFunc(row.cells, isFilled)))
	}
	for i := range t.width {
		var cells []string
		for _, row := range rows[len(rows)/2:] {
			if len(row.cells) >= t.width && row.cells[i] != "" && !isNull(row.cells[i]) && !isNullWord(row.cells[i]) {
				cells = append(cells, row.cells[i])
			}
		}
		t.values = append(t.values, 2*countFunc(cells, valueForm.MatchString) > len(cells))
		t.periods = append(t.periods, 2*countFunc(cells, periodForm.MatchString) > len(cells))
	}
	return t
}

// isFull reports whether a row has more cells than a title. A header may leave an index column unnamed.
func (t table) isFull(row record) bool {
	return 2*countFunc(row.cells, isFilled) > t.filled || len(row.cells) == t.width && row.cells[0] == "" && t.filled == 2
}

// isData reports whether a row has values where the table does.
func (t table) isData(row record) bool {
	values, words := 0, 0
	for i, text := range row.cells[:min(t.width, len(row.cells))] {
		if t.values[i] && valueForm.MatchString(text) {
			values++
		} else if t.values[i] && text != "" && !isNull(text) && !isNullWord(text) {
			words++
		}
	}
	return len(row.cells) >= t.width && values > words && !t.isNames(row)
}

// isNames reports whether a row could be the header.
func (t table) isNames(row record) bool {
	values, periods, contrast := 0, 0, false
	for i, text := range row.cells {
		switch {
		case !valueForm.MatchString(text):
			contrast = contrast || text != "" && i < t.width && t.values[i] && !isNull(text) && !isNullWord(text)
		case i > 0 && periodForm.MatchString(text) && (i >= t.width || !t.periods[i]):
			periods++
		default:
			values++
		}
	}
	few := 4*(values+periods) < len(row.cells)
	return t.isFull(row) && (values == 0 && (periods != 1 || few || contrast) || few && contrast)
}

// isTitle reports whether a row of words gives way to a fuller one below, as "Region:,North," does.
func (t table) isTitle(row, below record) bool {
	if countFunc(row.cells, isFilled) >= countFunc(below.cells, isFilled) {
		return strings.HasSuffix(row.cells[0], ":")
	}
	for i, text := range below.cells[:min(t.width, len(below.cells))] {
		if t.values[i] && text != "" && !isNullWord(text) && (i >= len(row.cells) || row.cells[i] == "") {
			return true
		}
	}
	return len(row.cells) < t.width || strings.HasSuffix(row.cells[0], ":")
}

// header returns the index of the header, or else of the first row of data.
func (t table) header(rows []record) (index int, found bool) {
	index, data := -1, -1
	for i, row := range rows {
		// A summary such as "Balance,10.00" may pass as data, but an empty row sets the table apart from it.
		apart := i > 0 && row.above > rows[i-1].above+1
		switch {
		case t.isData(row):
			if data < 0 {
				data = i
			}
		case !t.isNames(row):
		case data >= 0:
			if apart && i+1 < len(rows) && t.isData(rows[i+1]) && (index < 0 || t.isTitle(rows[index], row)) {
				index = i
			}
		case index < 0 || t.isTitle(rows[index], row) && (i+1 < len(rows) || i == index+1):
			index = i
		}
	}
	if index >= 0 {
		return index, true
	}
	if data < 0 {
		data = max(0, slices.IndexFunc(rows, t.isFull))
	}
	return data, false
}

// recursBelow reports whether a first row of words is data, since most rows share one of its cells.
func recursBelow(first record, rows []record) bool {
	for i, text := range first.cells {
		if same := countFunc(rows, func(row record) bool { return i < len(row.cells) && row.cells[i] == text && row.raw != first.raw }); text != "" && same > 1 && 4*same > len(rows) {
			return true
		}
	}
	return false
}

// findHeader takes the header and the titles off the rows, and keeps those that are well formed.
func (s *sample) findHeader() {
	if len(s.rows) == 0 {
		return
	}
	top := s.rows[:min(len(s.rows), topRows)]
	t := newTable(top)
	index, found := t.header(top)
	first := top[index]
	s.headerless = !found || !slices.Contains(t.values, true) && recursBelow(first, top[index+1:])
	s.titleRows, s.header, s.firstLine = first.above, first.cells, first.line+1
	if s.headerless {
		s.header, s.firstLine = make([]string, len(first.cells)), first.line
		for i := range s.header {
			s.header[i] = fmt.Sprintf("column_%d", i+1)
		}
	}
	// An unnamed last column counts only if it has values.
	named := len(s.header)
	for named > 1 && s.header[named-1] == "" && !slices.ContainsFunc(s.rows[index:], func(row record) bool {
		return len(row.cells) >= named && row.cells[named-1] != ""
	}) {
		named--
	}
	s.header = s.header[:named]
	s.rows = slices.DeleteFunc(s.rows, func(row record) bool {
		return row.line < s.firstLine || len(row.cells) < named || slices.ContainsFunc(row.cells[named:], isFilled) || slices.Equal(row.cells[:named], s.header)
	})
}
