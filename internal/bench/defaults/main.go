// Command defaults scores cluster, faces and outliers with no flags, on every
// labelled set in $LRRLAB_DATA, whole and subsampled. It prints a row a run,
// then each column's mean and worst case.
//
//	go run ./internal/bench/defaults [-only REGEXP] [-more FOLDER] [-held-out] [-program FILE] [-- FLAGS]
//
// A run is named as in "faces coil 5x10 few": the recipe, the set, the classes
// and the samples of each, and then none, few or many outliers. "whole" is a
// set as it is, and "whole k" also gives the number of classes. "tail" has
// classes of all sizes down to one. The sets named "-dino" need its weights. There are
// hundreds of runs, so pick some: -only 'cluster.*whole$'. FLAGS go to every run.
//
// Each entry of the -more folder is a further set: a labelled matrix, or
// pictures in a folder a class. The classes outlier and bad are outliers.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync"
)

var (
	only    = flag.String("only", "", "make only the runs whose names match this `regexp`")
	more    = flag.String("more", "", "a `folder` of further sets")
	heldOut = flag.Bool("held-out", false, "run the sets that no rule was tuned on, in place of the others")
	program = flag.String("program", "", "the lrrlab `binary` to run; by default this module's")
)

func main() {
	flag.Parse()
	if err := scoreAll(); err != nil {
		log.Fatal(err)
	}
}

func scoreAll() error {
	wanted, err := regexp.Compile(*only)
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "defaults")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if *program == "" {
		*program = filepath.Join(scratch, "lrrlab")
		if output, err := exec.Command("go", "build", "-o", *program, "github.com/lrrlab/lrrlab/cmd/lrrlab").CombinedOutput(); err != nil {
			return fmt.Errorf("%w: %s", err, output)
		}
	}
	sources, err := allSources(os.Getenv("LRRLAB_DATA"), *more, scratch)
	if err != nil {
		return err
	}
	printHeader()
	var rows []scores
	for _, source := range sources {
		load := sync.OnceValues(source.load)
		for _, t := range trials(source) {
			if source.heldOut != *heldOut || !wanted.MatchString(t.name) {
				continue
			}
			whole, err := load()
			if err != nil {
				return fmt.Errorf("%s: %w", source.name, err)
			}
			drawn := t.draw(whole)
			if drawn == nil {
				continue
			}
			found, err := t.run(drawn, source.flags, scratch)
			if err != nil {
				// A refusal is scored as a run that found nothing.
				fmt.Printf("%s: %v\n", t.name, err)
				found = nothing(len(drawn.classes))
			}
			rows = append(rows, score(t.recipe, drawn.classes, found))
			rows[len(rows)-1].print(t.name)
		}
	}
	printTotals(rows)
	return nil
}
