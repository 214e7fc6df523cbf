package heatmap

import (
	"context"
	"errors"
	"fmt"
	"image"
	"path"
	"strings"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/format/sheet"
	"github.com/lrrlab/lrrlab/param"
)

// Truth holds the masks or the fixations of a set of pictures.
type Truth struct {
	masks     *features.Set
	fixations [][]image.Point
	// items gives a picture's index among the masks or the fixations.
	items map[string]int
}

// ReadTruth reads a table of fixations (a CSV with the columns file, x and y)
// or else finds masks, and joins them to the named pictures.
// Extensions do not count in a name, nor do folders while it stays unambiguous.
// Failing that, a numbered sequence of masks joins one of pictures.
func ReadTruth(ctx context.Context, source string, pictures []string, masks features.FindOptions) (*Truth, error) {
	var truth Truth
	var names []string
	var err error
	if sheet.HasExtension(source) {
		if names, truth.fixations, err = readFixations(source); err != nil {
			return nil, fmt.Errorf("%s: %w", source, err)
		}
	} else {
		if truth.masks, err = features.Find(ctx, source, masks); err != nil {
			return nil, err
		}
		for _, entry := range truth.masks.Entries {
			names = append(names, entry.Name)
		}
	}
	if truth.masks != nil {
		truth.items, err = joinFiles(source, pictures, names)
	} else if truth.items = join(pictures, names); len(truth.items) == 0 && len(pictures) > 0 {
		err = noMatch(source, pictures, names)
	}
	if err != nil {
		return nil, err
	}
	return &truth, nil
}

// joinFiles gives the index of each picture's file of truth.
func joinFiles(source string, pictures, files []string) (map[string]int, error) {
	items := join(pictures, files)
	if len(items) == 0 {
		items = joinSequences(pictures, files)
	}
	if len(files) == 1 && len(pictures) == 1 {
		items[pictures[0]] = 0
	}
	if len(items) == 0 && len(pictures) > 0 {
		return nil, noMatch(source, pictures, files)
	}
	return items, nil
}

func noMatch(source string, pictures, names []string) error {
	return param.Usagef("no name in %s (such as %q) matches a picture (such as %q): only their extensions may differ",
		source, names[0], pictures[0])
}

// join matches whole names, then stems with or without _mask, then base names in any case. A match
// must have just one picture and one item.
func join(pictures, items []string) map[string]int {
	joined, taken := map[string]int{}, map[int]bool{}
	for _, form := range []func(string) string{
		func(name string) string { return name },
		stem,
		func(name string) string { return strings.TrimSuffix(stem(name), "_mask") },
		func(name string) string { return strings.ToLower(path.Base(stem(name))) },
	} {
		index := func(names []string) map[string][]int {
			places := map[string][]int{}
			for i, name := range names {
				key := form(strings.ReplaceAll(name, `\`, "/"))
				places[key] = append(places[key], i)
			}
			return places
		}
		candidates := index(items)
		for key, places := range index(pictures) {
			name, matches := pictures[places[0]], candidates[key]
			if _, done := joined[name]; !done && len(places) == 1 && len(matches) == 1 && !taken[matches[0]] {
				joined[name], taken[matches[0]] = matches[0], true
			}
		}
	}
	return joined
}

// ErrNoTruth is the error of a picture that was joined to nothing.
var ErrNoTruth = errors.New("the truth has nothing under this picture's name alone")

// Compare scores the rendered map of a picture that was named to ReadTruth.
func (t *Truth) Compare(ctx context.Context, picture string, rendered *image.Gray) (Accuracy, error) {
	item, found := t.items[picture]
	switch {
	case !found:
		return Accuracy{}, ErrNoTruth
	case t.masks == nil:
		return CompareFixations(rendered, t.fixations[item])
	}
	mask, err := t.masks.Image(ctx, item, features.Need{})
	if err != nil {
		return Accuracy{}, err
	}
	return CompareMask(rendered, mask)
}
