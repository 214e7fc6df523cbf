package heatmap

import (
	"context"
	"fmt"
	"slices"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/param"
)

// ReadIgnore reads a mask that is white where pictures are to be left out. The result is 1 there, and 0 elsewhere.
func ReadIgnore(ctx context.Context, path string) (*features.Image, error) {
	img, err := features.ReadImageContext(ctx, path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the mask of what to ignore: %w", err)
	}
	mask, values := features.NewImage(img.Width, img.Height, 1), brightest(img)
	peak, white, grey := slices.Max(values), 0, 0
	for i, v := range values {
		if v > peak/2 {
			mask.Planes[0][i] = 1
			white++
		}
		if peak/4 < v && v < 3*peak/4 {
			grey++
		}
	}
	if white == 0 || white == len(values) || grey > len(values)/10 {
		return nil, param.Usagef("%s is not black and white: make it white where pictures are to be ignored, and black elsewhere", path)
	}
	return mask, nil
}

// Ignored stretches a mask of ReadIgnore over a grid of pixels or patches, and tells which of them it touches.
func Ignored(mask *features.Image, width, height int) []bool {
	ignored := make([]bool, width*height)
	for i := range ignored {
		x, y := i%width, i/width
		left, right := x*mask.Width/width, ((x+1)*mask.Width+width-1)/width
		for row := y * mask.Height / height; row*height < (y+1)*mask.Height && !ignored[i]; row++ {
			ignored[i] = slices.Contains(mask.Planes[0][row*mask.Width:][left:right], 1)
		}
	}
	return ignored
}
