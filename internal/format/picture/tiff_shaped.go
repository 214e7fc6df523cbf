package picture

import (
	"encoding/json"
	"slices"
	"strings"
)

// shaped is tifffile's description of an array, which stands in its first page.
type shaped struct {
	Shape      []uint32
	Axes, Name string
	// Truncated says that only the first page has a directory.
	Truncated bool
}

func parseShaped(description []byte) (s shaped, ok bool) {
	// Users add their own fields, so a field of another type is no failure.
	_ = json.Unmarshal(description, &s)
	return s, len(s.Shape) > 0 && !slices.Contains(s.Shape, 0)
}

// shapedParts follows the description of each array that tifffile wrote. A page
// outside any array is a picture.
func (f *tiffFile) shapedParts(first *directory, pages []page) (parts []Part, err error) {
	for len(pages) > 0 {
		d, err := f.directoryAt(pages[0].directory)
		if err != nil {
			return nil, err
		}
		s, ok := parseShaped(d.description())
		axes := s.axes()
		pageSize := max(1, product([]axis{{size: d.integer(tagWidth, 0)}, {size: d.integer(tagHeight, 0)}, {size: d.integer(tagSamples, 1)}}))
		count := product(axes) / pageSize
		// A page that was cropped, or saved from a stack, keeps the old description.
		if !ok || product(axes)%pageSize != 0 || !s.Truncated && count > 1 && d.offset == f.first && d.next == 0 {
			s, axes, count = shaped{}, nil, 1
		}
		own := pages[:min(count, len(pages))]
		planes := withoutPreviews(own)
		if s.Truncated {
			own, planes = pages[:1], d.contiguousPages(count)
		}
		if pages = pages[len(own):]; own[0].preview || d.isPreviewOf(first, s.Name) {
			continue
		}
		more, err := d.arrayParts(axes, planes, pageSize)
		if err != nil {
			return nil, err
		}
		for _, part := range more {
			part.notColor = strings.Contains(s.Axes, "C")
			parts = append(parts, part)
		}
		if len(parts) > maxPages {
			return nil, errTooManyPages
		}
	}
	return parts, nil
}

func (s shaped) axes() []axis {
	axes := make([]axis, len(s.Shape))
	for i, size := range s.Shape {
		if axes[i].size = int(size); len(s.Axes) == len(s.Shape) {
			axes[i].name = strings.ToUpper(s.Axes[i : i+1])[0]
		}
	}
	return axes
}

// arrayParts divides an array into pictures. Without Y and X among its axes, each
// page is a picture.
func (d *directory) arrayParts(axes []axis, planes []pageRef, pageSize int) ([]Part, error) {
	if len(filter(axes, axis.isSpatial)) != 2 {
		return joinChannels([]axis{{'Q', max(1, product(axes)/pageSize)}}, planes), nil
	}
	axes = filter(axes, func(a axis) bool { return a.size > 1 || a.isSpatial() })
	// own is how a page lays out its values.
	own := []axis{{'Y', d.integer(tagHeight, 0)}, {'X', d.integer(tagWidth, 0)}}
	if samples := (axis{'S', d.integer(tagSamples, 1)}); samples.size > 1 && d.integer(tagPlanar, 1) == 2 {
		own = slices.Insert(own, 0, samples)
	} else if samples.size > 1 {
		own = append(own, samples)
	}
	outer := max(0, len(axes)-len(own))
	if slices.EqualFunc(axes[outer:], own, func(a, b axis) bool { return a == b || a.size == b.size && a.isChannel() && b.isChannel() }) {
		return joinChannels(axes[:outer], planes), nil
	}
	return (&array{axes, planes, pageSize}).parts()
}
