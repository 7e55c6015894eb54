package infer

import (
	"bytes"
	"math"

	"github.com/tidemark/tidemark/internal/records"
)

// survey is what one pass over the whole of a file finds, in little memory.
type survey struct {
	// firstLine is where the data starts, and records counts the rows from there on.
	firstLine int64
	records   int
	// sums adds up, roughly, the cells at each position.
	sums []float64
	tail []record
	// oddities holds, for each position, a cell of each shape. So a type is
	// chosen for 007 or 1.125 wherever in a large file they first come.
	oddities [][]oddity
}

// oddity is a cell, and the start of its record.
type oddity struct{ text, raw string }

// longestOddity is longer than any number, time or UUID.
const longestOddity = 100

// surveyRest stops at a fault of the file, which the trial then reports.
func (s *sample) surveyRest(text *records.Reader, size int) {
	width, dialect := len(s.header), s.form.dialect()
	s.sums, s.oddities = make([]float64, width), make([][]oddity, width)
	mostShapes, seen := min(max(size/(longestOddity*width), 16), 256), map[uint64]bool{}
	var p records.Parser
	var block records.Block
	for !text.Done() {
		var err error
		if block, err = text.Next(dialect, records.Size{Bytes: 1 << 20, Lines: 1 << 15}, block.Text); err != nil {
			return
		}
		// last holds the offset and line of the block's last records.
		var last [tailRows][2]int64
		rows := 0
		p.Reset(block, dialect)
		for offset := 0; p.Next(); offset = p.Offset() {
			if p.Line < s.firstLine || p.Blank() {
				continue
			}
			last[rows%tailRows] = [2]int64{int64(offset), p.Line}
			rows++
			isRow := p.Flaws == 0 && len(p.Cells) >= width && string(p.Cells[0]) != s.header[0]
			for i, cell := range p.Cells[:min(width, len(p.Cells))] {
				s.sums[i] += roughly(cell)
				if s.complete || !isRow || len(s.oddities[i]) == mostShapes {
					continue
				}
				if shape := shapeHash(i, cell); !seen[shape] {
					seen[shape] = true
					s.oddities[i] = append(s.oddities[i], oddity{start(bytes.Trim(cell, "\x00"), longestOddity), start(p.Raw(), 2*longestOddity)})
				}
			}
		}
		for row := max(0, rows-tailRows); row < rows; row++ {
			p.MoveTo(int(last[row%tailRows][0]), last[row%tailRows][1])
			p.Next()
			s.tail = append(s.tail, record{cells: toStrings(p.Cells), raw: string(p.Raw()), line: p.Line})
		}
		s.records, s.tail = s.records+rows, s.tail[max(0, len(s.tail)-tailRows):]
	}
}

func start(text []byte, most int) string {
	return string(bytes.ToValidUTF8(text[:min(len(text), most)], nil))
}

// shapeHash is equal for cells that one type reads alike. It keeps signs, the
// lengths of numbers, a leading zero, and whether a day could be a month.
func shapeHash(position int, cell []byte) uint64 {
	hash := uint64(position + 1)
	for i, numbers := 0, 0; i < min(len(cell), longestOddity); i++ {
		class := uint64(cell[i])
		switch {
		case isDigit(cell[i]):
			from := i
			for i+1 < len(cell) && isDigit(cell[i+1]) {
				i++
			}
			class = uint64(i-from+1) << 8
			if numbers++; numbers == 1 && cell[from] == '0' {
				class |= 1
			} else if numbers <= 2 && i-from == 1 && string(cell[from:i+1]) > "12" {
				class |= 2
			}
		case isLetter(cell[i]) && len(cell) > len("false"):
			for class = 'a'; i+1 < len(cell) && isLetter(cell[i+1]); {
				i++
			}
		}
		hash = mix(hash, class)
	}
	return hash
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

// mix folds a value into a hash.
func mix(hash, value uint64) uint64 {
	hash = (hash ^ hash>>29) * 0x9E3779B97F4A7C15
	hash = (hash ^ value) * 0xBF58476D1CE4E5B9
	return hash ^ hash>>32
}

// roughly reads an amount before its notation is known. It serves only to pick
// the control totals that the reader is then asked to confirm.
func roughly[Text string | []byte](text Text) float64 {
	const longestAmount = 32
	if len(text) > longestAmount {
		return 0
	}
	value, sign, decimals := 0.0, 1.0, 0
	var mark byte
	for i := range len(text) {
		switch c := text[i]; {
		case isDigit(c):
			value, decimals = 10*value+float64(c-'0'), decimals+1
		case (c == '.' || c == ',') && i+1 < len(text) && isDigit(text[i+1]):
			mark, decimals = c, 0
		case c == '-' || c == '(':
			sign = -1
		}
	}
	if mark == 0 || mark == ',' && decimals == 3 {
		return sign * value
	}
	return sign * value / math.Pow10(decimals)
}
