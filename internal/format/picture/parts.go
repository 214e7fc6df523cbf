package picture

import (
	"fmt"
	"image"
)

// Crop returns the pixels within r, which lies inside a picture that was read at its full size.
func (p *Picture) Crop(r image.Rectangle) *Picture {
	return p.mapped(r.Dx(), r.Dy(), func(out, in Plane) {
		for y := range out.Height {
			copy(out.row(y), in.row(r.Min.Y + y)[r.Min.X:])
		}
	})
}

// Warp is [Plane.Warp] on every channel.
func (p *Picture) Warp(width, height int, m [6]float64) *Picture {
	return p.mapped(width, height, func(out, in Plane) { in.WarpInto(out, m, nil) })
}

func (p *Picture) mapped(width, height int, fill func(out, in Plane)) *Picture {
	mapped := &Picture{Width: width, Height: height, color: p.color, pixelType: p.pixelType, scale: p.scale}
	for _, c := range p.channels {
		out := newPlane(width, height)
		fill(out, c.Plane)
		low, high := extend(out.Pix[0], out.Pix[0], out.Pix)
		mapped.channels = append(mapped.channels, channel{out, low * p.scale, high * p.scale})
	}
	return mapped
}

// Join makes the grey planes of some pictures the channels of one. It keeps
// them all, or only the one that keep counts from 1.
func Join(pictures []*Picture, keep int) (*Picture, error) {
	first := pictures[0]
	joined := &Picture{Width: first.Width, Height: first.Height, pixelType: first.pixelType, scale: first.scale}
	for i, p := range pictures {
		gray, stored := p.Gray(), p.Pixels()
		if p.Width != first.Width || p.Height != first.Height || p.pixelType != first.pixelType || len(gray.Pix) != len(first.channels[0].Pix) {
			return nil, fmt.Errorf("channel %d is %d × %d and %s, but the first is %d × %d and %s",
				i+1, p.Width, p.Height, p.pixelType, first.Width, first.Height, first.pixelType)
		}
		toFirst := float64(first.scale) / stored.Scale
		joined.channels = append(joined.channels, channel{gray, float32(stored.Low * toFirst), float32(stored.High * toFirst)})
	}
	return joined, joined.keepChannel(keep)
}
