package naive

import (
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/tidemark/tidemark/schema"
)

// need is something that a source must have for a bug to do harm. It speaks of the manifest
// alone, so that data which is too easy can never excuse a bug.
type need struct {
	what string
	met  func(*schema.Source) bool
}

type needs []need

func column(what string, fits func(*schema.Source, *schema.Column) bool) need {
	return need{what, func(s *schema.Source) bool {
		return slices.ContainsFunc(s.Columns, func(c schema.Column) bool { return c.InFile() && fits(s, &c) })
	}}
}

// payload asks for a column that plays no part in choosing a key's row.
func payload(what string, fits func(*schema.Column) bool) need {
	return column(what, func(s *schema.Source, c *schema.Column) bool { return isPayload(s, c) && fits(c) })
}

func isPayload(s *schema.Source, c *schema.Column) bool {
	return !s.Identifies(c.Name) && c.Name != s.DeleteWhen.Column && c.Name != s.Watermark.Column
}

func typed(kind schema.Type) need {
	return payload("a column of type "+kind.String(), func(c *schema.Column) bool { return c.Type == kind })
}

func unbounded(kind schema.Type) need {
	return payload("an unbounded "+kind.String(), func(c *schema.Column) bool {
		return c.Type == kind && c.Min == "" && c.Max == "" && c.Enum == nil && c.Formats == nil
	})
}

func nullable(kind schema.Type) need {
	return payload("an optional "+kind.String(), func(c *schema.Column) bool { return c.Type == kind && isNullable(c) })
}

func isNullable(c *schema.Column) bool { return !c.Required && c.Default == nil }

func isFreeText(c *schema.Column) bool {
	return c.Type == schema.String && c.Pattern == "" && c.Enum == nil
}

func isNumber(c *schema.Column) bool {
	return c.Type == schema.Int || c.Type == schema.Decimal || c.Type == schema.Float
}

func allows(c *schema.Column, number float64) bool {
	bound := func(text string, otherwise float64) float64 {
		if value, err := strconv.ParseFloat(text, 64); err == nil {
			return value
		}
		return otherwise
	}
	return isNumber(c) && c.Enum == nil && bound(c.Min, math.Inf(-1)) <= number && number <= bound(c.Max, math.Inf(1))
}

func keyPart(what string, fits func(*schema.Column) bool) need {
	return column(what, func(s *schema.Source, c *schema.Column) bool { return slices.Contains(s.Key, c.Name) && fits(c) })
}

var (
	sequence     = need{"`sequence_by`", func(s *schema.Source) bool { return len(s.SequenceBy) > 0 }}
	twoSequences = need{"two `sequence_by` columns", func(s *schema.Source) bool { return len(s.SequenceBy) > 1 }}
	timeSequence = column("a timestamp in `sequence_by`", func(s *schema.Source, c *schema.Column) bool {
		return slices.Contains(s.SequenceBy, c.Name) && c.Type == schema.Timestamp
	})
	deletes    = need{"`delete_when`", func(s *schema.Source) bool { return s.DeleteWhen.Column != "" }}
	twoDeletes = need{"two values in `delete_when`", func(s *schema.Source) bool { return len(s.DeleteWhen.Values) > 1 }}
	mark       = need{"a watermark column", func(s *schema.Source) bool { return s.Watermark.Column != "" }}
	timeMark   = column("a time as watermark", func(s *schema.Source, c *schema.Column) bool {
		return c.Name == s.Watermark.Column && c.Type != schema.Int
	})
	replaces     = need{"rewrites that replace", func(s *schema.Source) bool { return !s.Appends() }}
	header       = need{"a header", func(s *schema.Source) bool { return !s.CSV.NoHeader }}
	zone         = need{"`timezone`", func(s *schema.Source) bool { return s.CSV.Timezone != "" }}
	dateOrder    = need{"`date_order`", func(s *schema.Source) bool { return s.CSV.DateOrder != "" }}
	decimalMark  = need{"`decimal`", func(s *schema.Source) bool { return s.CSV.Decimal != 0 }}
	twoNulls     = need{"two `nulls`", func(s *schema.Source) bool { return len(s.CSV.Nulls) > 1 }}
	anyEncoding  = need{"no declared encoding", func(s *schema.Source) bool { return s.CSV.Encoding == "" }}
	anyDelim     = need{"no declared delimiter", func(s *schema.Source) bool { return s.CSV.DelimiterText() == "" && s.CSV.Quote != "none" }}
	newColumns   = need{"`new_columns: rescue`", func(s *schema.Source) bool { return !s.HoldNewColumns }}
	rejects      = need{"room under `max_rejected`", func(s *schema.Source) bool { return s.RejectLimit() > 0 }}
	compositeKey = need{"a key of several columns", func(s *schema.Source) bool { return len(s.Key) > 1 }}
	unicodeFiles = need{"a Unicode encoding", func(s *schema.Source) bool {
		return slices.Contains([]string{"", "utf-8", "utf-16", "utf-16le", "utf-16be"}, s.CSV.Encoding)
	}}

	textKey     = keyPart("free text in the key", isFreeText)
	anyPayload  = payload("a column of plain data", func(*schema.Column) bool { return true })
	freeText    = payload("a column of free text", isFreeText)
	limitedText = payload("free text with `max_length`", func(c *schema.Column) bool { return isFreeText(c) && c.MaxLength > 0 })
	optional    = payload("an optional column", isNullable)
	required    = payload("a required column", func(c *schema.Column) bool { return c.Required && c.Default == nil })
	defaulted   = payload("a `default`", func(c *schema.Column) bool { return c.Default != nil })
	status      = payload("an `enum`", func(c *schema.Column) bool { return len(c.Enum) > 1 })
	pattern     = payload("a `pattern`", func(c *schema.Column) bool { return c.Pattern != "" })
	minimum     = payload("a `min`", func(c *schema.Column) bool { return c.Min != "" })
	maximum     = payload("a `max`", func(c *schema.Column) bool { return c.Max != "" })
	twoFormats  = payload("two `formats`", func(c *schema.Column) bool { return len(c.Formats) > 1 })
	zero        = payload("a number that may be 0", func(c *schema.Column) bool { return allows(c, 0) })
	negative    = payload("a number that may be negative", func(c *schema.Column) bool { return allows(c, -1) })
	longDecimal = payload("an unbounded decimal of 18 digits", func(c *schema.Column) bool { return c.Precision >= 18 && c.Max == "" })
	fineDecimal = payload("a decimal with a scale above 2", func(c *schema.Column) bool { return c.Scale > 2 })
)

var (
	intSequence = column("an integer in `sequence_by`", func(s *schema.Source, c *schema.Column) bool {
		return slices.Contains(s.SequenceBy, c.Name) && c.Type == schema.Int
	})
	looseKeyParts = need{"two key columns of varying length", func(s *schema.Source) bool {
		return len(slices.DeleteFunc(s.Pick(s.Key), func(c schema.Column) bool { return c.Type != schema.Int && !isFreeText(&c) })) > 1
	}}
	summerTime = need{"a `timezone` with summer time", func(s *schema.Source) bool {
		return hoursEast(s.CSV.Timezone, time.January) != hoursEast(s.CSV.Timezone, time.July)
	}}
	unlimitedText = payload("free text with no `max_length`", func(c *schema.Column) bool { return isFreeText(c) && c.MaxLength == 0 })
)
