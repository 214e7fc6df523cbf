package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core/synth"
	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/dataset"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/study/sample"
	"github.com/lrrlab/lrrlab/internal/system/work"
	"github.com/lrrlab/lrrlab/internal/testenv/camera"
)

// outlier is the class of the samples that belong to no group.
const outlier = "outlier"

// A set holds labelled samples: picture files, or the rows of a matrix.
type set struct {
	classes []string
	files   []string
	rows    [][]float64
}

type source struct {
	name string
	load func() (*set, error)
	// recipes are those that suit the set; nil is all three.
	recipes []string
	// subsampled sets are also run in parts, and with added outliers.
	subsampled, heldOut bool
	// flags go to each run.
	flags []string
}

func allSources(data, more, scratch string) ([]source, error) {
	if data == "" {
		return nil, errors.New("set LRRLAB_DATA to the folder of research data")
	}
	in := func(path string) string { return filepath.Join(data, path) }
	strays, own := in("yale-caltech/outlier"), filepath.Join(scratch, "sample")
	grouping, screening := []string{"cluster"}, []string{"outliers"}
	sources := []source{
		{name: "yale-caltech", load: pictures(in("yale-caltech"), ""), subsampled: true},
		{name: "yale", load: pictures(in("groups/yale"), strays), subsampled: true},
		{name: "coil", load: pictures(in("groups/coil"), strays), subsampled: true},
		{name: "mnist", load: pictures(in("groups/mnist"), strays), subsampled: true},
		{name: "textures", load: textures(in("redistributable/skimage"), filepath.Join(scratch, "textures")), recipes: grouping, subsampled: true},
		{name: "photos", load: pictures(in("groups/photos"), ""), recipes: grouping},
		{name: "pascal-s", load: unrelated(pictures(in("pascal-s/images"), "")), recipes: grouping},
		{name: "yaleb10", load: matrix(in("matrices/yaleb10.mat"), ""), subsampled: true},
		{name: "yaleb38", load: matrix(in("matrices/YaleB_32x32_ori.mat"), ""), subsampled: true},
		{name: "subspaces", load: subspaces(synth.Settings{Features: 100, Subspaces: 12, Dimension: 3, PerSubspace: 60, Noise: 0.2}), subsampled: true},
		{name: "noise", load: unrelated(subspaces(synth.Settings{Features: 60, Subspaces: 1, Dimension: 60, PerSubspace: 200})), recipes: grouping},
		{name: "musk", load: matrix(in("matrices/musk.mat"), "1"), recipes: screening},
		{name: "optdigits", load: matrix(in("matrices/optdigits.mat"), "1"), recipes: screening},
		{name: "arrhythmia", load: matrix(in("matrices/arrhythmia.mat"), "1"), recipes: screening},
		{name: "bottle", load: pictures(in("defects/bottle/test"), ""), recipes: screening},
		{name: "threes", load: pictures(in("unaligned/threes"), "")},

		{name: "umist", load: matrix(in("matrices/umist.mat"), ""), subsampled: true, heldOut: true},
		{name: "warpPIE10P", load: matrix(in("matrices/warpPIE10P.mat"), ""), subsampled: true, heldOut: true},
		{name: "USPS", load: matrix(in("matrices/USPS.mat"), ""), subsampled: true, heldOut: true},
		{name: "digits", load: matrix(filepath.Join(own, "digits.csv"), ""), subsampled: true, heldOut: true},
		{name: "rendered", load: pictures(filepath.Join(own, "faces"), ""), subsampled: true, heldOut: true},
		{name: "osie", load: unrelated(pictures(in("osie/images"), "")), recipes: grouping, heldOut: true},
		{name: "dummy", load: pictures(in("unaligned/dummy"), ""), heldOut: true},
	}
	for i, scene := range []string{"camera", "cell", "text", "coffee", "gravel", "horse"} {
		load := frames(in("redistributable/skimage/"+scene+".png"), filepath.Join(scratch, scene))
		sources = append(sources, source{name: "frames-" + scene, load: load, recipes: screening, subsampled: true, heldOut: i >= 3})
	}
	for _, name := range []string{"steel", "things", "signs", "photos", "aerial", "letters"} {
		isHeldOut := name == "aerial" || name == "letters"
		load := pictures(in("groups/"+name), "")
		sources = append(sources, source{name: name + "-dino", load: load, recipes: grouping, subsampled: true, heldOut: isHeldOut, flags: []string{"--features", "dino"}})
		if name != "photos" {
			sources = append(sources, source{name: name, load: load, recipes: grouping, heldOut: isHeldOut})
		}
	}
	for _, least := range []int{1, 3, 10} {
		sources = append(sources, source{name: fmt.Sprint("people", least), load: atLeast(least, matrix(in("people/embeddings.npz"), "")), recipes: grouping, subsampled: least == 10})
	}
	sources = append(sources, copySources(data)...)
	sources = append(sources, looseSources(data)...)
	if more != "" {
		entries, err := os.ReadDir(more)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			path := filepath.Join(more, entry.Name())
			added := source{name: entry.Name(), load: pictures(path, ""), heldOut: *heldOut}
			if filepath.Ext(path) != "" {
				added.load = matrix(path, "")
			}
			sources = append(sources, added)
		}
	}
	return sources, sample.Write(own)
}

// pictures reads a folder of classes, or of one class. The pictures in strays
// are spare outliers.
func pictures(folder, strays string) func() (*set, error) {
	return func() (*set, error) {
		s := &set{}
		add := func(pattern, class string) {
			files, _ := filepath.Glob(pattern)
			for _, file := range files {
				name := cmp.Or(class, filepath.Base(filepath.Dir(file)))
				if name == "bad" {
					name = outlier
				}
				file, _ = filepath.Abs(file)
				s.files, s.classes = append(s.files, file), append(s.classes, name)
			}
		}
		add(filepath.Join(folder, "*.*"), "")
		add(filepath.Join(folder, "*", "*.*"), "")
		if s.files == nil {
			return nil, fmt.Errorf("%s holds no pictures", folder)
		}
		if strays != "" {
			add(filepath.Join(strays, "*.*"), spare)
		}
		return s, nil
	}
}

// matrix reads a labelled matrix, in which outlierLabel marks any outliers.
func matrix(path, outlierLabel string) func() (*set, error) {
	return func() (*set, error) {
		read, err := dataset.Read(context.Background(), path, dataset.Options{})
		if err != nil {
			return nil, err
		}
		if read.Labels == nil {
			return nil, fmt.Errorf("%s has no labels", path)
		}
		for i, label := range read.Labels {
			if label == outlierLabel {
				read.Labels[i] = outlier
			}
		}
		return fromColumns(read.X, read.Labels), nil
	}
}

// fromColumns adds a spare outlier for each sample: its values in random order.
func fromColumns(x *mat.Dense, classes []string) *set {
	samples := linalg.Transposed(x)
	s := &set{classes: slices.Concat(classes, slices.Repeat([]string{spare}, len(classes)))}
	for i := range s.classes {
		row := mat.Row(nil, i%len(classes), samples)
		if i >= len(classes) {
			work.Rand(0, "spare outlier", i).Shuffle(len(row), func(a, b int) { row[a], row[b] = row[b], row[a] })
		}
		s.rows = append(s.rows, row)
	}
	return s
}

func subspaces(settings synth.Settings) func() (*set, error) {
	return func() (*set, error) {
		data, err := synth.Subspaces(settings)
		if err != nil {
			return nil, err
		}
		var classes []string
		for _, label := range data.Labels {
			classes = append(classes, fmt.Sprint(label))
		}
		return fromColumns(data.X, classes), nil
	}
}

// atLeast keeps the classes that have so many samples.
func atLeast(least int, load func() (*set, error)) func() (*set, error) {
	return func() (*set, error) {
		s, err := load()
		if err != nil {
			return nil, err
		}
		lists := members(s.classes)
		return s.pick(slices.DeleteFunc(linalg.Span(0, len(s.classes)), func(i int) bool { return len(lists[s.classes[i]]) < least })), nil
	}
}

// unrelated gives each sample a class of its own.
func unrelated(load func() (*set, error)) func() (*set, error) {
	return func() (*set, error) {
		s, err := load()
		for i := 0; err == nil && i < len(s.classes); i++ {
			if s.classes[i] != spare {
				s.classes[i] = fmt.Sprint(i)
			}
		}
		return s, err
	}
}

// textures cuts three photographs of textures into tiles that do not overlap,
// and writes them to folder.
func textures(photographs, folder string) func() (*set, error) {
	const side = 64
	return func() (*set, error) {
		for name := range strings.FieldsSeq("brick grass gravel") {
			photo, err := features.ReadImage(filepath.Join(photographs, name+".png"))
			if err = cmp.Or(err, os.MkdirAll(filepath.Join(folder, name), 0o777)); err != nil {
				return nil, err
			}
			across := photo.Width / side
			for i := range across * (photo.Height / side) {
				tile := photo.Crop(image.Rect(0, 0, side, side).Add(image.Pt(i%across, i/across).Mul(side)))
				file, err := os.Create(filepath.Join(folder, name, fmt.Sprint(i, ".png")))
				if err != nil {
					return nil, err
				}
				if err := errors.Join(png.Encode(file, tile.Std()), file.Close()); err != nil {
					return nil, err
				}
			}
		}
		return pictures(folder, "")()
	}
}

// frames writes a fixed camera's good frames of a photograph to folder, and two
// with each fault.
func frames(photograph, folder string) func() (*set, error) {
	return func() (*set, error) {
		c, err := camera.New(photograph, 0)
		if err != nil {
			return nil, err
		}
		err = c.Write(filepath.Join(folder, "good"), "", 100)
		for _, fault := range camera.Faults {
			err = cmp.Or(err, c.Write(filepath.Join(folder, "bad"), fault, 2))
		}
		if err != nil {
			return nil, err
		}
		return pictures(folder, "")()
	}
}
