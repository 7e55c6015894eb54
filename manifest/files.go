package manifest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tidemark/tidemark/internal/words"
	"github.com/tidemark/tidemark/schema"
)

// This file reads the settings that say which files a source has, and in what order.

func (r *sourceReader) globs() {
	var globs []string
	for i, item := range r.filledList("files") {
		before := len(r.errs)
		glob := r.underLanding("files", item)
		switch {
		case len(r.errs) > before:
		case i == maxGlobs:
			r.fail(item.position, fmt.Sprintf("files lists more than %d globs", maxGlobs), "join some, as in {a,b}*.csv")
		case !doublestar.ValidatePattern(glob):
			r.fail(item.position, "files "+words.Quote(glob)+" is not a valid glob", `close each [ and {, or write \[ for a real bracket`)
		case i < maxGlobs && slices.Contains(globs, glob):
			r.fail(item.position, "files lists "+words.Quote(glob)+" twice", "remove one")
		}
		globs = append(globs, glob)
	}
	if len(globs) > 0 {
		r.source.Files, r.source.LaterFiles = globs[0], append([]string(nil), globs[1:]...)
	}
}

func (r *sourceReader) fileDate() {
	s := r.open(r.nodes["file_date"], fileDateSection)
	if s == nil {
		return
	}
	s.require("pattern", `an expression whose first group is the date, such as '(\d{4}-\d\d-\d\d)'`)
	if re := s.regexp("pattern"); re != nil {
		if r.source.FileDate.Pattern = re.String(); re.NumSubexp() == 0 {
			s.fail(s.at("pattern"), "the pattern of file_date has no group", `put parentheses around the date, as in 'sales-(\d+)'`)
		}
	}
	if format, ok := s.text("format"); ok && s.checkFormat(s.at("format"), schema.Timestamp, format) {
		r.source.FileDate.Format = format
	}
}

func (s *settings) readyFile() string {
	name, ok := s.text("ready_file")
	if ok && (strings.ContainsAny(name, `/\*?`) || strings.Trim(name, ".") == "") {
		s.fail(s.at("ready_file"), "ready_file cannot be "+words.Quote(name), "write the name of one file, such as _SUCCESS, with no folder or wildcard")
	}
	return name
}
