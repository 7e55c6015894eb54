package prove

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tidemark/tidemark/internal/words"
	"github.com/tidemark/tidemark/schema"
	"github.com/tidemark/tidemark/sim"
)

// mostListed bounds every list in a message.
const mostListed = 8

// differences returns the keys in which rows differ from a table, and words the first few.
func differences(source *schema.Source, rows []sim.Row, want table) (keys []string, text string) {
	problems, seen := map[string]string{}, map[string]bool{}
	for _, written := range rows {
		row := make(sim.Row, len(source.Columns))
		copy(row, written)
		key := keyOf(source, row)
		switch {
		case len(written) != len(row):
			problems[key] = "has " + words.Plural(len(written), "cell")
		case seen[key]:
			problems[key] = "is there more than once"
		case want[key] == nil:
			problems[key] = "should not be there"
		case !slices.Equal(row, want[key]):
			problems[key] = changedCells(source, row, want[key])
		}
		seen[key] = true
	}
	for key := range want {
		if !seen[key] {
			problems[key] = "is missing"
		}
	}
	keys = slices.Sorted(maps.Keys(problems))
	var lines []string
	for _, key := range keys {
		parts := strings.Split(key, "\x00")
		for i, name := range source.Key {
			parts[i] = name + "=" + parts[i]
		}
		lines = append(lines, fmt.Sprintf("%s: %s %s", source.Name, strings.Join(parts, " "), problems[key]))
	}
	return keys, strings.Join(firstFew(lines), "\n")
}

func changedCells(source *schema.Source, got, want sim.Row) string {
	var parts []string
	for i, column := range source.Columns {
		if got[i] != want[i] {
			parts = append(parts, fmt.Sprintf("%s %s, not %s", column.Name, spell(got[i]), spell(want[i])))
		}
	}
	return "has " + strings.Join(parts, "; ")
}

func spell(cell string) string {
	if cell == "" {
		return "NULL"
	}
	return strconv.Quote(cell)
}

func firstFew(items []string) []string {
	if len(items) <= mostListed {
		return items
	}
	return append(items[:mostListed:mostListed], fmt.Sprintf("and %s more", words.Count(len(items)-mostListed)))
}

// story tells a case in a line for each run.
func (c *Case) story() []string {
	var lines []string
	for i, run := range c.Runs {
		var files []string
		for _, d := range run.Deliveries {
			files = append(files, fmt.Sprintf("%s (%s)", d.Path, words.Plural(len(d.Records), "row")))
		}
		if files == nil {
			files = []string{"nothing new"}
		}
		line := fmt.Sprintf("run %d: %s", i+1, strings.Join(firstFew(files), ", "))
		for _, step := range run.Crashes {
			line += fmt.Sprintf("; killed at step %d", step)
		}
		if run.Disconnect > 0 {
			line += fmt.Sprintf("; disconnected at step %d", run.Disconnect)
		}
		if run.Rivals > 0 {
			line += fmt.Sprintf("; %d at once", 1+run.Rivals)
		}
		lines = append(lines, line)
	}
	return firstFew(lines)
}

func (c *Case) summary() string {
	files, rows := c.Size()
	return fmt.Sprintf("%s, %s, %s", words.Plural(files, "file"), words.Plural(rows, "row"), words.Plural(len(c.Runs), "run"))
}
