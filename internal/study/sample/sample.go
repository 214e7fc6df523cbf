// Package sample writes small data sets to try lrrlab on: rendered faces with
// outliers among them, photographs, frames of a video, washers, handwritten digits,
// feature tracks and a union of subspaces. The same files come out every time.
package sample

//go:generate go run generate.go

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core/motion"
	"github.com/lrrlab/lrrlab/core/synth"
	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/format/matfile"
	"github.com/lrrlab/lrrlab/internal/format/sheet"
	"github.com/lrrlab/lrrlab/internal/system/work"
	"github.com/lrrlab/lrrlab/param"
)

//go:embed photos digits.csv CREDITS.md
var embedded embed.FS

const (
	seed          = 1
	people        = 8
	facesOfPerson = 30
	knownOfPerson = 6
	outliers      = 40
)

// files maps paths with forward slashes to their contents.
type files map[string][]byte

// Write puts the sample data below dir. It may be repeated, and replaces no
// file whose content differs.
func Write(dir string) error {
	all := files{}
	if err := errors.Join(all.addEmbedded(), all.addFaces(), all.addOutliers(), all.addSubspaces(), all.addTracks(), all.addVideo(), all.addSunglasses(), all.addWashers()); err != nil {
		return err
	}
	names := slices.Sorted(maps.Keys(all))
	for _, name := range names {
		path := filepath.Join(dir, name)
		if old, err := os.ReadFile(path); err == nil && !bytes.Equal(old, all[name]) {
			return param.Usagef("%s exists and is not the sample's: choose another folder", path)
		}
	}
	for _, name := range names {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(path, all[name], 0o666); err != nil {
			return err
		}
	}
	return nil
}

func (f files) addEmbedded() (err error) {
	for name, source := range map[string]string{
		"CREDITS.md":        "CREDITS.md",
		"digits.csv":        "digits.csv",
		"scenes/camera.jpg": "photos/camera.jpg",
		"scenes/clock.jpg":  "photos/clock.jpg",
		"scenes/coffee.jpg": "photos/coffee.jpg",
		"scenes/rocket.jpg": "photos/rocket.jpg",
	} {
		if f[name], err = embedded.ReadFile(source); err != nil {
			return err
		}
	}
	return nil
}

// addKnown lists a few faces of all people but the last two, for recognize.
func (f files) addKnown() {
	list := []byte("path,label\n")
	for person := range people - 2 {
		for i := range knownOfPerson {
			list = fmt.Appendf(list, "faces/person%[1]d/%02[2]d.png,person%[1]d\n", person+1, i+1)
		}
	}
	f["known.csv"] = list
}

func (f files) addFaces() error {
	f.addKnown()
	for person := range people {
		rng := work.Rand(seed, "person", person)
		facets := newHead(rng).facets()
		for i := range facesOfPerson {
			if err := f.addPNG(fmt.Sprintf("faces/person%d/%02d.png", person+1, i+1), photograph(facets, rng)); err != nil {
				return err
			}
		}
	}
	return nil
}

// addOutliers cuts pieces of a face's shape from the photographs, in turn.
func (f files) addOutliers() error {
	names, err := fs.Glob(embedded, "photos/*.jpg")
	if err != nil {
		return err
	}
	for first, name := range names {
		photo, err := embeddedPhoto(name)
		if err != nil {
			return err
		}
		photo = photo.Gray()
		for i := first; i < outliers; i += len(names) {
			rng := work.Rand(seed, "outlier", i)
			height := photo.Height/2 + rng.IntN(photo.Height/2)
			width := height * faceWidth / faceHeight
			corner := image.Pt(rng.IntN(photo.Width-width), rng.IntN(photo.Height-height))
			piece := photo.Crop(image.Rect(0, 0, width, height).Add(corner)).Resize(faceWidth, faceHeight)
			if err := f.addPNG(fmt.Sprintf("faces/outlier/%02d.png", i+1), piece); err != nil {
				return err
			}
		}
	}
	return nil
}

func embeddedPhoto(name string) (*features.Image, error) {
	data, err := embedded.ReadFile(name)
	if err != nil {
		return nil, err
	}
	decoded, err := jpeg.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	return features.ImageFromStd(decoded), nil
}

// addSubspaces draws five subspaces of dimension 4 with a little noise, and
// outliers, whose label is 0. A sample is a column of X.
func (f files) addSubspaces() error {
	data, err := synth.Subspaces(synth.Settings{
		Features: 50, Subspaces: 5, Dimension: 4, PerSubspace: 30, Outliers: 15, Noise: 0.02, Shuffle: true, Seed: seed,
	})
	if err != nil {
		return err
	}
	labels := mat.NewDense(1, len(data.Labels), nil)
	for j, label := range data.Labels {
		labels.Set(0, j, float64(label))
	}
	var encoded bytes.Buffer
	err = matfile.Write(&encoded, matfile.Variable{Name: "X", Matrix: data.X}, matfile.Variable{Name: "labels", Matrix: labels})
	f["subspaces.mat"] = encoded.Bytes()
	return err
}

// addTracks films two objects before a background. One track in ten is lost halfway.
func (f files) addTracks() error {
	const frames = 20
	tracks, bodies := motion.Simulate(motion.Scene{Points: []int{70, 45, 35}, Frames: frames, Noise: 0.3, Seed: seed})
	rows := [][]string{{"track", "frame", "x", "y", "label"}}
	for j, body := range bodies {
		label, seen := []string{"background", "right", "left"}[body-1], frames
		if j%10 == 9 {
			seen /= 2
		}
		for frame := range seen {
			x, y := tracks.At(2*frame, j), tracks.At(2*frame+1, j)
			rows = append(rows, []string{fmt.Sprint(j + 1), fmt.Sprint(frame + 1), fmt.Sprintf("%.2f", x), fmt.Sprintf("%.2f", y), label})
		}
	}
	var encoded bytes.Buffer
	err := sheet.Write(&encoded, rows)
	f["tracks.csv"] = encoded.Bytes()
	return err
}

func (f files) addPNG(name string, img *features.Image) error {
	var encoded bytes.Buffer
	err := png.Encode(&encoded, img.Std())
	f[name] = encoded.Bytes()
	return err
}
