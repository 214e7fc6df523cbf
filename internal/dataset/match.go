package dataset

import "fmt"

// MatchNames returns, for each name of a picture, the index of the ID that means
// it, as in a file of labels; or -1. The origin names the IDs' file in errors.
func MatchNames(origin string, ids, names []string) ([]int, error) {
	matched, _, err := (&labelList{labels: ids, ids: ids, origin: origin}).join(names)
	index := make(map[string]int, len(ids))
	for i, id := range ids {
		if _, seen := index[id]; seen {
			return nil, fmt.Errorf("%s has two rows for %q: keep one", origin, id)
		}
		index[id] = i
	}
	index[""] = -1
	rows := make([]int, len(matched))
	for k, id := range matched {
		rows[k] = index[id]
	}
	return rows, err
}
