package heatmap

import (
	"slices"
	"strconv"
	"strings"
)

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
