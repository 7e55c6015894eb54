package prove

import (
	"fmt"
	"strings"

	"github.com/tidemark/tidemark/internal/words"
)

// maxListed bounds every list in a message.
const maxListed = 8

func firstFew(items []string) []string {
	if len(items) <= maxListed {
		return items
	}
	return append(items[:maxListed:maxListed], fmt.Sprintf("and %s more", words.Count(len(items)-maxListed)))
}

// describeRuns tells a case in a line for each run.
func (c *Case) describeRuns() []string {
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
