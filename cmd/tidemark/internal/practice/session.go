package practice

import (
	"context"
	"database/sql"
	"fmt"
	"time"
)

// session is one connection, as one run of a pipeline has.
type session struct{ *sql.Conn }

// Rows is the result of a query, as text. NULL is the empty string.
type Rows struct {
	Columns []string
	Cells   [][]string
}

func (s session) execute(ctx context.Context, script []statement, p parameters) error {
	for _, statement := range script {
		text, err := p.fill(statement)
		if err == nil {
			_, err = s.ExecContext(ctx, text)
		}
		if err != nil {
			return statement.failed(err)
		}
	}
	return nil
}

// query returns the rows of all of a script's statements.
func (s session) query(ctx context.Context, script []statement, p parameters) (*Rows, error) {
	var all Rows
	for _, statement := range script {
		text, err := p.fill(statement)
		if err == nil {
			err = s.collect(ctx, text, &all)
		}
		if err != nil {
			return nil, statement.failed(err)
		}
	}
	return &all, nil
}

func (s session) collect(ctx context.Context, query string, into *Rows) error {
	rows, err := s.QueryContext(ctx, query)
	if err != nil {
		return err
	}
	defer rows.Close()
	if into.Columns, err = rows.Columns(); err != nil {
		return err
	}
	values := make([]any, len(into.Columns))
	for i := range values {
		values[i] = new(any)
	}
	for rows.Next() {
		if err := rows.Scan(values...); err != nil {
			return err
		}
		row := make([]string, len(values))
		for i, value := range values {
			row[i] = asText(*value.(*any))
		}
		into.Cells = append(into.Cells, row)
	}
	return rows.Err()
}

func asText(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case time.Time:
		return sqlTime(value)
	}
	return fmt.Sprint(value)
}
