package result

import (
	"math"
	"strconv"
	"testing"

	"github.com/lrrlab/lrrlab/internal/system/work"
)

func TestCellText(t *testing.T) {
	for _, c := range []struct {
		cell        Cell
		full, brief string
	}{
		{Cell{}, "", ""},
		{Number(math.NaN()), "", ""},
		{Number(math.Copysign(0, -1)), "0", "0"},
		{Number(20240131), "20240131", "20240131"},
		{Number(12345.678), "12345.678", "12346"},
		{Number(1.23456e-7), "1.23456e-07", "1.235e-07"},
		{Bool(false), "false", "false"},
		{Text("a\n\x1b[2J\xff"), "a\n\x1b[2J\xff", "a\ufffd\ufffd[2J\ufffd"},
	} {
		if c.cell.String() != c.full || c.cell.Brief() != c.brief {
			t.Errorf("got %q and %q, want %q and %q", c.cell.String(), c.cell.Brief(), c.full, c.brief)
		}
	}
}

func TestNumbersReadBackExactly(t *testing.T) {
	random := work.Rand(1, "cells", 0)
	for range 2000 {
		v := random.NormFloat64() * math.Pow10(random.IntN(60)-30)
		if back, err := strconv.ParseFloat(Number(v).String(), 64); err != nil || back != v {
			t.Fatalf("%v reads back as %v: %v", v, back, err)
		}
	}
}
