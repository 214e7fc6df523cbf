package spectral

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"github.com/lrrlab/lrrlab/core/affinity"
)

// Candidate is a possible number of groups.
type Candidate struct {
	K int
	// Gap is the relative gap after the K-th eigenvalue, from 0 to 1. Evidence is
	// Gap times the modularity that the first K eigenvectors imply.
	Gap, Evidence float64
}

// rules holds the constants by which evidence is judged.
var rules = struct {
	// Without groups, n samples with c neighbours reach an evidence of about
	// noise/√(n√c), and any number of samples reach faint.
	noise, faint float64
	// Samples that fill a space evenly reach filled, whatever n, for more groups
	// than it has dimensions.
	filled float64
	// A group may lose this much of one sample's weight without a sign in its eigenvalue.
	stray float64
	// Below this share of the level of noise, evidence is not worth a guess.
	guess float64
	// Below this multiple of it, evidence leaves k in doubt.
	clear float64
	// Above this level of noise, real groups may go unseen, so one group is in doubt too.
	coarse float64
	// Samples that are this close to their nearest neighbours are alike.
	alike float64
	// A second eigenvalue below this shows a cheap cut, which one group lacks.
	cheapCut float64
	// A runner-up with this share of the best evidence leaves k in doubt.
	closeCall float64
	// No more eigenvalues are needed beyond one this large, or evidence this strong.
	largeValue, strong float64
}{noise: 1.25, faint: 0.04, filled: 0.25, stray: 0.2, guess: 0.5, clear: 2, coarse: 0.1, alike: 0.75, cheapCut: 0.01, closeCall: 0.8, largeValue: 0.15, strong: 0.3}

// lowSpectrum returns enough eigenpairs to make k groups and to judge them, or
// to estimate k if it is 0.
func lowSpectrum(ctx context.Context, w affinity.Operator, k int) (*spectrum, error) {
	if k == 0 {
		return searchSpectrum(ctx, w)
	}
	if k > mostPairs {
		if s, err := spectrumInPieces(ctx, w, max(pieceSize, 8*w.Size()/k)); s != nil || err != nil {
			return s, err
		}
	}
	if affinity.Describe(w).Neighbours == 0 {
		return wholeSpectrum(ctx, w, k+1)
	}
	return wholeSpectrum(ctx, w, max(16, k+k/4))
}

// searchSpectrum takes more eigenpairs until no wider gap can lie beyond them.
func searchSpectrum(ctx context.Context, w affinity.Operator) (*spectrum, error) {
	// A group has about as many members as a sample has neighbours, and at least half as many.
	expected := w.Size() / max(4, affinity.Describe(w).Neighbours)
	inPieces := sync.OnceValues(func() (*spectrum, error) { return spectrumInPieces(ctx, w, pieceSize) })
	if expected > 2*mostPairs {
		if fine, err := inPieces(); err != nil || fine != nil && fine.best() > rules.strong {
			return fine, err
		}
	}
	for count := mostPairs / 2; ; count *= 2 {
		whole, err := wholeSpectrum(ctx, w, count)
		if err != nil || count > 2*expected || whole.values[count-1] > rules.largeValue || whole.best() > rules.strong {
			return whole, err
		}
		if count < mostPairs {
			continue
		}
		switch fine, err := inPieces(); {
		case err != nil || fine != nil && fine.best() > whole.best():
			return fine, err
		case fine != nil:
			return whole, nil
		}
	}
}

func (s *spectrum) best() float64 { return s.candidates()[0].Evidence }

// candidates ranks the numbers of groups from 2. If none has any evidence, it
// returns one group.
//
// A neighbour graph's eigenvalues grow even without groups: in four dimensions,
// the k-th as √k (Weyl's law). Only the part of a gap beyond that growth counts.
// Gaps are between square roots, which bound the cost of a cut (Cheeger's inequality).
func (s *spectrum) candidates() []Candidate {
	const listed = 5
	n, together := s.w.Size(), s.chanceTogether()
	graph := affinity.Describe(s.w)
	dimensions := cmp.Or(graph.Dimensions, n)
	// Cutting a graph into pieces makes gaps of its own among the first values.
	least := 2
	if len(s.blocks) > 1 {
		least = max(mostPairs, 2*len(s.blocks))
	}
	var (
		ranked []Candidate
		leak   float64
	)
	for k := 1; k < len(s.values) && k <= n/2; k++ {
		if leak += s.values[k-1]; k < least {
			continue
		}
		growth, stray := 1.0, rules.stray*float64(k)/float64(n)
		if graph.Neighbours > 0 {
			growth = math.Sqrt(float64(k+1) / float64(k-1))
		}
		gap := 1 - math.Sqrt((growth*s.values[k-1]+stray)/(s.values[k]+stray))
		evidence := max(0, gap) * (1 - together[k-1] - leak/float64(k))
		if evidence > 0 && (k <= dimensions || evidence > rules.filled) {
			ranked = append(ranked, Candidate{k, gap, evidence})
		}
	}
	if ranked == nil {
		return []Candidate{{K: 1}}
	}
	slices.SortStableFunc(ranked, func(a, b Candidate) int { return cmp.Compare(b.Evidence, a.Evidence) })
	return ranked[:min(len(ranked), listed)]
}
