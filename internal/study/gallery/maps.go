package gallery

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io/fs"
	"math"
	"os"
	"path/filepath"

	"github.com/lrrlab/lrrlab/features/heatmap"
	"github.com/lrrlab/lrrlab/internal/format/picture"
	"github.com/lrrlab/lrrlab/internal/report/chart"
	"github.com/lrrlab/lrrlab/internal/report/result"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

// Maps is a folder with a PNG for some or all pictures, named by [heatmap.Stems].
type Maps struct {
	Name   string
	Kind   result.LayerKind
	Folder string
	// White is that of [result.Layer].
	White float64
}

func (m Maps) load(ctx context.Context, names []result.Cell, rows []int, side int) (result.Layer, error) {
	texts := make([]string, len(names))
	for i, name := range names {
		texts[i] = name.String()
	}
	stems, pictures := heatmap.Stems(texts), make([]image.Image, len(rows))
	err := work.Each(ctx, len(rows), func(k int) (err error) {
		path := filepath.Join(m.Folder, stems[rows[k]]+".png")
		if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		if pictures[k], err = m.read(path, side); err != nil {
			return fmt.Errorf("cannot show the %s of %s: %w", m.Name, texts[rows[k]], err)
		}
		return nil
	})
	layer := newLayer(m.Name, m.Kind)
	layer.White = m.White
	for k, picture := range pictures {
		if picture != nil {
			layer.Pictures[rows[k]] = picture
		}
	}
	return layer, err
}

func (m Maps) read(path string, side int) (image.Image, error) {
	// A heat map is smooth, so half the size shows all of it.
	if m.Kind == result.HeatLayer || m.White > 0 {
		side /= 2
	}
	want := picture.Want{Gray: m.Kind != result.PictureLayer}
	if m.Kind != result.RegionLayer {
		want.Width = side/picture.Oversampling + 1
		want.Height = want.Width
	}
	decoded, err := picture.Read(path, want)
	switch {
	case err != nil:
		return nil, err
	case m.Kind == result.RegionLayer:
		return coloured(decoded, side), nil
	}
	return decoded.Thumbnail(side), nil
}

// coloured gives each value a colour. It shrinks by sampling, since a mean of
// two regions' numbers would be a third region's.
func coloured(regions *picture.Picture, side int) image.Image {
	plane, scale, longer := regions.Gray(), regions.Pixels().Scale, max(regions.Width, regions.Height, side)
	width, height := max(1, plane.Width*side/longer), max(1, plane.Height*side/longer)
	img := image.NewNRGBA(image.Rect(0, 0, width, height))
	for y := range height {
		line := plane.Pix[(2*y+1)*plane.Height/(2*height)*plane.Width:]
		for x := range width {
			img.SetNRGBA(x, y, chart.Palette(int(math.Round(scale*float64(line[(2*x+1)*plane.Width/(2*width)])))))
		}
	}
	return img
}
