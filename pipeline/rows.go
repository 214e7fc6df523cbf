package pipeline

import (
	"encoding/gob"
	"io"
	"os"

	"github.com/lrrlab/lrrlab/internal/report/result"
)

// shardFile holds a shard's rows with their types, which CSV would lose. Its
// format is versioned by the run.json beside it.
const shardFile = "shard.gob"

type storedTable struct {
	Columns []string
	Rows    [][]storedCell
}

type storedCell struct {
	Kind   result.Kind
	Text   string
	Number float64
}

func writeRows(w io.Writer, table *result.Table) error {
	stored := storedTable{Columns: table.Columns, Rows: make([][]storedCell, len(table.Rows))}
	for i, row := range table.Rows {
		for _, cell := range row {
			stored.Rows[i] = append(stored.Rows[i], storedCell{cell.Kind(), cell.String(), cell.Float()})
		}
	}
	return gob.NewEncoder(w).Encode(stored)
}

func readRows(path string) (*result.Table, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var stored storedTable
	if err := gob.NewDecoder(file).Decode(&stored); err != nil {
		return nil, err
	}
	table := result.NewTable(stored.Columns...)
	for _, row := range stored.Rows {
		cells := make([]result.Cell, len(row))
		for j, cell := range row {
			switch cell.Kind {
			case result.NumberKind:
				cells[j] = result.Number(cell.Number)
			case result.BoolKind:
				cells[j] = result.Bool(cell.Number != 0)
			default:
				cells[j] = result.Text(cell.Text)
			}
		}
		table.Add(cells...)
	}
	return table, nil
}
