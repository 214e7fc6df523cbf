package heatmap

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/lrrlab/lrrlab/param"
)

// maskSuffix is what people, Cellpose, StarDist and Fiji add to a picture's name for its mask.
var maskSuffix = regexp.MustCompile(`[_-](cp_masks|masks?|labels?|lbl)$`)

// join sets items. It matches whole names, then stems with or without a suffix, then base names in any case.
// A match must have just one picture and one item, and a file that could belong to two pictures is refused.
func (t *Truth) join(source string, pictures []string) error {
	t.items = map[string]int{}
	taken := map[int]bool{}
	for _, form := range []struct {
		key    func(name string) string
		isStem bool
	}{
		{func(name string) string { return name }, false},
		{stem, true},
		{func(name string) string { return maskSuffix.ReplaceAllString(stem(name), "") }, true},
		{func(name string) string { return strings.ToLower(path.Base(stem(name))) }, false},
	} {
		key := func(name string) string { return form.key(strings.ReplaceAll(name, `\`, "/")) }
		owners, rivals := map[string][]string{}, map[string]int{}
		for _, name := range pictures {
			if !slices.Contains(owners[key(name)], name) && len(owners[key(name)]) < 2 {
				owners[key(name)] = append(owners[key(name)], name)
			}
		}
		for _, name := range t.names {
			rivals[key(name)]++
		}
		for item, name := range t.names {
			switch own := owners[key(name)]; {
			case own == nil || rivals[key(name)] > 1:
			case len(own) == 1:
				if _, done := t.items[own[0]]; !done && !taken[item] {
					t.items[own[0]], taken[item] = item, true
				}
			case t.read != nil && (form.isStem || !taken[item]): // The mask a.png may be that of a.jpg as well as of a.png.
				return param.Usagef("%s in %s could belong to %s or to %s: rename one, or put the truth in sub-folders as the pictures are",
					name, source, own[0], own[1])
			}
		}
	}
	switch {
	case len(t.items) > 0 || t.read == nil:
	case len(t.names) == 1 && len(pictures) == 1:
		t.items[pictures[0]] = 0
	default:
		t.items = joinSequences(pictures, t.names)
	}
	if len(t.items) == 0 && len(pictures) > 0 {
		return param.Usagef("no name in %s (such as %q) matches a picture (such as %q): only their extensions may differ",
			source, t.names[0], pictures[0])
	}
	return nil
}

// joinSequences matches by number, as in CDnet's in000470.jpg and gt000470.png.
// The frames of one file join as many masks in order, whatever their numbers.
func joinSequences(pictures, masks []string) map[string]int {
	joined := map[string]int{}
	prefix, own := sequence(pictures)
	_, theirs := sequence(masks)
	places := map[int]int{}
	for item, number := range theirs {
		places[number] = item
	}
	inOrder := strings.HasSuffix(prefix, "#") && len(own) == len(theirs)
	// Numbers that repeat, or start at 0 on one side and at 1 on the other, do not tell which mask is whose.
	shifted := own != nil && theirs != nil && slices.Min(own)+slices.Min(theirs) == 1
	for i, number := range own {
		if item, found := places[number]; inOrder {
			joined[pictures[i]] = i
		} else if found && !shifted && len(places) == len(theirs) {
			joined[pictures[i]] = item
		}
	}
	return joined
}

// sequence returns the numbers that end some stems, or nil if anything else differs between them.
func sequence(names []string) (prefix string, numbers []int) {
	for i, name := range names {
		start := strings.TrimRight(stem(name), "0123456789")
		number, err := strconv.Atoi(stem(name)[len(start):])
		if err != nil || i > 0 && start != prefix {
			return "", nil
		}
		prefix, numbers = start, append(numbers, number)
	}
	return prefix, numbers
}
