package spark

import (
	"fmt"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/tidemark/tidemark/schema"
	"github.com/tidemark/tidemark/templates/internal/glob"
)

// sourceList spells the sources as Python, leaving out what is the default.
func sourceList(sources []*schema.Source) (string, error) {
	var items []string
	for _, source := range sources {
		item, err := sourceCall(source)
		if err != nil {
			return "", fmt.Errorf("source %q: %w", source.Name, err)
		}
		items = append(items, item)
	}
	return enclose("[", items, "]", 0), nil
}

func sourceCall(s *schema.Source) (string, error) {
	var args arguments
	args.text("name", s.Name)
	args.text("table", s.Table.String())
	args = append(args, fileArguments(s)...)
	args.list("key", s.Key)
	args.list("sequence_by", s.SequenceBy)
	args.text("delete_column", s.DeleteWhen.Column)
	args.list("delete_values", s.DeleteWhen.Values)
	args.text("duplicate_keys", map[schema.DuplicateKeys]string{schema.DuplicateKeysLast: "last", schema.DuplicateKeysHold: "hold"}[s.DuplicateKeys])
	args.add("strategy", text(s.Strategy.String()), s.Strategy != schema.StrategyLedger)
	args.text("watermark", s.Watermark.Column)
	if s.Strategy == schema.StrategyWatermark {
		args.number("lookback", s.Watermark.LookbackIDs+int64(s.Watermark.Lookback/time.Second))
	}
	args.text("rewrites", map[schema.Rewrites]string{schema.RewritesReplace: "replace", schema.RewritesAppend: "append"}[s.Rewrites])
	args.add("snapshot", "True", s.Snapshot)
	args.add("max_rejected", strconv.FormatFloat(s.RejectLimit(), 'g', -1, 64), s.RejectLimit() != 0.5)
	args.add("new_columns", `"hold"`, s.HoldNewColumns)
	csv := csvArguments(s.CSV)
	args.add("csv", enclose("Csv(", csv, ")", 100), len(csv) > 0)
	args.text("state_schema", s.StateSchema)
	args.add("slug", text(slug(s.Name)), slug(s.Name) != s.Name)
	var columns []string
	for _, column := range s.Columns {
		column.Required = column.Required || s.Identifies(column.Name)
		call, err := columnCall(column)
		if err != nil {
			return "", fmt.Errorf("column %q: %w", column.Name, err)
		}
		columns = append(columns, call)
	}
	args.add("columns", enclose("[", columns, "]", 0), true)
	return enclose("Source(", args, ")", 0), nil
}

func fileArguments(s *schema.Source) (args arguments) {
	pattern := strings.TrimPrefix(s.Files, "./")
	folder, files := glob.Folder(pattern), translateGlob(pattern)
	if s.Watermark.File != "" {
		files = "(?!" + spellLiteral(path.Clean(s.Watermark.File), false) + `\Z)` + files
	}
	levels := strings.Count(pattern[len(folder):], "/")
	if strings.Contains(pattern, "**") {
		levels = -1
	}
	args.add("folder", text(strings.TrimSuffix(folder, "/")), true)
	args.number("subfolders", int64(levels))
	args.add("files", rawText(files), true)
	return args
}

func csvArguments(csv schema.CSV) (args arguments) {
	args.add("delimiter", text(string(csv.Delimiter)), csv.Delimiter != 0)
	args.add("escape", text(`\`), csv.BackslashEscape)
	args.text("encoding", csv.Encoding)
	args.add("decimal", text(string(csv.Decimal)), csv.Decimal != 0)
	args.add("header", "False", csv.NoHeader)
	args.number("skip_rows", int64(csv.SkipRows))
	args.text("date_order", csv.DateOrder)
	args.text("timezone", csv.Timezone)
	args.list("nulls", csv.Nulls)
	return args
}

func columnCall(c schema.Column) (string, error) {
	args := arguments{text(c.Name), text(c.Type.String())}
	args.number("precision", int64(c.Precision))
	args.number("scale", int64(c.Scale))
	args.add("required", "True", c.Required)
	args.text("min", c.Min)
	args.text("max", c.Max)
	args.number("min_length", int64(c.MinLength))
	args.number("max_length", int64(c.MaxLength))
	args.list("enum", c.Enum)
	if c.Default != nil {
		args.add("default", text(*c.Default), true)
	}
	args.list("aliases", c.Aliases)
	args.list("formats", c.Formats)
	for _, setting := range [][2]string{{"pattern", c.Pattern}, {"from_file", c.FromFile}} {
		translated, err := translateRegexp(setting[1])
		if err != nil {
			return "", fmt.Errorf("%s: %w", setting[0], err)
		}
		args.add(setting[0], rawText(translated), setting[1] != "")
	}
	return enclose("Column(", args, ")", 107), nil
}
