package metrics

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// ErrOneClass says that a ranking cannot be scored because the labels mark
// every sample as an outlier, or none.
var ErrOneClass = errors.New("a ranking can be scored only if the labels hold both outliers and other samples")

// Curve is a receiver operating characteristic, from (0, 0) to (1, 1). Point
// i+1 flags the samples whose score is at least Thresholds[i].
type Curve struct {
	FalsePositiveRate, TruePositiveRate []float64
	// Thresholds are the distinct scores, descending.
	Thresholds []float64
}

// Area is the area under the curve.
func (c *Curve) Area() float64 {
	var area float64
	for i := range c.Thresholds {
		area += (c.FalsePositiveRate[i+1] - c.FalsePositiveRate[i]) * (c.TruePositiveRate[i+1] + c.TruePositiveRate[i]) / 2
	}
	return min(1, area)
}

// ROC traces how well high scores pick out the samples that truth marks.
// Tied scores make one diagonal step, so the order of samples does not matter.
func ROC(truth []bool, scores []float64) (*Curve, error) {
	if err := checkPaired(len(truth), len(scores)); err != nil {
		return nil, err
	}
	var positives, negatives []float64
	for i, score := range scores {
		switch {
		case math.IsNaN(score) || math.IsInf(score, 0):
			return nil, fmt.Errorf("the score of sample %d is %v: fill in or remove it", i+1, score)
		case truth[i]:
			positives = append(positives, score)
		default:
			negatives = append(negatives, score)
		}
	}
	if len(positives) == 0 || len(negatives) == 0 {
		return nil, ErrOneClass
	}
	slices.Sort(positives)
	slices.Sort(negatives)

	curve := &Curve{FalsePositiveRate: []float64{0}, TruePositiveRate: []float64{0}}
	for p, n := len(positives), len(negatives); p+n > 0; {
		threshold := max(last(positives[:p]), last(negatives[:n]))
		for last(positives[:p]) == threshold {
			p--
		}
		for last(negatives[:n]) == threshold {
			n--
		}
		curve.Thresholds = append(curve.Thresholds, threshold)
		curve.TruePositiveRate = append(curve.TruePositiveRate, float64(len(positives)-p)/float64(len(positives)))
		curve.FalsePositiveRate = append(curve.FalsePositiveRate, float64(len(negatives)-n)/float64(len(negatives)))
	}
	return curve, nil
}

func last(ascending []float64) float64 {
	if len(ascending) == 0 {
		return math.Inf(-1)
	}
	return ascending[len(ascending)-1]
}

// AUC is the area under the [ROC]: the chance that a marked sample scores above
// an unmarked one, a tie counting half.
func AUC(truth []bool, scores []float64) (float64, error) {
	curve, err := ROC(truth, scores)
	if err != nil {
		return 0, err
	}
	return curve.Area(), nil
}

// Detection counts how flags agree with the truth.
type Detection struct {
	Found, FalseAlarms, Missed int
}

// Detect compares the flagged samples with those that truth marks.
func Detect(truth, flagged []bool) (Detection, error) {
	var d Detection
	if err := checkPaired(len(truth), len(flagged)); err != nil {
		return d, err
	}
	for i, marked := range truth {
		switch {
		case marked && flagged[i]:
			d.Found++
		case marked:
			d.Missed++
		case flagged[i]:
			d.FalseAlarms++
		}
	}
	return d, nil
}

// Precision is the fraction of the flags that are right. Without flags it is
// 0, as in scikit-learn.
func (d Detection) Precision() float64 {
	return float64(d.Found) / float64(max(1, d.Found+d.FalseAlarms))
}

// Recall is the fraction of the marked samples found, and 1 if none is marked.
func (d Detection) Recall() float64 { return share(d.Found, d.Missed) }

// F1 is the harmonic mean of precision and recall.
func (d Detection) F1() float64 { return share(2*d.Found, d.FalseAlarms+d.Missed) }

func share(right, wrong int) float64 {
	if wrong == 0 {
		return 1
	}
	return float64(right) / float64(right+wrong)
}
