package main

import (
	_ "embed"
	"fmt"
	"math"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

//go:embed product.py
var productScript string

// budget is the time that each side repeats a product for. Its fastest run counts.
const budget = 250 * time.Millisecond

func compareProducts() error {
	for _, shape := range [][3]int{{256, 256, 256}, {1000, 1000, 1000}, {1024, 1024, 1024}, {400, 400, 1813}, {8192, 64, 512}} {
		m, n, k := shape[0], shape[1], shape[2]
		var theirs map[string]float64
		if err := askPython(&theirs, "-c", productScript, fmt.Sprint(m), fmt.Sprint(n), fmt.Sprint(k), fmt.Sprint(budget.Seconds())); err != nil {
			return err
		}
		for _, form := range []string{"AB", "A'B", "AB'"} {
			var a, b mat.Matrix = linalg.Gaussian(m, k, 1), linalg.Gaussian(k, n, 2)
			switch form {
			case "A'B":
				a = linalg.Gaussian(k, m, 1).T()
			case "AB'":
				b = linalg.Gaussian(n, k, 2).T()
			}
			c, ours := mat.NewDense(m, n, nil), math.Inf(1)
			for begun := time.Now(); time.Since(begun) < budget; {
				start := time.Now()
				linalg.SetProduct(c, a, b)
				ours = min(ours, time.Since(start).Seconds())
			}
			giga := 2e-9 * float64(m*n*k)
			fmt.Printf("%4d × %4d × %4d  %-3s  OpenBLAS %3.0f GFLOP/s | lrrlab %3.0f GFLOP/s | ratio %.2f\n",
				m, n, k, form, giga/theirs[form], giga/ours, theirs[form]/ours)
		}
	}
	return nil
}
