package features

import (
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/lrrlab/lrrlab/param"
)

// plan is a parsed chain: filters, then an extractor or weighted parts, then
// transforms. A plan for a matrix has transforms alone.
type plan struct {
	filters    []step[Filter]
	extractor  *step[Extractor]
	parts      []part
	transforms []step[Transform]
}

// step is a catalog's entry with its resolved options.
type step[T any] struct {
	param.Choice
	entry T
	// learned is what a filter has learned.
	learned Arrays
}

type part struct {
	weight float64
	*plan
}

func (p *plan) extracts() bool { return p.extractor != nil || p.parts != nil }

// extractors lists the plan's extractors, in the order run.
func (p *plan) extractors() (all []*step[Extractor]) {
	for _, part := range p.parts {
		all = append(all, part.extractors()...)
	}
	if p.extractor != nil {
		all = append(all, p.extractor)
	}
	return all
}

func (p *plan) names() (names []string) {
	for _, filter := range p.filters {
		names = append(names, filter.Name)
	}
	if p.extractor != nil {
		names = append(names, p.extractor.Name)
	}
	for _, part := range p.parts {
		names = append(names, part.names()...)
	}
	for _, transform := range p.transforms {
		names = append(names, transform.Name)
	}
	return names
}

// shape returns the width and height of a column that is a picture, or zero.
func (p *plan) shape() image.Point {
	if p.extractor == nil || p.extractor.entry.shape == nil ||
		slices.ContainsFunc(p.transforms, func(t step[Transform]) bool { return !t.entry.keepsShape }) {
		return image.Point{}
	}
	return image.Pt(p.extractor.entry.shape(p.extractor.Options))
}

func (p *plan) stages() []string {
	var stages, terms []string
	for _, filter := range p.filters {
		stages = append(stages, filter.String())
	}
	if p.extractor != nil {
		stages = append(stages, p.extractor.String())
	}
	for _, part := range p.parts {
		term := part.String()
		if part.parts != nil || len(part.stages()) > 1 {
			term = "(" + term + ")"
		}
		if part.weight != 1 {
			term = fmt.Sprintf("%v*%s", part.weight, term)
		}
		terms = append(terms, term)
	}
	if terms != nil {
		stages = append(stages, strings.Join(terms, " + "))
	}
	for _, transform := range p.transforms {
		stages = append(stages, transform.String())
	}
	return stages
}

func (p *plan) String() string { return strings.Join(p.stages(), " | ") }

// then appends next to p, if their order makes sense.
func (p *plan) then(next *plan) error {
	if (next.filters != nil || next.extracts()) && (p.extracts() || p.transforms != nil) {
		return param.Usagef("%s needs pictures but comes after a step that gives numbers: "+
			"put filters first, then extractors joined by +, then transforms", next.names()[0])
	}
	if next.extracts() {
		p.extractor, p.parts = next.extractor, next.parts
	}
	p.filters = append(p.filters, next.filters...)
	p.transforms = append(p.transforms, next.transforms...)
	return nil
}
