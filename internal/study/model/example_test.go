package model_test

import (
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core/bases"
	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/dataset"
	"github.com/lrrlab/lrrlab/internal/study/model"
	"github.com/lrrlab/lrrlab/internal/study/samples"
)

// twoLines returns the model of three samples on each of two lines.
func twoLines() *model.Model {
	x := mat.NewDense(3, 6, []float64{
		1, 2, -3, 0.1, 0, 0,
		-1, -2.1, 3, 0, 0.1, 0,
		0, 0, 0.1, 1, -2, 3,
	})
	ctx := context.Background()
	prepared, err := samples.OfMatrix(&dataset.Set{X: x}).Prepare(ctx, features.Builtins(), nil)
	if err != nil {
		log.Fatal(err)
	}
	m, err := model.Learn(ctx, prepared.WithVerdicts(bases.Verdicts{Groups: []int{1, 1, 1, 2, 2, 2}}), 0)
	if err != nil {
		log.Fatal(err)
	}
	return m
}

func ExampleModel_Judge() {
	unseen := mat.NewDense(3, 2, []float64{
		0, 5,
		0.2, -5,
		7, 0.3,
	})
	judged, _, err := twoLines().Judge(context.Background(), features.Builtins(), samples.OfMatrix(&dataset.Set{X: unseen}), nil)
	fmt.Println(judged.Verdicts().Groups, err)
	// Output: [2 1] <nil>
}
