package practice

import (
	"bytes"
	"context"
	"crypto/sha256"
	"database/sql/driver"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/tidemark/tidemark/internal/records"
	"github.com/tidemark/tidemark/sim"
)

// landingTables hold the landing folder. The macro is Spark's function, which DuckDB lacks.
const landingTables = `
SET GLOBAL TimeZone = 'UTC';
CREATE TABLE files (source STRING, file STRING, modified_at TIMESTAMP, checksum STRING);
CREATE TABLE cells (file STRING, line INT, position INT, header STRING, value STRING);
CREATE MACRO to_utc_timestamp(wall, zone_name) AS timezone('UTC', timezone(zone_name, CAST(wall AS TIMESTAMP)));`

// deliver puts a file in the landing tables, in place of its earlier version.
func (s session) deliver(ctx context.Context, month *sim.Month, d sim.Delivery) error {
	content, err := os.ReadFile(month.File(d))
	if err != nil {
		return err
	}
	text, err := decodeText(content)
	if err != nil {
		return fmt.Errorf("%s: %w", month.File(d), err)
	}
	for _, table := range []string{"files", "cells"} {
		if _, err := s.ExecContext(ctx, "DELETE FROM "+table+" WHERE file = ?", d.Path); err != nil {
			return err
		}
	}
	sum := sha256.Sum256(content)
	return errors.Join(
		s.appendRows("files", [][]driver.Value{{d.Source, d.Path, d.ModTime, hex.EncodeToString(sum[:])}}),
		s.appendRows("cells", readCells(d.Path, text)),
	)
}

// decodeText gives UTF-8 with no BOM, whatever saved the file.
func decodeText(content []byte) ([]byte, error) {
	reader, err := records.Open(bytes.NewReader(content), "")
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	block, all, err := reader.Peek(3*len(content) + 1)
	if err == nil && !all {
		err = errors.New("it is not a text file")
	}
	return bytes.Clone(block.Text), err
}

func readCells(file string, text []byte) (rows [][]driver.Value) {
	first, _, _ := bytes.Cut(text, []byte("\n"))
	delimiter := slices.MaxFunc([]byte(records.Delimiters), func(a, b byte) int {
		return bytes.Count(first, []byte{a}) - bytes.Count(first, []byte{b})
	})
	var parser records.Parser
	parser.Reset(records.Block{Text: text, Line: 1}, records.Dialect{Delimiter: delimiter})
	var headers []string
	if parser.Next() {
		for _, cell := range parser.Cells {
			headers = append(headers, string(cell))
		}
	}
	for parser.Next() {
		for i, cell := range parser.Cells[:min(len(headers), len(parser.Cells))] {
			var value driver.Value
			// In a row of the wrong width, no cell can be trusted to be in its column.
			if len(cell) > 0 && len(parser.Cells) == len(headers) {
				value = string(cell)
			}
			rows = append(rows, []driver.Value{file, int32(parser.Line), int32(i + 1), headers[i], value})
		}
	}
	return rows
}
