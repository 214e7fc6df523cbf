package heatmap

import (
	"context"
	"fmt"
	"image"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/lrrlab/lrrlab/core/metrics"
	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/format/matfile"
	"github.com/lrrlab/lrrlab/internal/format/picture"
	"github.com/lrrlab/lrrlab/internal/numeric/array"
	"github.com/lrrlab/lrrlab/param"
)

// RegionTruth holds the regions that people drew in a set of pictures.
type RegionTruth struct{ truth *Truth }

// ReadRegionTruth finds the .mat files of BSDS, or else pictures of labels, and
// joins them to the named pictures as ReadTruth does.
func ReadRegionTruth(ctx context.Context, source string, pictures []string, options features.FindOptions) (*RegionTruth, error) {
	folder, names := filepath.Dir(source), []string{filepath.Base(source)}
	if !strings.EqualFold(filepath.Ext(source), ".mat") {
		folder = source
		// The pattern is valid, and features.Find reports a source that cannot be read.
		names, _ = doublestar.Glob(os.DirFS(source), "**/[!.]*.[mM][aA][tT]", doublestar.WithFilesOnly(), doublestar.WithNoFollow())
	} else if _, err := os.Stat(source); err != nil {
		return nil, param.Usagef("there is no file %s", source)
	}
	if len(names) == 0 {
		truth, err := ReadTruth(ctx, source, pictures, options)
		return &RegionTruth{truth}, err
	}
	truth := &Truth{names: names, read: func(_ context.Context, item int) ([]*features.Image, error) {
		path := filepath.Join(folder, names[item])
		if options.OnRead != nil {
			options.OnRead(path)
		}
		return readSegmentations(path)
	}}
	return &RegionTruth{truth}, truth.join(source, pictures)
}

// readSegmentations reads groundTruth{i}.Segmentation, for every i.
func readSegmentations(path string) (segmentations []*features.Image, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	variables, err := matfile.Read(io.NewSectionReader(file, 0, info.Size()))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", info.Name(), err)
	}
	for _, v := range variables {
		if !strings.HasSuffix("."+v.Name, ".Segmentation") || len(v.Shape) != 2 {
			continue
		}
		img, err := labelImage(v)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", info.Name(), err)
		}
		segmentations = append(segmentations, img)
	}
	if segmentations == nil {
		return nil, fmt.Errorf("%s has no matrix groundTruth{i}.Segmentation", info.Name())
	}
	return segmentations, nil
}

// labelImage converts a matrix that is stored column by column.
func labelImage(v *array.Array) (*features.Image, error) {
	height, width := v.Shape[0], v.Shape[1]
	if err := picture.CheckSize(width, height); err != nil {
		return nil, err
	}
	values, err := v.Floats()
	if err != nil {
		return nil, err
	}
	img := features.NewImage(width, height, 1)
	for i, label := range values {
		if label*0 != 0 {
			return nil, fmt.Errorf("%s holds %v", v.Name, label)
		}
		img.Planes[0][i%height*width+i/height] = float32(label)
	}
	return img, nil
}

// Agreement is how well regions match the truth: the means over its segmentations
// of the Rand index, and of the variation of information in bits.
type Agreement struct{ RandIndex, Variation float64 }

// Compare scores the regions, a value each, of a picture that was named to ReadRegionTruth.
func (t *RegionTruth) Compare(ctx context.Context, name string, regions *image.Gray) (Agreement, error) {
	segmentations, err := t.truth.labelPictures(ctx, name, regions.Rect.Size())
	if err != nil {
		return Agreement{}, err
	}
	var mean Agreement
	for _, labels := range segmentations {
		table, err := overlaps(labels.RGB(), regions)
		if err != nil {
			return Agreement{}, err
		}
		mean.RandIndex += table.RandIndex() / float64(len(segmentations))
		mean.Variation += table.Variation() / float64(len(segmentations))
	}
	return mean, nil
}

// overlaps counts the pixels of each colour of labels in each region.
func overlaps(labels *features.Image, regions *image.Gray) (*metrics.Table[[3]float32], error) {
	const mostLabels = 1 << 16
	width, height := regions.Rect.Dx(), regions.Rect.Dy()
	table := &metrics.Table[[3]float32]{Groups: make([]int, 1+int(slices.Max(regions.Pix))), Samples: width * height}
	rows, last := map[[3]float32]map[int]int{}, [3]float32{}
	var row map[int]int
	for y := range height {
		for x, region := range regions.Pix[y*regions.Stride:][:width] {
			i := y*width + x
			if label := [3]float32{labels.Planes[0][i], labels.Planes[1][i], labels.Planes[2][i]}; label != last || row == nil {
				if row, last = rows[label], label; row == nil {
					if len(rows) == mostLabels {
						return nil, fmt.Errorf("the truth has over %d colours: give each region one", mostLabels)
					}
					row = map[int]int{}
					rows[label], table.Classes, table.Counts = row, append(table.Classes, label), append(table.Counts, row)
				}
			}
			row[int(region)]++
		}
	}
	return table, nil
}
