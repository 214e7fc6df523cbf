package spectral

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/lrrlab/lrrlab/core/affinity"
)

// Candidate is a possible number of groups.
type Candidate struct {
	K int
	// Gap is the relative gap after the K-th eigenvalue, from 0 to 1. Evidence is
	// Gap times the modularity that the first K eigenvectors imply.
	Gap, Evidence float64
}

// chance returns the evidence that a neighbour graph without groups reaches.
func chance(w affinity.Operator) float64 {
	count := affinity.Describe(w).Neighbours
	if count == 0 {
		return 0
	}
	return max(0.04, 1.25/math.Sqrt(float64(w.Size())*math.Sqrt(float64(count))))
}

// lowSpectrum returns enough eigenpairs to make k groups and to judge them. For a k
// of 0 it takes more until no wider gap can lie beyond them.
func lowSpectrum(ctx context.Context, w affinity.Operator, k int) (s spectrum, err error) {
	const largeValue, strong = 0.15, 0.3
	count := k + 1
	if k == 0 {
		count = mostPairs / 2
	} else if affinity.GraphOf(w) != nil {
		count = max(16, k+k/4)
	}
	for s.w = w; ; count *= 2 {
		s.Eigen, err = laplacianPairs(ctx, w, count)
		if err != nil || k > 0 || 2*count > w.Size() || s.Values[count-1] > largeValue || s.candidates()[0].Evidence > strong {
			return s, err
		}
	}
}

// candidates ranks the numbers of groups from 2. If none has any evidence, it
// returns one group.
//
// A neighbour graph's eigenvalues grow even without groups: in four dimensions,
// the k-th as √k (Weyl's law). Only the part of a gap beyond that growth counts.
// Gaps are between square roots, which bound the cost of a cut (Cheeger's inequality).
func (s spectrum) candidates() []Candidate {
	// A group may lose a share, strayed, of one sample's weight without a sign in its eigenvalue.
	const listed, strayed = 5, 0.2
	n, together := s.w.Size(), s.chanceTogether()
	var (
		ranked []Candidate
		leak   float64
	)
	for k := 1; k < len(s.Values) && k <= n/2; k++ {
		if leak += s.Values[k-1]; k == 1 {
			continue
		}
		growth, stray := 1.0, strayed*float64(k)/float64(n)
		if affinity.GraphOf(s.w) != nil {
			growth = math.Sqrt(float64(k+1) / float64(k-1))
		}
		gap := 1 - math.Sqrt((growth*s.Values[k-1]+stray)/(s.Values[k]+stray))
		evidence := max(0, gap) * (1 - together[k-1] - leak/float64(k))
		if evidence > 0 {
			ranked = append(ranked, Candidate{k, gap, evidence})
		}
	}
	if ranked == nil {
		return []Candidate{{K: 1}}
	}
	slices.SortStableFunc(ranked, func(a, b Candidate) int { return cmp.Compare(b.Evidence, a.Evidence) })
	return ranked[:min(len(ranked), listed)]
}
