package naming

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/numeric/nearest"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

// Doubt is what the other points say of one label of a point.
type Doubt struct {
	// Rival is the other name with the largest share, and Example its nearest point.
	Rival   string
	Example int
	// Margin is the rival's share less the label's: about −1 for a sure label, and 1 for a wrong one.
	Margin float64
}

// Suspect is the margin above which a label is more likely wrong than right.
const Suspect = 0.15

// Review judges the labels of each point while that is left out. A point may have none,
// or several, of which the first teaches. Many points are cut into cells, each of
// which is judged with its members' neighbours, so the time is linear in their number.
func Review(ctx context.Context, points nearest.Points, neighbours [][]nearest.Neighbour, labels [][]string, k Kernel) ([][]Doubt, error) {
	const mostAtOnce, cellSize, blockSize = 2500, 256, 768
	labelled := slices.DeleteFunc(linalg.Span(0, points.Rows), func(i int) bool { return labels[i] == nil })
	cells, doubts := [][]int{labelled}, make([][]Doubt, points.Rows)
	if len(labelled) > mostAtOnce {
		all, _, err := nearest.Cells(ctx, points, cellSize, false)
		if err != nil {
			return nil, err
		}
		cells = nil
		for _, cell := range all {
			cells = slices.AppendSeq(cells, slices.Chunk(slices.DeleteFunc(cell, func(i int) bool { return labels[i] == nil }), 2*cellSize))
		}
	}
	return doubts, work.Each(ctx, len(cells), func(c int) error {
		block, taken := slices.Clone(cells[c]), map[int]bool{}
		for _, i := range block {
			taken[i] = true
		}
		for rank := range len(neighbours[block[0]]) {
			for _, i := range cells[c] {
				if j := int(neighbours[i][min(rank, len(neighbours[i])-1)].Index); labels[j] != nil && !taken[j] && (rank < 2 || len(block) < blockSize) {
					block, taken[j] = append(block, j), true
				}
			}
		}
		taught := make([]string, len(block))
		for j, i := range block {
			taught[j] = labels[i][0]
		}
		p := newProblem(linalg.Dense(kernel.Clone[float64](nearest.Select(points, block).T())), taught)
		if err := p.solve(ctx, k); err != nil {
			return err
		}
		shares := p.sharesByOthers()
		for j, i := range cells[c] {
			for _, label := range labels[i] {
				d := p.doubt(j, slices.Index(p.Names, label), shares.RawRowView(j))
				d.Example = block[d.Example]
				doubts[i] = append(doubts[i], d)
			}
		}
		core.ReportProgress(ctx, "checking labels", float64(c+1)/float64(len(cells)))
		return nil
	})
}

// sharesByOthers has a row for each sample: its shares while it is left out. They
// are found twice, and the second time a suspect teaches its shares in place of its label.
func (p *problem) sharesByOthers() *mat.Dense {
	targets := mat.NewDense(len(p.NameOf), len(p.Names), nil)
	for i, name := range p.NameOf {
		targets.Set(i, name, 1)
	}
	leftOut := func() *mat.Dense {
		shares := linalg.Product(p.inverse, targets)
		linalg.EachRow(shares, func(i int, row []float64) {
			floats.AddScaledTo(row, targets.RawRowView(i), -1/p.inverse.At(i, i), row)
		})
		return shares
	}
	linalg.EachRow(leftOut(), func(i int, shares []float64) {
		if floats.Max(shares)-shares[p.NameOf[i]] > Suspect {
			targets.SetRow(i, shares)
		}
	})
	return leftOut()
}

// doubt takes a sample, its label's place among the names or −1, and its shares.
func (p *problem) doubt(i, label int, shares []float64) Doubt {
	var d Doubt
	best, distances := math.Inf(-1), p.distances.RawRowView(i)
	for j, name := range p.NameOf {
		if j != i && name != label && (shares[name] > best || shares[name] == best && distances[j] < distances[d.Example]) {
			d.Rival, d.Example, best = p.Names[name], j, shares[name]
		}
	}
	if d.Margin = max(0, best); label >= 0 {
		d.Margin -= shares[label]
	}
	return d
}
