package features

import (
	"context"

	"github.com/lrrlab/lrrlab/features/internal/align"
	"github.com/lrrlab/lrrlab/internal/format/picture"
	"github.com/lrrlab/lrrlab/param"
)

func alignment() Filter {
	gray := func(img *Image) picture.Plane { return img.Gray().planes()[0] }
	return Filter{
		Name:      "align",
		Summary:   "shift, scale and turn the pictures into line with one another; learned on the set",
		Need:      func(param.Values) Need { return Need{Width: align.Side, Height: align.Side} },
		keepsSize: true,
		Learn: func(ctx context.Context, pictures []*Image, _ param.Values) (Arrays, error) {
			model, err := align.Learn(ctx, len(pictures), func(i int) picture.Plane { return gray(pictures[i]) })
			return Arrays(model), err
		},
		Apply: func(_ context.Context, img *Image, _ param.Values, learned Arrays) (*Image, error) {
			pose, err := align.Model(learned).Pose(gray(img))
			if err != nil {
				return nil, err
			}
			aligned := img.Warp(img.Width, img.Height, pose.Matrix(img.Width, img.Height))
			aligned.full = img.full
			return aligned, nil
		},
	}
}
