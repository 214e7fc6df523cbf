package naming

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/maruel/natural"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/system/memory"
)

// kernels are compared by [Rate]. The first serves where there is nothing to
// compare by. A Gamma of 0.1 is nearly linear, and suits subspaces.
var kernels = []Kernel{{1, 0.01, false}, {0.1, 0.01, false}, {0.1, 0.3, false}, {1, 0.3, false}, {5, 0.03, false}}

// Rating tells how well known samples name one another in some features.
type Rating struct {
	Kernel
	// Error is the mean squared error of the shares of a sample that is left out
	// (Allen's PRESS, 1974). It is 0 unless the labels are [Comparable].
	Error float64
	// Spread is the root mean square distance between the samples.
	Spread float64
}

// Comparable tells whether there are two names, and one of them has two samples.
func Comparable(labels []string) bool {
	names := len(namesOf(labels))
	return 1 < names && names < len(labels)
}

func namesOf(labels []string) []string {
	names := slices.Compact(slices.Sorted(slices.Values(labels)))
	slices.SortStableFunc(names, natural.Compare)
	return names
}

// Rate finds the kernel with the least error for the columns of x.
func Rate(ctx context.Context, x *mat.Dense, labels []string) (Rating, error) {
	p := newProblem(x, labels)
	best := Rating{Kernel: kernels[0], Spread: p.Spread}
	if !Comparable(labels) {
		return best, nil
	}
	best.Error = math.Inf(1)
	for _, kernel := range kernels {
		if err := p.solve(ctx, kernel); err != nil {
			return best, err
		}
		// The error of a sample that is left out is its weights over its diagonal entry.
		var errors []float64
		for i, length := range linalg.RowNorms(linalg.Dense(p.Weights.Matrix)) {
			if len(p.members[p.NameOf[i]]) > 1 {
				errors = append(errors, length/p.inverse.At(i, i))
			}
		}
		if mean := floats.Dot(errors, errors) / float64(len(errors)); mean < best.Error {
			best.Kernel, best.Error = kernel, mean
		}
	}
	return best, nil
}

// Variation returns the median distance between two columns of x that share a
// name, relative to the root mean square distance between any two.
func Variation(x *mat.Dense, labels []string) float64 {
	var distances []float64
	p := newProblem(x, labels)
	for _, own := range p.members {
		for k, i := range own[1:] {
			distances = append(distances, math.Sqrt(p.distances.At(i, own[k/2])))
		}
	}
	return linalg.Median(distances)
}

// HeldOut holds what the known samples get while they are left out.
type HeldOut struct {
	// Members has the score of each sample that shares its name, left out alone.
	Members []float64
	// Expected are as many ascending scores, which bound those of new members whether
	// they are spread over the names as the known samples are, or evenly.
	Expected []float64
	// Misnamed lists those of them that get another name, as columns of x.
	Misnamed []int
	// Strangers has each sample's score while its whole name is left out. It is nil
	// with fewer than three names, since the rest would then score on another scale.
	Strangers []float64
}

// Learn makes a classifier of the columns of x, each of which has a label. Its
// time is cubic in their number.
func Learn(ctx context.Context, x *mat.Dense, labels []string, kernel Kernel) (*Classifier, HeldOut, error) {
	var held HeldOut
	d, n := x.Dims()
	if err := memory.Check(8*float64(n)*float64(6*n+d), fmt.Sprintf("learning from %d known samples", n), "give fewer"); err != nil {
		return nil, held, err
	}
	p := newProblem(x, labels)
	if err := p.solve(ctx, kernel); err != nil {
		return nil, held, err
	}
	var weights []float64
	for i, name := range p.NameOf {
		if own := p.members[name]; len(own) > 1 {
			verdict := p.leaveOut([]int{i})[0]
			if held.Members = append(held.Members, verdict.Score); verdict.Name != name {
				held.Misnamed = append(held.Misnamed, i)
			}
			weights = append(weights, 1/float64(len(own)))
		}
	}
	held.Expected = p.expected(held.Members, weights)
	for name := 0; len(p.Names) > 2 && name < len(p.Names) && ctx.Err() == nil; name++ {
		for _, verdict := range p.leaveOut(p.members[name]) {
			held.Strangers = append(held.Strangers, verdict.Score)
		}
	}
	return p.Classifier, held, ctx.Err()
}

// expected takes the members' scores, with weights that give each name 1. Names of
// one sample borrow the scores that the others get when they are cut down to one.
func (p *problem) expected(members, weights []float64) []float64 {
	scores, shared := slices.Clone(members), math.Round(floats.Sum(weights))
	for _, own := range p.members {
		if lone := float64(len(p.Names)) - shared; len(own) > 1 && lone > 0 {
			for _, verdict := range p.leaveOut(own[1:]) {
				scores, weights = append(scores, verdict.Score), append(weights, lone/shared/float64(len(own)-1))
			}
		}
	}
	stat.SortWeighted(scores, weights)
	expected := slices.Sorted(slices.Values(members))
	for i := range expected {
		// At a share of exactly 1, rounding can make gonum panic.
		expected[i] = max(expected[i], stat.Quantile((float64(i+1)-1e-6)/float64(len(expected)), stat.Empirical, scores, weights))
	}
	return expected
}

// A problem is a classifier while it is learned.
type problem struct {
	*Classifier
	members [][]int
	// distances are squared, and inverse is that of the kernel matrix with its ridge.
	distances, inverse *mat.Dense
}

func newProblem(x *mat.Dense, labels []string) *problem {
	d, n := x.Dims()
	c := &Classifier{Names: namesOf(labels), Mean: make([]float64, d)}
	p, places := &problem{Classifier: c, members: make([][]int, len(c.Names))}, map[string]int{}
	for place, name := range c.Names {
		places[name] = place
	}
	for i, label := range labels {
		c.NameOf, p.members[places[label]] = append(c.NameOf, places[label]), append(p.members[places[label]], i)
	}
	deviations, row := make([]float64, d), make([]float64, n)
	for j := range c.Mean {
		c.Mean[j] = floats.Sum(mat.Row(row, j, x)) / float64(n)
		floats.AddConst(-c.Mean[j], row)
		deviations[j] = linalg.Norm(row)
	}
	c.Spread = cmp.Or(linalg.Norm(deviations)*math.Sqrt(2/float64(n)), 1)
	known := c.scaled(x)
	lengths := linalg.RowNorms(known)
	c.Known, p.distances = linalg.Store(known), squaredDistances(linalg.Gram(known), lengths, lengths)
	return p
}

func (p *problem) solve(ctx context.Context, kernel Kernel) error {
	p.Kernel, p.inverse = kernel, kernel.values(p.distances)
	for i := range p.NameOf {
		p.inverse.Set(i, i, 1+kernel.Gamma*kernel.Ridge)
	}
	if invert(p.inverse); !linalg.IsFinite(p.inverse) {
		return errors.New("the known samples' features are too large to compare: scale them down")
	}
	p.Weights = linalg.Store(mat.NewDense(len(p.NameOf), len(p.Names), nil))
	p.Weights.EachRow(func(i int, weights []float64) {
		for j, value := range p.inverse.RawRowView(i) {
			weights[p.NameOf[j]] += value
		}
	})
	return ctx.Err()
}

// leaveOut judges some samples of one name by the rest.
// Their shares fall short by their weights, times the inverse of their block of
// p.inverse (An, Liu and Venkatesh 2007).
func (p *problem) leaveOut(samples []int) []Verdict {
	block := linalg.SelectColumns(linalg.SelectRows(p.inverse, samples), samples)
	invert(block)
	errors, verdicts := linalg.Product(block, linalg.SelectRows(linalg.Dense(p.Weights.Matrix), samples)), make([]Verdict, len(samples))
	for k, i := range samples {
		shares, distances := errors.RawRowView(k), slices.Clone(p.distances.RawRowView(i))
		floats.Scale(-1, shares)
		shares[p.NameOf[i]]++
		for _, j := range samples {
			distances[j] = math.Inf(1)
		}
		verdicts[k] = p.judge(shares, distances)
	}
	return verdicts
}

// invert overwrites a positive definite matrix with its inverse, by halves and a
// Schur complement. That is all products, and several times faster than gonum's.
func invert(m *mat.Dense) {
	n := m.RawMatrix().Rows
	if n == 1 {
		m.Set(0, 0, 1/m.At(0, 0))
		return
	}
	part := func(top, bottom, left, right int) *mat.Dense { return m.Slice(top, bottom, left, right).(*mat.Dense) }
	a, b, c, d := part(0, n/2, 0, n/2), part(0, n/2, n/2, n), part(n/2, n, 0, n/2), part(n/2, n, n/2, n)
	invert(a)
	solved := linalg.Product(a, b)
	linalg.AddProduct(d, -1, c, solved)
	invert(d)
	b.Zero()
	linalg.AddProduct(b, -1, solved, d)
	linalg.AddProduct(a, -1, b, solved.T())
	c.Copy(linalg.Transposed(b))
}
