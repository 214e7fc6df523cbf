package main

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/lrrlab/lrrlab/internal/system/work"
)

// looseSources are mixes of a few turning objects and six strays. Some objects look much
// the same from all sides and some do not, and so score higher without being outliers.
func looseSources(data string) (sources []source) {
	whole := pictures(filepath.Join(data, "groups/coil"), filepath.Join(data, "yale-caltech/outlier"))
	for mix := range 20 {
		sources = append(sources, source{name: fmt.Sprint("loose-", mix), recipes: []string{"outliers"}, load: func() (*set, error) {
			s, err := whole()
			if err != nil {
				return nil, err
			}
			lists, random := members(s.classes), work.Rand(0, "loose", mix)
			var chosen []int
			for _, c := range random.Perm(len(lists))[:2+mix%4] {
				chosen = append(chosen, lists[slices.Sorted(maps.Keys(lists))[c]]...)
			}
			for first, k := slices.Index(s.classes, spare), 0; k < 6; k++ {
				chosen = append(chosen, first+(6*mix+k)*97%(len(s.classes)-first))
			}
			return s.pick(chosen), nil
		}})
	}
	return sources
}
