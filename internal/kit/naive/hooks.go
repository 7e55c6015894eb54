package naive

import (
	"github.com/tidemark/tidemark/schema"
	"github.com/tidemark/tidemark/sim"
)

// hook puts a bug into a loader. Its type says where; they stand here in the order of a run.
type hook any

type (
	// skipFile passes over a file that is new or changed.
	skipFile func(l *Loader, f file) bool
	// onSettings changes what the reader is told about the source.
	onSettings func(s *schema.Source)
	// onBytes changes a file before it is parsed.
	onBytes func(content []byte) []byte
	// onCell changes a cell's text before it is converted.
	onCell func(c *schema.Column, text string) string
	// onValue changes a converted value, as canonical text. NULL is "".
	onValue func(c *schema.Column, value string) string
	// onKey turns a key's cells into what is compared.
	onKey func(parts []string) string
	// onFile returns the rows to keep of a file.
	onFile func(l *Loader, v *version) []row
	// skipRow passes over a row of a new file, as a watermark does.
	skipRow func(l *Loader, r row) bool
	// onRank orders two rows of a key. Where it returns 0, the right order decides.
	onRank func(l *Loader, a, b row) int
	// onMerge returns what the table holds for a key after a run.
	onMerge func(l *Loader, m merge) []sim.Row
	// afterRun may change the table, given what the run staged.
	afterRun func(l *Loader, stage []*version)
	// lapse leaves out one precaution of the right loader.
	lapse uint8
	// both is a bug that shows in two places.
	both [2]hook
)

const (
	futureMovesMark lapse = iota
	rewritesWithdrawNothing
	marksSavedFirst
)

// hooksOf returns a loader's hooks of one type.
func hooksOf[H any](l *Loader) (found []H) {
	for _, h := range l.hooks {
		if h, ok := h.(H); ok {
			found = append(found, h)
		}
	}
	return found
}
