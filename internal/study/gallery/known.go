package gallery

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/numeric/nearest"
	"github.com/lrrlab/lrrlab/internal/report/result"
)

// addNearestKnown names and shows the known sample that is nearest to each of some rows.
func (v View) addNearestKnown(ctx context.Context, built *result.Samples, own Columns, rows []int) error {
	if v.Known == nil || own.X == nil || own.X.RawMatrix().Rows != v.Known.Length {
		return nil
	}
	var both mat.Dense
	both.Augment(v.Known.X(), own.X)
	points, count := Columns{X: &both}.points(), v.Known.Len()
	columns, rows := own.of(rows, nil)
	lists, err := nearest.Search{Count: 1}.To(ctx, nearest.Select(points.Slice(count, points.Rows, 0, points.Cols), columns), points.Slice(0, count, 0, points.Cols))
	if err != nil {
		return err
	}
	names, labels, items := v.Known.Names(), v.Known.Labels(), make([]int, len(rows))
	for k, row := range rows {
		items[k] = int(lists[k][0].Index)
		built.Details[row] = strings.TrimSpace(fmt.Sprintf("The nearest known sample is %s, named %s.\n%s", names[items[k]], labels[items[k]], built.Details[row]))
	}
	if v.Known.Pictures() == nil {
		return nil
	}
	shown, layer := slices.Compact(slices.Sorted(slices.Values(items))), newLayer("nearest known picture", result.PictureLayer)
	pictures, err := OfSet(v.Known.Pictures(), v.Known.Entries()).load(ctx, shown, func(int) int { return max(features.ThumbnailSize, features.PreviewSide(len(shown))/2) })
	for k, row := range rows {
		if at, _ := slices.BinarySearch(shown, items[k]); err == nil && pictures[at] != nil {
			layer.Pictures[row] = pictures[at][0]
		}
	}
	built.Layers = slices.Insert(built.Layers, 1, layer)
	return err
}
