package main

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/lrrlab/lrrlab/core/metrics"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

// scores holds a run's figures by column. Those that do not apply are missing.
type scores map[string]float64

var columns = []struct {
	name, format string
	// worst is nil for a column that only describes the run.
	worst func([]float64) float64
}{
	{"n", "%9.0f", nil},
	{"classes", "%9.0f", nil},
	{"k", "%9.0f", nil},
	// The factor by which k is off.
	{"k off", "%9.2f", slices.Max[[]float64]},
	// The share of the inliers that are grouped right, one group to a class.
	{"accuracy", "%9.3f", slices.Min[[]float64]},
	// The accuracy of the best level of levels.csv.
	{"best", "%9.3f", slices.Min[[]float64]},
	// The F-measure over pairs of samples.
	{"pair F", "%9.3f", slices.Min[[]float64]},
	// For a run that says "clear", 1 if its accuracy is under 0.8.
	{"misled", "%9.3f", slices.Max[[]float64]},
	// For a run with an accuracy over 0.95, 1 if it says "clear".
	{"assured", "%9.3f", slices.Min[[]float64]},
	// 1 if the run says "no clear groups".
	{"unclear", "%9.2f", nil},
	// 1 if it says so below an accuracy of 0.5, or does not above 0.8. For two
	// classes the lower bound is 0.6, as guessing reaches 0.5.
	{"verdict", "%9.2f", slices.Min[[]float64]},
	// The AUC with which confidence ranks right samples above wrong ones.
	{"conf AUC", "%9.3f", slices.Min[[]float64]},
	// The distance between mean confidence and accuracy.
	{"conf off", "%9.3f", slices.Max[[]float64]},
	{"AUC", "%9.3f", slices.Min[[]float64]},
	{"F1", "%9.3f", slices.Min[[]float64]},
	// The share of the inliers that are flagged.
	{"alarms", "%9.3f", slices.Max[[]float64]},
	{"CPU s", "%9.1f", slices.Max[[]float64]},
}

func score(recipe string, classes []string, found *findings) scores {
	s := scores{"n": float64(len(classes)), "classes": float64(len(members(classes))), "CPU s": found.seconds}
	if recipe != "outliers" {
		s.addGroups(classes, found)
	}
	if recipe != "cluster" {
		s.addOutliers(classes, found)
	}
	return s
}

func (s scores) addGroups(classes []string, found *findings) {
	var inliers []int
	for i, class := range classes {
		if class != outlier {
			inliers = append(inliers, i)
		}
	}
	truth, groups, confidence := linalg.Pick(classes, inliers), linalg.Pick(found.groups, inliers), linalg.Pick(found.confidence, inliers)
	table, err := metrics.Confusion(truth, groups)
	if err != nil {
		return
	}
	accuracy := table.Accuracy()
	s["k"], s["unclear"] = float64(slices.Max(found.groups)), number(found.unclear)
	switch {
	case s["classes"] == s["n"]: // Unrelated samples have no right grouping.
		s["verdict"] = number(found.unclear)
		return
	case accuracy < 0.5 || s["classes"] == 2 && accuracy < 0.6:
		s["verdict"] = number(found.unclear)
	case accuracy > 0.8:
		s["verdict"] = number(!found.unclear)
	}
	k := max(1, s["k"])
	s["accuracy"], s["k off"] = accuracy, max(k/s["classes"], s["classes"]/k)
	s["pair F"], s["best"] = table.PairF1(), accuracy
	for _, level := range found.levels {
		inLevel, _ := metrics.Accuracy(truth, linalg.Pick(level, inliers))
		s["best"] = max(s["best"], inLevel)
	}
	if found.clear {
		s["misled"] = number(accuracy < 0.8)
	}
	if accuracy > 0.95 {
		s["assured"] = number(found.clear)
	}
	s["conf off"] = math.Abs(stat.Mean(confidence, nil) - accuracy)
	right, match := make([]bool, len(truth)), table.Match()
	for i, class := range truth {
		column := match[slices.Index(table.Classes, class)]
		right[i] = column >= 0 && table.Groups[column] == groups[i]
	}
	if auc, err := metrics.AUC(right, confidence); err == nil {
		s["conf AUC"] = auc
	}
}

func (s scores) addOutliers(classes []string, found *findings) {
	truth := make([]bool, len(classes))
	for i, class := range classes {
		truth[i] = class == outlier
	}
	detection, _ := metrics.Detect(truth, found.flagged)
	s["alarms"] = float64(detection.FalseAlarms) / float64(len(classes)-detection.Found-detection.Missed)
	if auc, err := metrics.AUC(truth, found.scores); err == nil {
		s["AUC"], s["F1"] = auc, detection.F1()
	}
}

func number(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

const nameFormat = "%-36s"

func printHeader() {
	fmt.Printf(nameFormat, "run")
	for _, column := range columns {
		fmt.Printf("%9s", column.name)
	}
	fmt.Println()
}

func (s scores) print(name string) {
	fmt.Printf(nameFormat, name)
	for _, column := range columns {
		if value, applies := s[column.name]; applies {
			fmt.Printf(column.format, value)
		} else {
			fmt.Printf("%9s", "-")
		}
	}
	fmt.Println()
}

func printTotals(rows []scores) {
	means, worst := scores{}, scores{}
	for _, column := range columns {
		var values []float64
		for _, row := range rows {
			if value, applies := row[column.name]; applies {
				values = append(values, value)
			}
		}
		if values != nil && column.worst != nil {
			means[column.name], worst[column.name] = stat.Mean(values, nil), column.worst(values)
		}
	}
	fmt.Println()
	printHeader()
	means.print(fmt.Sprintf("mean of %d runs", len(rows)))
	worst.print("worst")
}
