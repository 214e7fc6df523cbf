package features

import (
	"context"
	"fmt"
	"slices"

	"github.com/lrrlab/lrrlab/internal/system/work"
)

// A filter learns from at most this many pictures, and this many pixel values.
const (
	maxTrainingPictures = 1000
	maxTrainingValues   = 1 << 27
)

// learningFilters lists the filters that learn, in the order run.
func (p *plan) learningFilters() (filters []*step[Filter]) {
	for i := range p.filters {
		if p.filters[i].entry.Learn != nil {
			filters = append(filters, &p.filters[i])
		}
	}
	for _, part := range p.parts {
		filters = append(filters, part.learningFilters()...)
	}
	return filters
}

// trainingNeed is what the filters that learn ask of a picture. The less that
// is, the more pictures they can learn from.
func (p *plan) trainingNeed() Need {
	if learning := p.learningFilters(); len(learning) == 1 && learning[0].entry.keepsSize && p.filters != nil && learning[0] == &p.filters[0] {
		return learning[0].entry.Need(learning[0].Options)
	}
	return p.need()
}

// trainFilters gives the filters what the chain has learned. If it has learned
// nothing yet, they learn from the pictures and the chain keeps the result.
func (p *plan) trainFilters(ctx context.Context, chain *Chain, pictures func() ([]*Image, error)) error {
	filters := p.learningFilters()
	if chain.Filters != nil || filters == nil {
		if len(chain.Filters) != len(filters) {
			return errLearned
		}
		for i, filter := range filters {
			filter.learned = chain.Filters[i]
		}
		return nil
	}
	images, err := pictures()
	if err != nil {
		return err
	}
	if len(images) == 0 {
		return errNoPictures
	}
	if err := p.learnFilters(ctx, images); err != nil {
		return err
	}
	for _, filter := range filters {
		chain.Filters = append(chain.Filters, filter.learned)
	}
	return nil
}

// learnFilters lets each filter learn from the output of those before it.
func (p *plan) learnFilters(ctx context.Context, images []*Image) (err error) {
	for i := range p.filters {
		filter, rest := &p.filters[i], plan{filters: p.filters[i+1:], parts: p.parts}
		if filter.entry.Learn != nil {
			if filter.learned, err = filter.entry.Learn(ctx, images, filter.Options); err != nil {
				return fmt.Errorf("%s: %w", filter.Name, err)
			}
		}
		if rest.learningFilters() == nil {
			return nil
		}
		images = slices.Clone(images)
		err = work.Each(ctx, len(images), func(k int) (err error) {
			images[k], err = filter.entry.Apply(ctx, images[k], filter.Options, filter.learned)
			return err
		})
		if err != nil {
			return fmt.Errorf("%s: %w", filter.Name, err)
		}
	}
	for _, part := range p.parts {
		if err := part.learnFilters(ctx, images); err != nil {
			return err
		}
	}
	return nil
}

// trainingPictures decodes the pictures of a set, or an even sample of them.
func trainingPictures(ctx context.Context, set *Set, need Need) ([]*Image, error) {
	const probes = 8
	images, err := evenSample(ctx, set, need, probes)
	largest := 1
	for _, img := range images {
		largest = max(largest, img.Width*img.Height*len(img.Planes))
	}
	if err != nil || len(set.Entries) <= probes {
		return images, err
	}
	return evenSample(ctx, set, need, min(maxTrainingPictures, max(probes, maxTrainingValues/largest)))
}

func evenSample(ctx context.Context, set *Set, need Need, count int) ([]*Image, error) {
	images := make([]*Image, min(count, len(set.Entries)))
	chosen := make([]int, len(images))
	for k := range chosen {
		chosen[k] = k * len(set.Entries) / len(chosen)
	}
	err := set.Subset(chosen).Each(ctx, need, func(k int, img *Image) error {
		images[k] = img
		return nil
	})
	return slices.DeleteFunc(images, func(img *Image) bool { return img == nil }), err
}
