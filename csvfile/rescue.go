package csvfile

import (
	"fmt"
	"unicode/utf8"
)

// longestKey bounds a name in rescued values, as JSON, since every row repeats it.
const longestKey = 64

// rescueKey returns a column's name, or if that is long its start and its
// place, as a key that is not taken yet.
func rescueKey(e extra, taken map[string]bool) string {
	const quotes, ending = len(`""`), len("… (16384)")
	fits := func(text string, limit int) bool {
		return len(text) <= limit && len(appendJSON(nil, text))-quotes <= limit
	}
	if fits(e.name, longestKey) {
		return e.name
	}
	end := min(len(e.name)-1, longestKey-ending)
	for end > 0 && (!utf8.RuneStart(e.name[end]) || !fits(e.name[:end], longestKey-ending)) {
		end--
	}
	key := fmt.Sprintf("%s… (%d)", e.name[:end], e.position+1)
	for n := 2; taken[key]; n++ {
		key = fmt.Sprintf("%s… (%d.%d)", e.name[:end], e.position+1, n)
	}
	taken[key] = true
	return key
}

// rescue keeps a record's values in columns that the manifest lacks.
func (w *worker) rescue(record int, line int64) {
	object, separator := w.scratch[:0], byte('{')
	for i, extra := range w.extras[:w.runExtras] {
		text := w.run.Cell(record, len(w.positions)+i)
		if len(text) == 0 {
			continue
		}
		if w.filled[i] == 0 {
			w.filled[i] = line
		}
		object = append(appendJSON(append(object, separator), extra.key), ':')
		object, separator = appendJSON(object, text), ','
	}
	if len(object) == 0 {
		w.chunk.Rescued.AppendNull()
		return
	}
	w.scratch = append(object, '}')
	w.chunk.Rescued.AppendBytes(w.scratch)
}

// appendJSON appends valid UTF-8 as a JSON string. Unlike encoding/json, it
// does not allocate.
func appendJSON[Text string | []byte](dst []byte, text Text) []byte {
	const hex = "0123456789abcdef"
	dst = append(dst, '"')
	for i := range len(text) {
		switch c := text[i]; {
		case c == '"' || c == '\\':
			dst = append(dst, '\\', c)
		case c == '\n':
			dst = append(dst, `\n`...)
		case c < ' ':
			dst = append(dst, '\\', 'u', '0', '0', hex[c>>4], hex[c&15])
		default:
			dst = append(dst, c)
		}
	}
	return append(dst, '"')
}
