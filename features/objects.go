package features

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"math/cmplx"
	"slices"
	"sync"
	"weak"

	"github.com/lrrlab/lrrlab/internal/dataset"
	"github.com/lrrlab/lrrlab/internal/format/picture"
	"github.com/lrrlab/lrrlab/internal/numeric/face"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/system/work"
	"github.com/lrrlab/lrrlab/param"
)

// Object is a part of a picture that is a sample.
type Object struct {
	// Box is in pixels of the whole picture, from 0. It is empty for a picture without objects.
	Box image.Rectangle
	// Label, if set, replaces the picture's.
	Label string
	// Weak tells that the object is too small or blurred to be described well.
	Weak bool
	// Picture is the name of the picture. [Set.Objects] sets it.
	Picture string

	number int
	// chip, if set, maps the unit square to the pixels that the finder saw, and is cut out in place of Box.
	chip   *face.Similarity
	source *source
}

// Prominence is high for a large object near the middle of its picture.
func (o *Object) Prominence() float64 { return prominence(o.Box, o.source.size) }

func prominence(box image.Rectangle, picture image.Point) float64 {
	offset := box.Min.Add(box.Max).Sub(picture)
	return math.Sqrt(area(box)) / (1 + math.Hypot(float64(offset.X)/float64(picture.X), float64(offset.Y)/float64(picture.Y)))
}

// A Search finds the objects in each picture of a set.
type Search struct {
	// Find is called from parallel workers, and must not change img.
	Find func(ctx context.Context, name string, img *Image) ([]Object, error)

	// finder is the text that chooses the Finder, if it is one.
	finder string
	// mostPixels, if set, lets a picture arrive shrunk. Its objects then need chips.
	mostPixels int
	// mostAtOnce, if set, bounds the pictures that are in memory.
	mostAtOnce int
	// hasBystanders tells that a picture's label is of its most prominent object alone.
	// Among known samples all get it, since their features tell better which it is.
	hasBystanders bool
}

// Objects returns a set with an entry for each object in the pictures. A picture
// without any keeps one entry, which is skipped. A box that reaches past the
// picture is clipped, but one that lies mostly outside is an error.
func (s *Set) Objects(ctx context.Context, search Search) (*Set, error) {
	pictures := s.Subset(linalg.Span(0, len(s.Entries)))
	pictures.KeepSketches, pictures.partial, pictures.thumbnailSide = false, s.partial, PreviewSide(len(s.Entries))
	pictures.mostAtOnce = search.mostAtOnce
	found := make([][]Object, len(s.Entries))
	err := pictures.Each(ctx, Need{Color: true, MostPixels: search.mostPixels}, func(i int, img *Image) (err error) {
		name := s.Entries[i].Name
		if found[i], err = search.Find(ctx, name, img); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		width, height := img.FullSize()
		for k, object := range found[i] {
			box := object.Box.Intersect(image.Rect(0, 0, width, height))
			if box.Empty() || object.chip == nil && 2*area(box) < area(object.Box) {
				return param.Usagef("%s has %d × %d pixels, so the box at left %d, top %d, of %d × %d, lies outside it",
					name, width, height, object.Box.Min.X, object.Box.Min.Y, object.Box.Dx(), object.Box.Dy())
			}
			found[i][k].Box = box
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return pictures.withObjects(found, search)
}

func (s *Set) withObjects(found [][]Object, search Search) (*Set, error) {
	objects := &Set{KeepThumbnails: s.KeepThumbnails, options: s.options, partial: true, mostAtOnce: s.mostAtOnce, finder: cmp.Or(search.finder, FromFiles)}
	for i := range s.Entries {
		whole := s.entry(i)
		shared := &source{mostPixels: search.mostPixels, preview: whole.thumbnail, size: whole.size}
		entry := Entry{Name: whole.Name, Label: whole.Label, Path: whole.Path, Page: whole.Page, part: whole.part, joined: whole.joined}
		if len(found[i]) == 0 {
			entry.Object, entry.Skipped = &Object{Picture: whole.Name, source: shared}, cmp.Or(whole.Skipped, NoObjects)
			objects.Entries = append(objects.Entries, entry)
		}
		for number := range whole.listed {
			if number > len(found[i]) && whole.Skipped == "" {
				return nil, param.Usagef("the list names an object of %s, which has only %d: give the --objects that found it", whole.Name, len(found[i]))
			}
		}
		for k, object := range found[i] {
			if label, isListed := whole.listed[k+1]; isListed {
				object.Label = label
			} else if whole.listed != nil {
				continue
			}
			object.Picture, object.number, object.source = whole.Name, k+1, shared
			label := whole.Label
			if search.hasBystanders && s.options.Only != dataset.Known && slices.ContainsFunc(found[i], func(other Object) bool {
				return prominence(other.Box, whole.size) > object.Prominence()
			}) {
				label = ""
			}
			entry.Name, entry.Label, entry.Object = fmt.Sprintf("%s@%d", whole.Name, k+1), cmp.Or(object.Label, label), &object
			objects.Entries = append(objects.Entries, entry)
		}
		if len(objects.Entries) > maxEntries {
			return nil, fmt.Errorf("there are over %d objects: run on a part of the pictures at a time", maxEntries)
		}
	}
	return objects, nil
}

// FromFiles stands for the finder of objects that come from label pictures or boxes.
const FromFiles = "(files)"

// Reading returns [FindOptions.Join], and what found the set's objects: a finder with its options, or [FromFiles].
func (s *Set) Reading() (join, finder string) { return s.options.Join, s.finder }

// NoObjects is why the entry of a picture without objects is skipped.
const NoObjects = "no objects found"

// Scene returns a small copy of the whole picture in which entry i is an object, and the picture's full size.
func (s *Set) Scene(ctx context.Context, i int) (image.Image, image.Point, error) {
	entry := &s.Entries[i]
	from := entry.Object.source
	from.mu.Lock()
	defer from.mu.Unlock()
	if from.preview == nil {
		side := PreviewSide(MostPreviews)
		whole, err := s.read(ctx, entry, thumbnailNeed(side))
		if err != nil {
			return nil, image.Point{}, err
		}
		from.preview, from.size = whole.Thumbnail(side), image.Pt(whole.Width, whole.Height)
	}
	return from.preview, from.size, nil
}

func area(r image.Rectangle) float64 { return float64(r.Dx()) * float64(r.Dy()) }

// HasObjects tells whether the set comes from [Set.Objects].
func (s *Set) HasObjects() bool { return len(s.Entries) > 0 && s.Entries[0].Object != nil }

// Wholes returns a set that has, in place of each object, the picture that it lies in.
func (s *Set) Wholes() *Set {
	wholes := s.Subset(nil)
	for i := range s.Entries {
		e := s.entry(i)
		wholes.Entries = append(wholes.Entries, Entry{Name: e.Object.Picture, Path: e.Path, Page: e.Page, part: e.part, joined: e.joined})
	}
	return wholes
}

// source is a picture that several objects are cut from. It is kept while they
// are visited, and afterwards until the memory is needed.
type source struct {
	mostPixels int
	mu         sync.Mutex
	visits     int
	kept       *picture.Picture
	last       weak.Pointer[picture.Picture]
	preview    image.Image
	size       image.Point
}

func (s *source) addVisits(change int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.visits += change; s.visits == 0 {
		s.kept = nil
	}
}

func (s *source) picture(read func() (*picture.Picture, error)) (whole *picture.Picture, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if whole = s.last.Value(); whole == nil {
		whole, err = read()
		s.last = weak.Make(whole)
	}
	if s.visits > 0 {
		s.kept = whole
	}
	return whole, err
}

// visitObjects calls do with the places in order, a picture's objects in one turn.
func (s *Set) visitObjects(ctx context.Context, indices, order []int, do func(k int) error) error {
	var sources []*source
	places := map[*source][]int{}
	for _, k := range order {
		from := s.Entries[indices[k]].Object.source
		if places[from] = append(places[from], k); len(places[from]) == 1 {
			sources = append(sources, from)
		}
	}
	return work.EachAtMost(ctx, cmp.Or(s.mostAtOnce, len(sources)), len(sources), func(turn int) error {
		from := sources[turn]
		from.addVisits(1)
		defer from.addVisits(-1)
		return work.Each(ctx, len(places[from]), func(j int) error { return do(places[from][j]) })
	})
}

func (s *Set) cutOut(ctx context.Context, entry *Entry) (*picture.Picture, error) {
	object := entry.Object
	whole, err := object.source.picture(func() (*picture.Picture, error) {
		return s.read(ctx, entry, Need{Color: true, MostPixels: object.source.mostPixels})
	})
	switch {
	case err != nil:
		return nil, err
	case object.Box.Empty() || !object.Box.In(image.Rect(0, 0, whole.Width, whole.Height)):
		return nil, errors.New("the picture does not hold this object")
	case object.chip == nil:
		return whole.Crop(object.Box), nil
	}
	side, m := chipWarp(*object.chip)
	return whole.Warp(side, side, m), nil
}

// chipWarp returns a side at which a chip loses no detail, and the map from its pixels to the picture's.
func chipWarp(chip face.Similarity) (side int, m [6]float64) {
	scale := complex128(chip.Scale)
	side = max(face.ChipSide, int(cmplx.Abs(scale)))
	step := scale / complex(float64(side), 0)
	first := complex128(chip.Shift) + step*(0.5+0.5i)
	return side, [6]float64{real(step), -imag(step), real(first), imag(step), real(step), imag(first)}
}
