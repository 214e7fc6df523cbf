// Command breadth times every method, extractor, reader and recipe through Go,
// Lua, the command line and Python, on generated inputs of several shapes.
//
//	go run ./internal/bench/breadth [-only REGEXP] [-python PROGRAM] [-networks]
//
// Run it at the top of the module.
// All routes do the same job, reading of the input included, so a ratio
// far above 1 is the cost of a layer and not of the work.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"time"

	"github.com/lrrlab/lrrlab/pipeline"
	"github.com/lrrlab/lrrlab/plugins"
	"github.com/lrrlab/lrrlab/plugins/bind"
	"github.com/lrrlab/lrrlab/plugins/scaffold"
)

// A job is one feature on one input.
type job struct {
	feature, input string
	inGo           func(context.Context) error
	inLua          string
	// inPython is an expression, or empty if the package has no call for the job.
	inPython string
	// command follows "lrrlab run"; without one, the command runs inLua.
	command []string
}

var (
	only     = flag.String("only", "", "time only the lines that match this `regexp`, as 'method.*wide'")
	python   = flag.String("python", "", "also time the package that this Python `program` has installed")
	networks = flag.Bool("networks", false, "also time dino and faces, whose weights must have been fetched")
)

func main() {
	flag.Parse()
	if err := timeAll(regexp.MustCompile(*only)); err != nil {
		log.Fatal(err)
	}
}

func timeAll(only *regexp.Regexp) error {
	folder, err := os.MkdirTemp("", "breadth")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	if output, err := exec.Command("go", "build", "-o", folder, "github.com/lrrlab/lrrlab/cmd/lrrlab").CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	module, err := os.Getwd()
	if err := cmp.Or(err, os.Chdir(folder), os.Setenv("LRRLAB_CACHE_SIZE", "0")); err != nil {
		return err
	}
	if err := cmp.Or(writeInputs(module), addScorer()); err != nil {
		return err
	}
	fmt.Printf("%-26s %-22s %9s %9s %11s %10s %7s %11s\n", "feature", "input", "Go ms", "Lua ms", "command ms", "Python ms", "Lua/Go", "command/Go")
	for _, j := range jobs() {
		if !only.MatchString(j.feature + " " + j.input) {
			continue
		}
		ms, err := j.time(filepath.Join(folder, "lrrlab"))
		inPython := "-"
		if err == nil && *python != "" && j.inPython != "" {
			inPython, err = timePython(j.inPython)
		}
		if err != nil {
			return fmt.Errorf("%s on %s: %w", j.feature, j.input, err)
		}
		fmt.Printf("%-26s %-22s %9.1f %9.1f %11.1f %10s %7.2f %11.2f\n", j.feature, j.input, ms[0], ms[1], ms[2], inPython, ms[1]/ms[0], ms[2]/ms[0])
	}
	return nil
}

func (j job) time(program string) (ms [3]float64, err error) {
	const script = "job.lua"
	if err := os.WriteFile(script, []byte(`local lab = require("lrrlab")`+"\n"+j.inLua), 0o666); err != nil {
		return ms, err
	}
	if j.command == nil {
		j.command = []string{script}
	}
	routes := []func(context.Context) error{
		j.inGo,
		run(pipeline.Request{Recipe: script}),
		func(ctx context.Context) error {
			if output, err := exec.CommandContext(ctx, program, append([]string{"run", "--out", "out"}, j.command...)...).CombinedOutput(); err != nil {
				return fmt.Errorf("%w: %s", err, output)
			}
			return nil
		},
	}
	for i, route := range routes {
		if ms[i], err = fastest(route); err != nil {
			break
		}
	}
	return ms, err
}

// timePython returns the lesser of two times in milliseconds, without Python's start and imports.
func timePython(expression string) (string, error) {
	script := "import lrrlab, numpy, timeit; print(f'{1000 * min(timeit.repeat(job, number=1, repeat=2)):.1f}', end='')"
	output, err := exec.Command(*python, "-W", "ignore", "-c", "job = lambda: "+expression+"\n"+script).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%w: %s", err, output)
	}
	return string(output), nil
}

// registry holds the built-ins, and the scorer that addScorer writes.
var registry = plugins.NewRegistry()

// addScorer writes the scorer of "lrrlab new" where the command finds it.
func addScorer() error {
	folder, err := scaffold.Write(registry, scaffold.Request{Kind: "scorer", Name: "robust", Parent: "lrrlab-plugins"})
	return errors.Join(append(bind.LoadPlugins(context.Background(), registry, plugins.Search{Paths: []string{folder}}), err)...)
}

func run(request pipeline.Request) func(context.Context) error {
	request.Out, request.Seed, request.Registry = "out", 1, registry
	return func(ctx context.Context) error {
		_, err := pipeline.Run(ctx, request)
		return err
	}
}

// fastest repeats a quick route, and returns its least time in milliseconds.
func fastest(route func(context.Context) error) (float64, error) {
	least := time.Hour
	for tries, first := 0, time.Now(); tries < 5 && time.Since(first) < 300*time.Millisecond; tries++ {
		start := time.Now()
		if err := route(context.Background()); err != nil {
			return 0, err
		}
		least = min(least, time.Since(start))
	}
	return 1000 * least.Seconds(), nil
}
