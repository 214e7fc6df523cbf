package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core/synth"
	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/format/matfile"
	"github.com/lrrlab/lrrlab/internal/format/npy"
	"github.com/lrrlab/lrrlab/internal/report/result"
	"github.com/lrrlab/lrrlab/internal/study/sample"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

const subspaces = 10

// A shape is a matrix of so many features and samples, in every format.
type shape struct {
	name              string
	features, samples int
}

var shapes = []shape{{"small", 50, 200}, {"large", 300, 1500}, {"wide", 40, 4000}, {"tall", 5000, 300}}

func (s shape) String() string { return fmt.Sprintf("%s %d×%d", s.name, s.features, s.samples) }

// An album is a folder of pictures of one size and format.
type album struct {
	name, format         string
	count, width, height int
}

var albums = func() (all []album) {
	for _, format := range []string{"jpg", "png", "tif", "bmp"} {
		all = append(all, album{"small", format, 500, 96, 96}, album{"large", format, 6, 2000, 1500})
	}
	return all
}()

func (a album) folder() string { return a.name + "-" + a.format }
func (a album) String() string {
	if a.width == 0 {
		return fmt.Sprintf("%s %d copies", a.name, a.count)
	}
	return fmt.Sprintf("%s %d×%d×%d", a.name, a.count, a.width, a.height)
}

// originals are files of the module that are copied to make albums, since Go cannot
// write their formats, or since they show a face.
var originals = map[string]string{
	"heic": "internal/format/picture/testdata/tiles.heic",
	"avif": "internal/format/picture/testdata/gray-6-orientation6.avif",
	"face": "internal/numeric/face/testdata/astronaut.png",
}

// copies are the sizes of those albums.
var copies = map[string]int{"small": 4, "large": 100}

func writeCopies(module string) (err error) {
	for format, original := range originals {
		contents, readErr := os.ReadFile(filepath.Join(module, original))
		for name, count := range copies {
			folder := album{name: name, format: format}.folder()
			err = cmp.Or(err, readErr, os.Mkdir(folder, 0o777))
			for i := range count {
				err = cmp.Or(err, os.WriteFile(filepath.Join(folder, fmt.Sprint(i, filepath.Ext(original))), contents, 0o666))
			}
		}
	}
	return err
}

func writeInputs(module string) error {
	err := cmp.Or(sample.Write("sample"), writeCopies(module))
	for _, s := range shapes {
		err = cmp.Or(err, s.write())
	}
	for _, a := range albums {
		err = cmp.Or(err, a.write())
	}
	return err
}

func (s shape) write() error {
	data, err := synth.Subspaces(synth.Settings{
		Features: s.features, Subspaces: subspaces, Dimension: 3, PerSubspace: s.samples * 9 / 10 / subspaces,
		Outliers: s.samples / 10, Noise: 0.1, Shuffle: true,
	})
	if err != nil {
		return err
	}
	rows := result.NewTable()
	for i := range s.features {
		rows.Columns = append(rows.Columns, fmt.Sprint("x", i+1))
	}
	for j := range s.samples {
		rows.Add()
		for i := range s.features {
			rows.Rows[j][i] = result.Number(data.X.At(i, j))
		}
	}
	labels := mat.NewDense(s.samples, 1, nil)
	for j, label := range data.Labels {
		labels.Set(j, 0, float64(label))
	}
	return cmp.Or(
		create(s.name+"-labels.npy", func(w io.Writer) error { return npy.Write(w, labels) }),
		create(s.name+".npy", func(w io.Writer) error { return npy.Write(w, data.X) }),
		create(s.name+".mat", func(w io.Writer) error { return matfile.Write(w, matfile.Variable{Name: "X", Matrix: data.X}) }),
		create(s.name+".csv", rows.WriteCSV),
	)
}

func (a album) write() error {
	photo, err := features.ReadImage("sample/scenes/coffee.jpg")
	encode, formatErr := features.Encoder("." + a.format)
	if err = cmp.Or(err, formatErr, os.Mkdir(a.folder(), 0o777)); err != nil {
		return err
	}
	return work.Each(context.Background(), a.count, func(i int) error {
		picture := photo.Crop(photo.Bounds().Inset(i%100)).Resize(a.width, a.height)
		return create(filepath.Join(a.folder(), fmt.Sprint(i, ".", a.format)), func(w io.Writer) error { return encode(w, picture) })
	})
}

func create(name string, write func(io.Writer) error) error {
	var contents bytes.Buffer
	return cmp.Or(write(&contents), os.WriteFile(name, contents.Bytes(), 0o666))
}
