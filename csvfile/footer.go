package csvfile

import (
	"bytes"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"sync"

	"github.com/tidemark/tidemark/internal/records"
	"github.com/tidemark/tidemark/schema"
)

// footer finds the records that are not data. A nil footer finds none.
type footer struct {
	pattern *regexp.Regexp
	// needle is text that every match holds. Looking for it first spares most rows the pattern.
	needle []byte
	// totals lists the named groups, and needed those that the pattern does not make optional.
	totals, needed []string
}

// footers holds each footer, compiled once for all files.
var footers sync.Map

func footerOf(source *schema.Source) (*footer, error) {
	expression := source.CSV.Footer
	if expression == "" {
		return nil, nil
	}
	if known, ok := footers.Load(expression); ok {
		return known.(*footer), nil
	}
	f := new(footer)
	tree, err := syntax.Parse(expression, syntax.Perl)
	if err == nil {
		f.pattern, err = regexp.Compile(expression)
	}
	if err != nil {
		return nil, fmt.Errorf("csv.footer: %w", err)
	}
	for _, part := range append([]*syntax.Regexp{tree}, tree.Sub...) {
		always := part == tree || tree.Op == syntax.OpConcat
		if always && part.Op == syntax.OpLiteral && part.Flags&syntax.FoldCase == 0 && len(part.Rune) > len(f.needle) {
			f.needle = []byte(string(part.Rune))
		}
	}
	f.findTotals(tree, false)
	footers.Store(expression, f)
	return f, nil
}

func (f *footer) findTotals(part *syntax.Regexp, optional bool) {
	if part.Name != "" && !slices.Contains(f.totals, part.Name) {
		f.totals = append(f.totals, part.Name)
	}
	if part.Name != "" && !optional {
		f.needed = append(f.needed, part.Name)
	}
	for _, sub := range part.Sub {
		f.findTotals(sub, optional || part.Op == syntax.OpQuest || part.Op == syntax.OpStar || part.Op == syntax.OpRepeat && part.Min == 0)
	}
}

func (f *footer) hasTotals() bool { return f != nil && len(f.totals) > 0 }

func (f *footer) matchesText(text []byte) bool {
	return bytes.Contains(text, f.needle) && f.pattern.Match(text)
}

// matches reports whether the current record is a footer. One whose quotes may
// have swallowed rows is not, so that it holds the file as any record would.
func (f *footer) matches(p *records.Parser) bool {
	return f != nil && f.matchesText(p.Raw()) && !hasQuoteFault(p)
}

// firstIn returns the first row of a run that is a footer, or -1.
func (f *footer) firstIn(run *records.Grid) int {
	if f == nil || run.Len() == 0 || !bytes.Contains(records.RunText(run, 0, run.Len()-1), f.needle) {
		return -1
	}
	for row := range run.Len() {
		if f.matchesText(records.RunText(run, row, row)) {
			return row
		}
	}
	return -1
}

// footerLog is what a stretch of a file shows of its footers.
type footerLog struct {
	skipped int64
	figures []figure
	// amounts holds what the rows so far add up to, for each of the footer's totals.
	amounts []amount
}

func (f *footer) newLog() (log footerLog) {
	if f.hasTotals() {
		log.amounts = make([]amount, len(f.totals))
	}
	return log
}

// note counts the current record, a footer, and keeps the totals that it gives.
func (f *footer) note(log *footerLog, p *records.Parser) {
	if log.skipped++; !f.hasTotals() {
		return
	}
	for i, text := range f.pattern.FindSubmatch(p.Raw()) {
		if total := slices.Index(f.totals, f.pattern.SubexpNames()[i]); total >= 0 && text != nil {
			text = records.Trim(bytes.Trim(records.Trim(text), `"'`))
			log.figures = append(log.figures, figure{total: total, line: p.Line, text: string(text), above: log.amounts[total]})
		}
	}
}

// footersAbove reads those that stand before an offset in the head.
func (h *headerSearch) footersAbove(dialect records.Dialect, end int) footerLog {
	log := h.footer.newLog()
	var p records.Parser
	for p.Reset(records.Block{Text: h.head.Text[:end], Line: h.head.Line}, dialect); h.footer != nil && p.Next(); {
		if !p.Blank() && h.footer.matches(&p) {
			h.footer.note(&log, &p)
		}
	}
	return log
}
