package dataset

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/param"
)

// dominance holds the constants of checkDominant. A feature's size is its
// magnitude over the norm of the smaller features, as a median over samples.
var dominance = struct {
	// Beyond largeSize a feature is refused if it looks like a code, and else gets
	// a warning. Beyond hugeSize it is refused whatever it looks like.
	largeSize, hugeSize float64
	// Values are nearly constant if their range is within this share of their magnitude.
	nearlyConstant float64
	// Features are on one scale if the largest is within this factor of their median.
	oneScale float64
	// At most so many features are named, from so many samples.
	features, samples int
}{largeSize: 2, hugeSize: 30, nearlyConstant: 0.1, oneScale: 3, features: 8, samples: 256}

// checkDominant refuses features that are so much larger than the rest that
// they alone would decide a result, as an ID, a year or a timestamp does. If the
// features will be standardized, it refuses only those that look like IDs.
func checkDominant(set *Set, options Options) error {
	if options.Columns != nil || options.Keep == KeepAll {
		return nil
	}
	order, sizes, oneScale := largestFeatures(set.X)
	describe := func(rank int) *column {
		if set.columns != nil {
			return set.columns[order[rank]]
		}
		return &column{index: order[rank], ofMatrix: true}
	}
	// The largest k features are taken together, since a timestamp would hide a year.
	for k := len(sizes); k > 0; k-- {
		var named []*column
		dominant := 0
		for rank, size := range sizes[k-1] {
			if size <= dominance.largeSize {
				break
			}
			values := set.X.RawRowView(order[rank])
			id, whole, constant := isIdentifier(values), areWholeNumbers(values), isNearlyConstant(values)
			code := len(order) > 2 && len(values) >= minEvidence && (id || whole && (constant || k == 1 && oneScale))
			// Several large fractions that vary are measurements, such as principal components.
			if huge := len(order) > 2 && size > dominance.hugeSize && (k == 1 || whole || constant); !code && !huge {
				break
			}
			if dominant++; !describe(rank).kept && (id || !options.Standardized) {
				named = append(named, describe(rank))
			}
		}
		if dominant == k {
			return dominantError(named, sizes[k-1][k-1], options.Standardized)
		}
	}
	if len(order) > 2 && sizes != nil && sizes[0][0] > dominance.largeSize && !options.Standardized && !describe(0).kept {
		set.Warnings = append(set.Warnings, fmt.Sprintf("%v is %.0f times as large as the other features together: if their units differ, give --features standardize; else --drop %s or --keep %[3]s",
			describe(0), sizes[0][0], describe(0).argument()))
	}
	return nil
}

func dominantError(named []*column, size float64, standardized bool) error {
	if named == nil {
		return nil
	}
	slices.SortFunc(named, func(a, b *column) int { return a.index - b.index })
	var arguments []string
	for _, c := range named {
		arguments = append(arguments, c.argument())
	}
	cause := fmt.Sprintf("would outweigh the other features, being over %.0f times their size", math.Floor(size))
	keep := "to use it, with --features standardize if units differ"
	if standardized {
		cause, keep = "may identify the samples rather than measure them", "to use it"
	}
	return param.Usagef("%s %s: give --drop %s to leave out an ID, a year or a time, or --keep %[3]s %s", describeColumns(named), cause, strings.Join(arguments, ","), keep)
}

// largestFeatures orders the features by their mean share of a sample's squared
// norm. sizes[k-1] holds the sizes of the first k against the rest, and oneScale
// tells whether all but the first are on one scale. An outlying sample changes little.
func largestFeatures(x *mat.Dense) (order []int, sizes [][]float64, oneScale bool) {
	d, n := x.Dims()
	samples := make([][]float64, min(n, dominance.samples, max(minEvidence, 1<<18/d)))
	shares, order := make([]float64, d), make([]int, d)
	for j := range samples {
		samples[j] = mat.Col(nil, j*n/len(samples), x)
		norm := cmp.Or(floats.Norm(samples[j], 2), 1)
		for i, v := range samples[j] {
			shares[i] -= (v / norm) * (v / norm) // negative, to sort the largest first
		}
	}
	floats.Argsort(shares, order)
	nonzero, _ := slices.BinarySearch(shares, 0)
	for k := 1; k <= min(dominance.features, nonzero/2); k++ {
		ratios := make([][]float64, k)
		for _, sample := range samples {
			rest := 0.0
			for _, i := range order[k:] {
				rest += sample[i] * sample[i]
			}
			for rank, i := range order[:k] { // a sparse sample with nothing else gives 0
				ratios[rank] = append(ratios[rank], math.Abs(sample[i])/cmp.Or(math.Sqrt(rest), math.Inf(1)))
			}
		}
		sizes = append(sizes, nil)
		for _, r := range ratios {
			slices.Sort(r)
			sizes[k-1] = append(sizes[k-1], r[(len(r)-1)/2])
		}
	}
	return order, sizes, nonzero > 4 && math.Sqrt(shares[1]/shares[nonzero/2]) <= dominance.oneScale
}

// isIdentifier tells whether values look like IDs or times: they are in order, or are
// whole numbers that never repeat, and either have one length or leave few gaps.
func isIdentifier(values []float64) bool {
	if len(values) < minEvidence {
		return false
	}
	low, high := floats.Min(values), floats.Max(values)
	oneLength := low > 0 && math.Floor(math.Log10(low)) == math.Floor(math.Log10(high))
	return low < high && isSorted(values) ||
		(oneLength || high-low < 2*float64(len(values))) && areWholeNumbers(values) && distinct(values) == len(values)
}

func isNearlyConstant(values []float64) bool {
	return floats.Max(values)-floats.Min(values) <= dominance.nearlyConstant*math.Abs(values[0])
}

func areWholeNumbers(values []float64) bool {
	return values != nil && !slices.ContainsFunc(values, func(v float64) bool { return v != math.Trunc(v) })
}

// isSorted tells whether there are values, and they never fall or never rise.
func isSorted(values []float64) bool {
	return values != nil && (slices.IsSorted(values) || slices.IsSortedFunc(values, func(a, b float64) int { return cmp.Compare(b, a) }))
}
