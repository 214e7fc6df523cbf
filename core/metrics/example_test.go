package metrics_test

import (
	"fmt"
	"log"

	"github.com/lrrlab/lrrlab/core/metrics"
)

func ExampleConfusion() {
	classes := []string{"cat", "cat", "cat", "cat", "dog"}
	table, err := metrics.Confusion(classes, []int{1, 1, 2, 2, 2})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(table.Counts, table.Accuracy(), table.MajorityAccuracy())
	// Output: [map[0:2 1:2] map[1:1]] 0.6 0.8
}

func ExampleAUC() {
	auc, err := metrics.AUC([]bool{false, false, true, true}, []float64{0.1, 0.5, 0.5, 0.9})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(auc)
	// Output: 0.875
}
