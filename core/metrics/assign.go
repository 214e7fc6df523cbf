package metrics

import (
	"math"
	"slices"
)

// Assign matches rows to columns one to one so that the matched weights have
// the largest sum, and returns each row's column. With more rows than columns,
// those left over get -1. Every row must have the same length.
//
// It is the Hungarian method by shortest augmenting paths (Jonker and
// Volgenant 1987), and takes time m²n for m ≤ n.
func Assign(weights [][]int) []int {
	if len(weights) == 0 {
		return nil
	}
	return assign(len(weights), len(weights[0]), func(i, j int) int { return weights[i][j] })
}

func assign(rows, columns int, weight func(i, j int) int) []int {
	columnOf := slices.Repeat([]int{-1}, rows)
	if rows > columns {
		return match(columns, rows, func(j, i int) int { return -weight(i, j) })
	}
	for j, i := range match(rows, columns, func(i, j int) int { return -weight(i, j) }) {
		if i >= 0 {
			columnOf[i] = j
		}
	}
	return columnOf
}

// match gives every row a column at the least total cost, for rows ≤ columns,
// and returns each column's row or -1.
func match(rows, columns int, cost func(i, j int) int) []int {
	var (
		rowOf       = slices.Repeat([]int{-1}, columns)
		rowPrice    = make([]int, rows)
		columnPrice = make([]int, columns)
		distance    = make([]int, columns)
		cameFrom    = make([]int, columns)
		settled     = make([]bool, columns)
	)
	for start := range rows {
		for j := range columns {
			distance[j], settled[j] = math.MaxInt, false
		}
		// Dijkstra's search from the new row to the nearest free column.
		row, column, reached := start, -1, 0
		for row >= 0 {
			nearest := -1
			for j := range columns {
				if settled[j] {
					continue
				}
				if d := reached + cost(row, j) - rowPrice[row] - columnPrice[j]; d < distance[j] {
					distance[j], cameFrom[j] = d, column
				}
				if nearest < 0 || distance[j] < distance[nearest] || distance[j] == distance[nearest] && rowOf[j] < 0 {
					nearest = j
				}
			}
			settled[nearest] = true
			row, column, reached = rowOf[nearest], nearest, distance[nearest]
		}
		// New prices keep every reduced cost non-negative for the next search.
		rowPrice[start] += reached
		for j, i := range rowOf {
			if settled[j] && i >= 0 {
				rowPrice[i] += reached - distance[j]
				columnPrice[j] -= reached - distance[j]
			}
		}
		for ; cameFrom[column] >= 0; column = cameFrom[column] {
			rowOf[column] = rowOf[cameFrom[column]]
		}
		rowOf[column] = start
	}
	return rowOf
}
