package infer

import (
	"regexp"
	"slices"
	"strings"
)

// An aside is a record that is not data and need not be last: a rule, or a statement's balance.

var (
	// ruleCell matches the dashes or stars with which reports underline a name.
	ruleCell     = regexp.MustCompile(`^(-+|=+|\*+)$`)
	balanceLabel = regexp.MustCompile(`(?i)^((opening|closing|beginning|starting|ending|previous) balance|balance (brought |carried )?forward|` +
		`(anfangs|end|begin|eind)saldo|((alter|neuer) )?kontostand|saldo (anterior|inicial|final|iniziale|finale)|(ancien|nouveau) solde|solde (initial|final))\b`)
	// dayForm matches what starts with a date.
	dayForm = regexp.MustCompile(`^\d{1,4}[-/.]\d\d?[-/.]\d\d|^\d\d?[- ][A-Za-z]{3}[- ]\d\d`)
)

// asides returns the footers for a file's asides, and the records that they stand for.
func (s *sample) asides(quoted bool) (found []footer, records []record) {
	rows := slices.Clone(s.rows)
	for _, row := range s.tail {
		if len(row.cells) >= len(s.header) && (len(s.rows) == 0 || row.line > s.rows[len(s.rows)-1].line) {
			rows = append(rows, row)
		}
	}
	if len(rows) == 0 {
		return nil, nil
	}
	// Lower down, a row of dashes may be a row of missing values.
	if first := rows[0]; !s.headerless && all(first.cells, ruleCell.MatchString) && strings.Contains(first.raw, strings.Repeat(first.cells[0][:1], 2)) {
		cell := " *" + regexp.QuoteMeta(first.cells[0][:1]) + "+ *"
		pattern := "^" + cell + "(?:" + regexp.QuoteMeta(s.form.delimiter) + cell + ")*$"
		if isRule := regexp.MustCompile(pattern).MatchString; isRule(first.raw) {
			found = append(found, footer{[]part{{pattern: pattern}}, true})
			rows = slices.DeleteFunc(rows, func(row record) bool {
				if isRule(row.raw) {
					records = append(records, row)
				}
				return isRule(row.raw)
			})
		}
	}
	var suspects, body []record
	for i, row := range rows {
		if i == 0 || i == len(rows)-1 || slices.ContainsFunc(row.cells, balanceLabel.MatchString) {
			suspects = append(suspects, row)
		} else if !labelStart.MatchString(label(row.cells)) {
			body = append(body, row)
		}
	}
	dated := s.datedPositions(body)
	for _, row := range suspects {
		// A balance that has every date may be a real entry, as in a ledger.
		if all(dated, func(i int) bool { return dayForm.MatchString(row.cells[i]) }) {
			continue
		}
		at := slices.IndexFunc(row.cells, balanceLabel.MatchString)
		if at < 0 && !s.fillsOtherColumns(row, body) {
			continue
		}
		// No balance is a control total, though it equals the sum on an account that began empty.
		f := footer{s.describe(row, at, -1, nil, quoted), true}
		if pattern, err := regexp.Compile(f.pattern(nil)); err == nil && pattern.MatchString(row.raw) &&
			!slices.ContainsFunc(body, func(other record) bool { return pattern.MatchString(other.raw) }) {
			found, records = append(found, f), append(records, row)
		}
	}
	return found, records
}

// datedPositions lists the columns in which all of some rows have a date.
func (s *sample) datedPositions(rows []record) (dated []int) {
	for i := range s.header {
		if len(rows) > 0 && all(rows, func(row record) bool { return dayForm.MatchString(row.cells[i]) }) {
			dated = append(dated, i)
		}
	}
	return dated
}

// fillsOtherColumns reports whether a row has values only where no row of the body has one.
func (s *sample) fillsOtherColumns(row record, body []record) bool {
	for i, text := range row.cells[:len(s.header)] {
		if text != "" && slices.ContainsFunc(body, func(other record) bool { return other.cells[i] != "" }) {
			return false
		}
	}
	return len(body) > 1
}
