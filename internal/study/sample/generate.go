//go:build ignore

// Generate writes the sample data into the repository's testdata folder.
// Delete the old files first if the generator has changed.
package main

import (
	"log"

	"github.com/lrrlab/lrrlab/internal/study/sample"
)

func main() {
	if err := sample.Write("../../../testdata"); err != nil {
		log.Fatal(err)
	}
}
