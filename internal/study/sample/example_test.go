package sample_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/lrrlab/lrrlab/internal/study/sample"
)

func ExampleWrite() {
	dir, err := os.MkdirTemp("", "sample")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	err = sample.Write(dir)
	pictures, _ := filepath.Glob(filepath.Join(dir, "faces", "*", "*.png"))
	fmt.Println(len(pictures), err)
	// Output: 280 <nil>
}
