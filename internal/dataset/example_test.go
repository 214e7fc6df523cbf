package dataset_test

import (
	"context"
	"fmt"
	"log"

	"github.com/lrrlab/lrrlab/internal/dataset"
)

func ExampleRead() {
	set, err := dataset.Read(context.Background(), "testdata/struct.mat", dataset.Options{})
	if err != nil {
		log.Fatal(err)
	}
	features, samples := set.X.Dims()
	fmt.Println(samples, "samples ×", features, "features, labelled", set.Labels)
	fmt.Println(set.Notes[0])
	// Output:
	// 3 samples × 2 features, labelled [cat döner cat]
	// a sample is a column of obj.X (2 × 3)
}

func ExampleEach() {
	options := dataset.Options{Samples: dataset.Rows}
	err := dataset.Each(context.Background(), "testdata/version3.npy", options, func(batch *dataset.Set) error {
		fmt.Println(batch.Names)
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: [1 2 3]
}
