package gallery

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/dustin/go-humanize/english"
	"github.com/maruel/natural"

	"github.com/lrrlab/lrrlab/core/affinity"
	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/chart"
	"github.com/lrrlab/lrrlab/result"
)

const (
	// maxTiles is the most thumbnails in a section; fewer fit of larger pictures.
	maxTiles = 3000
	// leastTiles is the least that is shown of a group, which limits the groups.
	leastTiles = 6
)

// Group is the items that share a number or name. Group 0 holds those set aside.
type Group struct {
	Name    result.Cell
	Members []int
	// Remark is added to its heading.
	Remark string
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

func (g Group) heading() (title, note string) {
	if title = g.Name.String(); title == "" {
		return "", ""
	}
	if g.Name.Kind() == result.NumberKind {
		title = "Group " + title
	}
	if note = english.Plural(len(g.Members), "sample", ""); g.Remark != "" {
		note += " · " + g.Remark
	}
	return title, note
}

// AddGalleries adds a gallery for each group, with pictures of the given side.
// There is a tile for each of the album's items.
func (a Album) AddGalleries(ctx context.Context, section *result.Section, tiles []result.Tile, groups []Group, side int) error {
	const area = features.ThumbnailSize * features.ThumbnailSize
	groups = slices.DeleteFunc(groups, Group.isAside)
	budget := max(leastTiles, maxTiles*area/max(area, side*side))
	if most := budget / leastTiles; len(groups) > most {
		section.Text += fmt.Sprintf("\n\nThe first %d of %d groups are shown.", most, len(groups))
		groups = groups[:most]
	}
	limit := groupLimit(groups, budget)
	for _, group := range groups {
		gallery := result.Gallery{Size: side}
		gallery.Title, gallery.Note = group.heading()
		// The end of a group holds its doubtful members, so the middle is left out.
		shown, omitted, head := group.Members, max(0, len(group.Members)-limit), limit-limit/3
		if omitted > 0 {
			shown = slices.Concat(shown[:head], shown[head+omitted:])
		}
		pictures, err := a.load(ctx, shown, side)
		if err != nil {
			return err
		}
		for k, item := range shown {
			tile := tiles[item]
			if tile.Pictures = pictures[k]; k == head {
				tile.Omitted = omitted
			}
			gallery.Tiles = append(gallery.Tiles, tile)
		}
		section.Galleries = append(section.Galleries, gallery)
	}
	return nil
}

// groupLimit returns the most members that any group may show within a budget.
func groupLimit(groups []Group, budget int) int {
	return sort.Search(budget, func(limit int) bool {
		total := 0
		for _, group := range groups {
			total += min(limit+1, len(group.Members))
		}
		return total > budget
	})
}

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
