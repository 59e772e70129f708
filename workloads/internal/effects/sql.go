package effects

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/internal/util/keyerr"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

const sqlKey = "sql"

// sqlKind is `sql: QUERY` with `database: URL`: each row of the query is one effect.
func sqlKind() kind {
	return kind{
		key: sqlKey,
		validate: func(e spec.Effect, _ []spec.Effect) error {
			if e.Database == "" {
				return keyerr.Errorf(sqlKey, "it needs database, %s", databaseExamples)
			}
			if strings.Contains(withBraces(e.Database), "${") {
				return nil // only the run knows its value
			}
			_, err := parseDatabase(e.Database)
			return keyerr.Under("database", err)
		},
		table: func(run Run, e spec.Effect) (Table, error) {
			address, _ := run.program([]string{withBraces(e.Database)})
			d, err := parseDatabase(address[0])
			if err != nil {
				return nil, fmt.Errorf("database: %w", err)
			}
			db, err := d.open()
			return &sqlTable{run: run, database: d, db: db, query: e.Source[sqlKey]}, err
		},
		columns:   true,
		unordered: true,
	}
}

type sqlTable struct {
	run      Run
	database database
	db       *sql.DB
	query    string
}

func (t *sqlTable) Close() error { return t.db.Close() }

func (t *sqlTable) Read(ctx context.Context) ([]Effect, error) {
	// The query runs many times, so it must change nothing.
	tx, err := t.db.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return nil, t.explain("the database cannot be reached", err)
	}
	defer func() { _ = tx.Rollback() }() // it wrote nothing
	rows, err := readRows(ctx, tx, t.query)
	if err != nil {
		return nil, t.explain("the query failed", err)
	}
	return rows, nil
}

func (t *sqlTable) explain(what string, cause error) error {
	message := t.run.Env.Secrets.MaskMessage(cause.Error())
	if t.database.password != "" {
		message = strings.ReplaceAll(message, t.database.password, "***")
	}
	err := errors.New(what + ": " + strings.Join(strings.Fields(message), " "))
	if t.database.notCreatedYet(cause) {
		return notYet{err}
	}
	return err
}

func readRows(ctx context.Context, tx *sql.Tx, query string) (effects []Effect, err error) {
	rows, err := tx.QueryContext(ctx, query)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	columns, err := rows.ColumnTypes()
	if err != nil {
		return nil, err
	}
	values := make([]any, len(columns))
	into := make([]any, len(columns))
	for i, column := range columns {
		into[i] = &values[i]
		if slices.ContainsFunc(columns[:i], func(c *sql.ColumnType) bool { return c.Name() == column.Name() }) {
			return nil, fmt.Errorf("two columns are named %s: rename one with AS", column.Name())
		}
	}
	for size := 0; rows.Next(); {
		if err := rows.Scan(into...); err != nil {
			return nil, err
		}
		row := make(map[string]any, len(columns))
		for i, column := range columns {
			row[column.Name()] = asJSON(values[i], column.DatabaseTypeName())
		}
		body, err := json.Marshal(row)
		if err != nil {
			return nil, err
		}
		if size += len(body); size > maxTableBytes {
			return nil, errTooLarge
		}
		effects = append(effects, Effect{Body: body})
	}
	return effects, rows.Err()
}

// asJSON gives a column's value the type that its user expects. Drivers return exact numbers and JSON as text.
func asJSON(value any, columnType string) any {
	switch v := value.(type) {
	case []byte:
		return asJSON(string(v), columnType)
	case string:
		spelt := slices.Contains([]string{"NUMERIC", "DECIMAL", "JSON", "JSONB"}, columnType)
		if spelt && json.Valid([]byte(v)) {
			return json.RawMessage(v)
		}
		if columnType == "BPCHAR" { // PostgreSQL pads a CHAR(n), and ignores the padding when it compares
			return strings.TrimRight(v, " ")
		}
	case float64:
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return fmt.Sprint(v)
		}
	}
	return value
}
