package gallery

import (
	"context"
	"fmt"
	"image"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/report/result"
	"github.com/lrrlab/lrrlab/internal/study/samples"
)

// A View is a table of samples, and where to get what is shown with it.
type View struct {
	result.Samples
	// Album has an item for each row, or no pictures.
	Album Album
	// Maps are read for at most MostMaps rows.
	Maps     []Maps
	MostMaps int
	// Features, if set, give the neighbours. Otherwise those of Errors do.
	Features Columns
	Errors   Explainer
	// Known, if set, are samples in the features of Errors, of which each row shows its nearest.
	Known *samples.Table
}

// These bound the time that a page takes, and its size.
const (
	// mostThumbnails is the most samples with pictures; fewer if they are listed larger.
	mostThumbnails = 3000
	// Enlarged pictures share about enlargedPixels.
	enlargedPixels = 6e6
	// enlargedBytes is how much of their files is decoded again to enlarge pictures.
	enlargedBytes = 16 << 20
	largestSide   = 384
	// listedMapSide is the size at which pictures with maps are listed.
	listedMapSide = 160
)

// Build reads the pictures and maps, and finds the errors and neighbours.
func (v View) Build(ctx context.Context) (*result.Samples, error) {
	built := v.Samples
	built.Details, built.Layers = map[int]string{}, []result.Layer{newLayer("picture", result.PictureLayer)}
	most := mostThumbnails * features.ThumbnailSize * features.ThumbnailSize / max(features.ThumbnailSize*features.ThumbnailSize, v.Size*v.Size)
	if v.Maps != nil {
		most, built.Size = v.MostMaps, listedMapSide
	}
	rows := v.mostWanted(min(most, len(v.Table.Rows)))

	var errors Errors
	var err error
	if built.Files = v.Album.paths(); v.Errors != nil {
		if errors, err = v.Errors(ctx, rows); err != nil {
			return nil, err
		}
	}
	if err := v.Album.addScenes(ctx, &built, rows); err != nil {
		return nil, err
	}
	if errors.decoded != nil && len(errors.entries) == len(rows) {
		v.Album = OfSet(errors.decoded, make([]int, len(v.Table.Rows)))
		for k, row := range errors.entries {
			v.Album.entries[row] = k
		}
	}
	if err := v.addPictures(ctx, &built, rows); err != nil {
		return nil, err
	}
	errors.addTo(&built, rows)
	if v.Features.X == nil {
		v.Features = errors.Columns
	}
	if built.Neighbours, err = v.Features.nearest(ctx, rows); err != nil {
		return nil, err
	}
	if err := v.addNearestKnown(ctx, &built, errors.Columns, rows); err != nil {
		return nil, err
	}
	built.Layers = slices.DeleteFunc(built.Layers, func(l result.Layer) bool { return len(l.Pictures) == 0 })
	built.Limits = v.limits(&built, len(rows))
	return &built, nil
}

func newLayer(name string, kind result.LayerKind) result.Layer {
	return result.Layer{Name: name, Kind: kind, Pictures: map[int]image.Image{}}
}

func (v View) numbers(column string) (numbers []float64) {
	for _, cell := range v.Table.Column(column) {
		numbers = append(numbers, cell.Float())
	}
	return numbers
}

// addPictures adds the album's pictures and the maps of some rows.
func (v View) addPictures(ctx context.Context, built *result.Samples, rows []int) error {
	enlarged, side := v.enlargement(rows)
	pictures, err := v.Album.load(ctx, rows, func(k int) int {
		if k < enlarged {
			return max(side, v.Size)
		}
		return max(features.ThumbnailSize, v.Size)
	})
	if err != nil {
		return err
	}
	for k, own := range pictures {
		for j, picture := range own {
			if j == len(built.Layers) {
				built.Layers = append(built.Layers, newLayer(fmt.Sprint("picture ", j+1), result.PictureLayer))
			}
			built.Layers[j].Pictures[rows[k]] = picture
		}
	}
	for _, maps := range v.Maps {
		layer, err := maps.load(ctx, v.Table.Column(samples.Name), rows, side)
		if err != nil {
			return err
		}
		built.Layers = append(built.Layers, layer)
	}
	return nil
}

// enlargement tells how many of the first rows get more than a thumbnail, and at what size.
func (v View) enlargement(rows []int) (count, side int) {
	const leastSide, fewSide, few, fewest = 96, 192, 64, 12
	if v.Maps != nil {
		if n := len(v.Table.Rows); n <= features.MostPreviews {
			return len(rows), features.PreviewSide(n) // as the set has kept them
		}
		return len(rows), features.PreviewSide(len(rows))
	}
	if count, side = len(rows), min(largestSide, int(math.Sqrt(enlargedPixels/float64(max(1, len(rows)))))); side < leastSide {
		count, side = few, fewSide
	}
	read, seen := int64(0), map[string]bool{}
	for k := 0; k < count && v.Album.set != nil; k++ {
		path := v.Album.set.Entries[v.Album.entries[rows[k]]].Path
		if info, err := os.Stat(path); err == nil && !seen[path] {
			read, seen[path] = read+info.Size(), true
		}
		if read > enlargedBytes && k >= fewest {
			return k, side
		}
	}
	return count, side
}

// limits says what the caps have left out.
func (v View) limits(built *result.Samples, detailed int) string {
	var parts []string
	n := len(v.Table.Rows)
	if detailed < n && len(built.Layers)+len(built.Details) > 0 {
		what := "errors"
		if len(built.Layers) > 0 {
			what = "pictures"
		}
		parts = append(parts, fmt.Sprintf("%s for %d", what, detailed))
	}
	if found := len(built.Neighbours); found > 0 && detailed < n {
		parts = append(parts, fmt.Sprintf("neighbours for %d", found))
	}
	if parts == nil {
		return ""
	}
	which := "those that it lists first"
	if v.Timeline != nil {
		which = "the highest scores, and the peaks"
	}
	return fmt.Sprintf("Of the %d samples, the page holds %s: %s.", n, strings.Join(parts, " and "), which)
}
