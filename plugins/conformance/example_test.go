package conformance_test

import (
	"context"
	"fmt"
	"log"

	"github.com/lrrlab/lrrlab/param"
	"github.com/lrrlab/lrrlab/plugins"
	"github.com/lrrlab/lrrlab/plugins/conformance"
)

func ExampleCheck() {
	registry := plugins.NewRegistry()
	err := registry.Thresholds.Add(plugins.Threshold{
		Name: "first",
		Cut:  func(_ context.Context, scores []float64, _ param.Values) (float64, error) { return scores[0], nil },
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, finding := range conformance.Check(context.Background(), registry, plugins.Info{Kind: "threshold", Name: "first"}, nil) {
		fmt.Println(finding.Requirement, finding.Err)
	}
	// Output:
	// gives a finite cut <nil>
	// copes with scores that are all zero <nil>
	// copes with a single score <nil>
	// repeats its result, whatever ran before or beside it <nil>
}
