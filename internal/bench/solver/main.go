// Command solver times lrrlab's solvers and matrix product beside NumPy's, in
// one run on the same cores, and prints both sides and their ratio.
//
//	go run ./internal/bench/solver -yardstick lrr_numpy.py X.npy:0.2 yaleb10.mat:obj.X:0.18
//	go run ./internal/bench/solver -rpca -yardstick rpca_numpy.py X.npy
//	go run ./internal/bench/solver -products
//
// An argument is a d × n matrix file, its variable if it needs one, and λ. The
// yardstick is a script that takes METHOD MATRIX.npy LAMBDA and prints a line of
// JSON with its seconds, iterations and objective. With -rpca, there is no METHOD or λ.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/core/lrr"
	"github.com/lrrlab/lrrlab/core/rivals"
	"github.com/lrrlab/lrrlab/internal/dataset"
	"github.com/lrrlab/lrrlab/internal/format/npy"
)

var (
	python    = flag.String("python", "python3", "a Python with NumPy and SciPy on OpenBLAS")
	yardstick = flag.String("yardstick", "", "the NumPy script to compare with")
	methods   = flag.String("methods", "split,split-psd", "the yardstick's methods: any of split, split-psd, alm and alm-psd")
	rpca      = flag.Bool("rpca", false, "compare rpca1 with a yardstick of robust PCA")
	runs      = flag.Int("runs", 3, "runs of each side, of which the fastest counts")
	products  = flag.Bool("products", false, "compare the matrix product with OpenBLAS")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	if !*products && (*yardstick == "" || flag.NArg() == 0) {
		log.Fatal("give -products, or -yardstick SCRIPT and matrices as FILE[:VARIABLE]:LAMBDA")
	}
	var err error
	if *products {
		err = compareProducts()
	}
	for _, input := range flag.Args() {
		err = errors.Join(err, compareSolvers(input))
	}
	if err != nil {
		log.Fatal(err)
	}
}

type outcome struct {
	Seconds, Objective float64
	Iterations         int
}

func (o outcome) String() string {
	return fmt.Sprintf("%7.3f s, %4d iterations, objective %-9.7g", o.Seconds, o.Iterations, o.Objective)
}

// job is one line of the comparison: the yardstick's arguments around the matrix, and lrrlab's solve.
type job struct {
	name          string
	before, after []string
	solve         func(x *mat.Dense) (*core.Fit, error)
}

// jobsFor returns the jobs that an argument asks for, and the argument without its λ.
func jobsFor(input string) (jobs []job, matrix string, err error) {
	ctx := context.Background()
	if *rpca {
		return []job{{name: "rpca1", solve: func(x *mat.Dense) (*core.Fit, error) { return rivals.RPCA1(ctx, x, rivals.RPCASettings{}) }}}, input, nil
	}
	cut := strings.LastIndex(input, ":")
	lambda, err := strconv.ParseFloat(input[cut+1:], 64)
	if err != nil || cut < 0 {
		return nil, "", fmt.Errorf("write %q as FILE[:VARIABLE]:LAMBDA", input)
	}
	for method := range strings.SplitSeq(*methods, ",") {
		solve := lrr.Solve
		if strings.HasSuffix(method, "psd") {
			solve = lrr.SolvePSD
		}
		jobs = append(jobs, job{method, []string{method}, []string{fmt.Sprint(lambda)},
			func(x *mat.Dense) (*core.Fit, error) { return solve(ctx, x, lrr.Settings{Lambda: lambda}) }})
	}
	return jobs, input[:cut], nil
}

func compareSolvers(input string) error {
	jobs, matrix, err := jobsFor(input)
	if err != nil {
		return err
	}
	volume := filepath.VolumeName(matrix)
	file, variable, _ := strings.Cut(matrix[len(volume):], ":")
	x, err := dataset.ReadMatrix(context.Background(), volume+file, variable)
	if err != nil {
		return err
	}
	copied, err := os.CreateTemp("", "lrrlab-*.npy")
	if err != nil {
		return err
	}
	defer os.Remove(copied.Name())
	if err := errors.Join(npy.Write(copied, x), copied.Close()); err != nil {
		return err
	}

	features, samples := x.Dims()
	fmt.Printf("%s, %d × %d\n", filepath.Base(input), features, samples)
	for _, j := range jobs {
		theirs, err := fastest(func() (o outcome, err error) {
			err = askPython(&o, slices.Concat([]string{*yardstick}, j.before, []string{copied.Name()}, j.after)...)
			return o, err
		})
		if err != nil {
			return err
		}
		ours, err := fastest(func() (outcome, error) { return timed(j, x) })
		if err != nil {
			return err
		}
		fmt.Printf("  %-9s %v | lrrlab %v | ratio %.1f\n", j.name, theirs, ours, theirs.Seconds/ours.Seconds)
	}
	return nil
}

// fastest does not repeat a run so long that noise hardly shows in it.
func fastest(run func() (outcome, error)) (outcome, error) {
	best := outcome{Seconds: math.Inf(1)}
	for range max(1, *runs) {
		next, err := run()
		if err != nil {
			return best, err
		}
		if next.Seconds < best.Seconds {
			best = next
		}
		if best.Seconds > 10 {
			break
		}
	}
	return best, nil
}

// timed runs a job's solve, which forms Z's factors and E at its default gap.
func timed(j job, x *mat.Dense) (outcome, error) {
	runtime.GC()
	start := time.Now()
	fit, err := j.solve(x)
	if err != nil {
		return outcome{}, err
	}
	if !fit.Converged {
		return outcome{}, fmt.Errorf("%s stopped at a gap of %g", fit.Method, fit.Gap)
	}
	return outcome{time.Since(start).Seconds(), fit.Objective, fit.Iterations}, nil
}

func askPython[T any](answer *T, args ...string) error {
	command := exec.Command(*python, args...)
	command.Stderr = os.Stderr
	printed, err := command.Output()
	if err != nil {
		return fmt.Errorf("%s: %w", *python, err)
	}
	return json.Unmarshal(printed, answer)
}
