package main

import (
	"encoding/json"
	"fmt"
	"math"
	"path/filepath"

	"github.com/lrrlab/lrrlab/internal/report/result"
	"github.com/lrrlab/lrrlab/internal/system/disk"
	"github.com/lrrlab/lrrlab/pipeline"
)

// printJSON prints a run's result for another program, on a line of its own.
func printJSON(finished *pipeline.Finished) error {
	type column struct {
		Name  string `json:"name"`
		Cells []any  `json:"cells"`
	}
	printed := struct {
		Folder  string             `json:"folder"`
		Summary []string           `json:"summary"`
		Metrics map[string]float64 `json:"metrics"`
		Table   []column           `json:"table"`
	}{Summary: append([]string{}, finished.Summary...), Metrics: finished.Record.Metrics, Table: []column{}}
	var err error
	if printed.Folder, err = filepath.Abs(finished.Out); err != nil {
		return err
	}
	if table := finished.Table; table != nil {
		for j, name := range table.Columns {
			cells := make([]any, len(table.Rows))
			for i, row := range table.Rows {
				cells[i] = jsonValue(row[j])
			}
			printed.Table = append(printed.Table, column{name, cells})
		}
	}
	line, err := json.Marshal(printed)
	if err == nil {
		_, err = fmt.Printf("\n%s\n", line)
	}
	return err
}

func jsonValue(cell result.Cell) any {
	switch number := cell.Float(); {
	case cell.Kind() == result.EmptyKind:
		return nil
	case cell.Kind() == result.TextKind:
		return disk.Escape(cell.String())
	case cell.Kind() == result.BoolKind:
		return number != 0
	case math.IsInf(number, 0): // JSON has no infinity, but this reads as one
		return json.Number(fmt.Sprint(math.Copysign(1, number), "e999"))
	default:
		return number
	}
}
