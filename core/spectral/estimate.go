package spectral

import (
	"cmp"
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core/affinity"
	"github.com/lrrlab/lrrlab/internal/linalg"
)

// maxEstimate is the most groups that [Cluster] considers when k is not given.
const maxEstimate = 255

// Candidate is a possible number of groups.
type Candidate struct {
	K int
	// Evidence runs from 0 to 1: the relative gap after the K-th eigenvalue,
	// times the modularity that the first K imply.
	Evidence float64
}

const (
	faintEvidence  = 0.2
	weakEvidence   = 0.3
	strongEvidence = 0.5
)

// spectrum returns enough of the Laplacian's lowest eigenpairs to make k groups
// and to judge them, or to estimate k if it is 0.
func spectrum(ctx context.Context, w affinity.Operator, k int) (linalg.Eigen, error) {
	if k > 0 && affinity.Describe(w).Closeness == nil {
		return laplacianPairs(ctx, w, k+1)
	}
	if k > 0 {
		return laplacianPairs(ctx, w, max(16, k+spare(k)+1))
	}
	for count := 64; ; count *= 2 {
		top, err := laplacianPairs(ctx, w, count)
		if err != nil {
			return top, err
		}
		// While the last eigenvalue is small, a wider gap may lie beyond it.
		last, best := top.Values[len(top.Values)-1], candidates(w, top)[0].Evidence
		settled := last > 0.15 || last > 0.03 && best > weakEvidence || best > strongEvidence
		if settled || count > min(maxEstimate, w.Size()/2) {
			return top, nil
		}
	}
}

// spare is how many groups beyond a given k are looked for.
func spare(k int) int { return 2 + k/6 }

// candidates ranks the numbers of groups by the lowest eigenpairs of w's
// Laplacian.
func candidates(w affinity.Operator, top linalg.Eigen) []Candidate {
	const (
		// Gaps between eigenvalues below this size come from single edges.
		resolution = 0.003
		cliff      = 8
		listed     = 5
	)
	var (
		ranked []Candidate
		leak   float64
	)
	values, together := top.Values, chanceTogether(w, top.Vectors)
	for k := 1; k < len(values) && k <= max(1, w.Size()/2); k++ {
		leak += values[k-1]
		gap := (values[k] - values[k-1]) / (values[k] + resolution)
		modularity := 1 - together[k-1] - leak/float64(k)
		// Pieces with next to no weight between them are groups, however few.
		apart := 0.8 * (1 - cliff*(values[k-1]+2e-5)/values[k])
		if evidence := max(gap*modularity, apart); evidence > 0 && k > 1 {
			ranked = append(ranked, Candidate{k, evidence})
		}
	}
	if ranked == nil {
		return []Candidate{{K: 1}}
	}
	slices.SortStableFunc(ranked, func(a, b Candidate) int { return cmp.Compare(b.Evidence, a.Evidence) })
	return ranked[:min(len(ranked), listed)]
}

// chanceTogether returns, for 1, 2, ... groups, the chance that two samples drawn
// by weight share one. No grouping is needed: a sample's row of the first k
// eigenvectors has, as its squared length, the sample's share of its group.
func chanceTogether(w affinity.Operator, vectors *mat.Dense) []float64 {
	shares := affinity.Degrees(w)
	normalize(shares, 1)
	chances := make([]float64, vectors.RawMatrix().Cols)
	for i, share := range shares {
		var ofGroup float64
		for k, v := range vectors.RawRowView(i) {
			ofGroup += v * v
			chances[k] += share * share / max(share, ofGroup)
		}
	}
	return chances
}

func isDoubtful(ranked []Candidate) bool {
	const closeCall = 0.8
	best := ranked[0].Evidence
	return best < weakEvidence || len(ranked) > 1 && ranked[1].Evidence > closeCall*best
}

// isUnclear tells whether a neighbour graph lacks groups: no number of them
// stands out and no cut is cheap, or most samples have no close neighbour and
// the evidence is no more than chance gives a small set.
func isUnclear(g *Grouping, closeness float64) bool {
	const (
		cheapCut = 0.025
		distant  = 0.5
	)
	best, hasCheapCut := g.Candidates[0].Evidence, len(g.Spectrum) > 1 && g.Spectrum[1] < cheapCut
	return best < faintEvidence && !hasCheapCut || best < strongEvidence && closeness < distant
}
