package prove

import (
	"cmp"
	"fmt"
	"strconv"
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
			about := words.Plural(len(d.Records), "row")
			if d.Waits {
				about += ", not yet ready"
			}
			files = append(files, fmt.Sprintf("%s (%s)", d.Path, about))
		}
		if files == nil {
			files = []string{"nothing new"}
		}
		line := fmt.Sprintf("run %d: %s", i+1, strings.Join(firstFew(files), ", "))
		crashes, kills := describeKills("; killed at step %s", run.Crashes), describeKills("; killed after %s percent of its time", run.Kills)
		if run.KillsFirst {
			crashes, kills = kills, crashes
		}
		line += crashes + kills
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

func describeKills(format string, points []int) string {
	if len(points) == 0 {
		return ""
	}
	texts := make([]string, len(points))
	for i, point := range points {
		texts[i] = strconv.Itoa(point)
	}
	return fmt.Sprintf(format, strings.Join(firstFew(texts), ", "))
}

// describeArrivals tells which day, files and faults a run met, as far as the case knows.
// A source narrows it to that source's files.
func (c *Case) describeArrivals(run Run, source string) string {
	var files []string
	for _, d := range run.Deliveries {
		if source != "" && d.Source != source {
			continue
		}
		if kinds := c.faultsLeft(d); len(kinds) > 0 {
			d.Path += " (" + kindList(kinds) + ")"
		}
		files = append(files, d.Path)
	}
	text := "it met " + cmp.Or(strings.Join(firstFew(files), ", "), "no new file")
	if run.Day > 0 {
		text = fmt.Sprintf("on day %d %s", run.Day, text)
	}
	return text
}

func (c *Case) summary() string {
	files, rows := c.Size()
	return fmt.Sprintf("%s, %s, %s", words.Plural(files, "file"), words.Plural(rows, "row"), words.Plural(len(c.Runs), "run"))
}
