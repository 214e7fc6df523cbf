package main

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"flag"
	"fmt"
	"maps"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/format/npy"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

// spare is the class of the outliers that are no part of a set, but that a
// trial may add to it.
const spare = "spare outlier"

// A trial is one run of a recipe on a set, or on a part of it.
type trial struct {
	name, recipe  string
	whole, givenK bool
	// part names the draw. It has so many classes and samples of each, 0 being
	// all, and this share of outliers for each other sample.
	part          string
	classes, each int
	outliers      float64
	// tail shrinks the classes by equal ratios, from whole to one sample.
	tail bool
}

func trials(s source) (all []trial) {
	count := func(n int) string { return cmp.Or(strings.TrimLeft(strconv.Itoa(n), "0"), "all") }
	recipes := s.recipes
	if recipes == nil {
		recipes = []string{"cluster", "faces", "outliers"}
	}
	for _, recipe := range recipes {
		prefix := recipe + " " + s.name + " "
		all = append(all, trial{name: prefix + "whole", recipe: recipe, whole: true})
		if recipe != "outliers" {
			all = append(all, trial{name: prefix + "whole k", recipe: recipe, whole: true, givenK: true})
		}
		if !s.subsampled {
			continue
		}
		if recipe != "outliers" {
			all = append(all, trial{name: prefix + "tail", recipe: recipe, part: "tail", tail: true})
		}
		for _, classes := range []int{1, 2, 5, 0} {
			for _, each := range []int{4, 10, 30, 0} {
				t := trial{recipe: recipe, part: count(classes) + "x" + count(each), classes: classes, each: each}
				for i, amount := range []string{"none", "few", "many"} {
					t.name, t.outliers = prefix+t.part+" "+amount, []float64{0, 0.03, 0.4}[i]
					if i == 0 || recipe != "cluster" {
						all = append(all, t)
					}
				}
			}
		}
	}
	return all
}

// members lists the samples of each class that is a group.
func members(classes []string) map[string][]int {
	lists := map[string][]int{}
	for i, class := range classes {
		if class != outlier && class != spare {
			lists[class] = append(lists[class], i)
		}
	}
	return lists
}

// draw returns the trial's part of a set. It is nil if the set is too small, or
// if another trial has the same samples.
func (t trial) draw(s *set) *set {
	lists, random := members(s.classes), work.Rand(0, t.part, 0)
	names := slices.Sorted(maps.Keys(lists))
	var own, strays, chosen []int
	for i, class := range s.classes {
		if class != spare {
			own = append(own, i)
		}
		if class == spare || class == outlier {
			strays = append(strays, i)
		}
	}
	if t.whole {
		if t.givenK && (len(names) == 1 || len(names) == len(own)) {
			return nil
		}
		return s.pick(own)
	}
	some := func(list []int, count int) (drawn []int) {
		for _, i := range random.Perm(len(list))[:min(len(list), count)] {
			drawn = append(drawn, list[i])
		}
		return drawn
	}
	if t.classes >= len(names) {
		return nil
	}
	leftOut := false
	for rank, c := range random.Perm(len(names))[:cmp.Or(t.classes, len(names))] {
		list := lists[names[c]]
		if t.tail {
			t.each = int(math.Pow(float64(len(list)), 1-float64(rank)/float64(len(names))))
		}
		chosen, leftOut = append(chosen, some(list, cmp.Or(t.each, len(list)))...), leftOut || t.each < len(list)
	}
	if !leftOut || len(chosen) < 8 {
		return nil
	}
	if t.outliers > 0 {
		chosen = append(chosen, some(strays, max(1, int(t.outliers*float64(len(chosen)))))...)
	}
	if slices.Sort(chosen); slices.Equal(chosen, own) {
		return nil
	}
	return s.pick(chosen)
}

func (s *set) pick(samples []int) *set {
	part := &set{}
	for _, i := range samples {
		part.classes = append(part.classes, strings.Replace(s.classes[i], spare, outlier, 1))
		if s.files != nil {
			part.files = append(part.files, s.files[i])
		} else {
			part.rows = append(part.rows, s.rows[i])
		}
	}
	return part
}

// write saves the samples without their classes, and returns the arguments that name them.
func (s *set) write(folder string) ([]string, error) {
	var contents bytes.Buffer
	if s.files == nil {
		path := filepath.Join(folder, "samples.npy")
		err := npy.Write(&contents, mat.NewDense(len(s.rows), len(s.rows[0]), slices.Concat(s.rows...)))
		return []string{path, "--samples", "rows"}, cmp.Or(err, os.WriteFile(path, contents.Bytes(), 0o666))
	}
	path := filepath.Join(folder, "pictures.csv")
	err := csv.NewWriter(&contents).WriteAll(slices.Collect(slices.Chunk(append([]string{"path"}, s.files...), 1)))
	return []string{path}, cmp.Or(err, os.WriteFile(path, contents.Bytes(), 0o666))
}

// findings are what a run says of each sample, and of the set.
type findings struct {
	groups             []int
	levels             [][]int
	flagged            []bool
	scores, confidence []float64
	unclear, clear     bool
	seconds            float64
}

func nothing(n int) *findings {
	return &findings{groups: make([]int, n), flagged: make([]bool, n), scores: make([]float64, n), confidence: make([]float64, n)}
}

func (t trial) run(s *set, flags []string, scratch string) (*findings, error) {
	input, err := s.write(scratch)
	if err != nil {
		return nil, err
	}
	out := filepath.Join(scratch, "out")
	arguments := slices.Concat([]string{"run", t.recipe}, input, []string{"--out", out}, flags, flag.Args())
	if t.givenK {
		arguments = append(arguments, "--k", strconv.Itoa(len(members(s.classes))))
	}
	command := exec.Command(*program, arguments...)
	summary, err := command.CombinedOutput()
	if err != nil {
		return nil, fmt.Errorf("%w: %s", err, bytes.TrimSpace(summary))
	}
	rows, err := readRows(filepath.Join(out, "results.csv"))
	if err != nil {
		return nil, err
	}
	found := nothing(len(s.classes))
	if levels, err := readRows(filepath.Join(out, "levels.csv")); err == nil {
		found.levels = make([][]int, len(levels[0])-1)
		for _, row := range levels[1:] {
			for l, cell := range row[1:] {
				group, _ := strconv.Atoi(cell)
				found.levels[l] = append(found.levels[l], group)
			}
		}
	}
	found.unclear = bytes.Contains(summary, []byte("no clear groups"))
	found.clear = bytes.Contains(summary, []byte("(clear)"))
	found.seconds = (command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds()
	for i, row := range rows[1:] {
		for j, cell := range row {
			number, _ := strconv.ParseFloat(cell, 64) // An empty cell is 0.
			switch rows[0][j] {
			case "cluster":
				found.groups[i] = int(number)
			case "score":
				found.scores[i] = number
			case "confidence":
				found.confidence[i] = number
			case "outlier":
				found.flagged[i] = cell == "true"
			}
		}
	}
	return found, nil
}

func readRows(path string) ([][]string, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return csv.NewReader(bytes.NewReader(text)).ReadAll()
}
