package gallery

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/maruel/natural"

	"github.com/lrrlab/lrrlab/core/affinity"
	"github.com/lrrlab/lrrlab/internal/report/chart"
	"github.com/lrrlab/lrrlab/internal/report/result"
)

// Group is the items that share a number or name. Group 0 holds those set aside.
type Group struct {
	Name    result.Cell
	Members []int
}

// GroupBy groups items by their names, in natural order. The members are in
// input order or, if rank is not nil, highest rank first.
func GroupBy(names []result.Cell, rank []float64) []Group {
	members := map[result.Cell][]int{}
	for i, name := range names {
		members[name] = append(members[name], i)
	}
	var groups []Group
	for name, items := range members {
		if rank != nil {
			slices.SortFunc(items, func(a, b int) int { return cmp.Or(cmp.Compare(rank[b], rank[a]), a-b) })
		}
		groups = append(groups, Group{Name: name, Members: items})
	}
	slices.SortFunc(groups, func(a, b Group) int {
		return cmp.Or(cmp.Compare(a.Name.Float(), b.Name.Float()), natural.Compare(a.Name.String(), b.Name.String()), a.Members[0]-b.Members[0])
	})
	return groups
}

// Color keeps a numbered group's colour the same from one plot to the next.
func (g Group) Color() int {
	if number := g.Name.Float(); g.Name.Kind() == result.NumberKind && number == math.Trunc(number) && math.Abs(number) < 1e6 {
		return cmp.Or(int(number), chart.Grey)
	}
	return 0
}

func (g Group) isAside() bool { return g.Name == result.Number(0) }

// Affinity draws w with its samples sorted by group.
func Affinity(ctx context.Context, w affinity.Operator, groups []Group) (chart.HeatMap, error) {
	if groups[0].isAside() {
		groups = append(groups[1:], Group{Name: result.Text("aside"), Members: groups[0].Members})
	}
	// Each row of the picture costs a product with the affinity.
	size := min(w.Size(), max(96, min(300, 4_000_000/w.Size())))
	var order []int
	names := make([]string, size)
	for _, group := range groups {
		names[(len(order)+len(group.Members)/2)*size/w.Size()] = group.Name.String()
		order = append(order, group.Members...)
	}
	pooled, err := affinity.Pooled(ctx, w, order, size)
	if err != nil {
		return chart.HeatMap{}, err
	}
	// A few heavy weights would otherwise leave all the rest white.
	colors := chart.Axis{Min: new(0.0)}
	weights := slices.DeleteFunc(slices.Sorted(slices.Values(pooled.RawMatrix().Data)), func(v float64) bool { return v <= 0 })
	if len(weights) > 0 {
		colors.Max = &weights[max(len(weights)*9/10, len(weights)-size*size/(4*len(groups))-1)]
	}
	return chart.HeatMap{Values: pooled, Color: colors, Columns: chart.Axis{Names: names}, Rows: chart.Axis{Names: names}}, nil
}
