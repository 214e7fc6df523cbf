package bases_test

import (
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core/bases"
)

func ExampleClassify() {
	x := mat.NewDense(2, 4, []float64{
		1, -1, 0.1, 0,
		0, 0.1, 1, -1,
	})
	groups, _, err := bases.LearnGroups(context.Background(), x, []int{1, 1, 2, 2})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(bases.Classify(groups, mat.NewDense(2, 1, []float64{0.2, -0.9})).Groups)
	// Output: [2]
}
