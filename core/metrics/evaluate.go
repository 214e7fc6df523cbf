package metrics

import "github.com/lrrlab/lrrlab/internal/numeric/linalg"

// Evaluation compares a run's results with the labels. A sample without a label
// is not scored. A part that the results or the labels do not allow is nil.
type Evaluation struct {
	// Known marks the samples that have the outlier label, if any does.
	Known []bool
	// Classes counts the other labels.
	Classes int
	// Ranking and Detection score the outlier scores and the flags.
	Ranking   *Curve
	Detection *Detection
	// Grouping scores the groups of the samples that are not known outliers.
	Grouping *Table[string]
}

// Evaluate scores any of a run's scores, flags and groups; the rest are nil.
func Evaluate(labels []string, outlierLabel string, scores []float64, flagged []bool, groups []int) (e Evaluation, err error) {
	for _, length := range []int{len(scores), len(flagged), len(groups)} {
		if length > 0 && length != len(labels) {
			return e, checkPaired(len(labels), length)
		}
	}
	known, classes := make([]bool, len(labels)), map[string]bool{}
	var labelled, inliers []int
	for i, label := range labels {
		switch label {
		case "":
			continue
		case outlierLabel:
			known[i], e.Known = true, known
		default:
			classes[label], inliers = true, append(inliers, i)
		}
		labelled = append(labelled, i)
	}
	if e.Classes = len(classes); e.Classes == 0 {
		return e, nil
	}
	if e.Known != nil && len(scores) > 0 {
		e.Ranking, err = ROC(linalg.Pick(known, labelled), linalg.Pick(scores, labelled))
	}
	if e.Known != nil && len(flagged) > 0 && err == nil {
		e.Detection = new(Detection)
		*e.Detection, err = Detect(linalg.Pick(known, labelled), linalg.Pick(flagged, labelled))
	}
	if len(groups) > 0 && err == nil {
		e.Grouping, err = Confusion(linalg.Pick(labels, inliers), linalg.Pick(groups, inliers))
	}
	return e, err
}
