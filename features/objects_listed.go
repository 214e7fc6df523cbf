package features

import (
	"regexp"
	"slices"
	"strconv"

	"github.com/lrrlab/lrrlab/internal/system/disk"
)

var objectNumber = regexp.MustCompile(`@([1-9]\d{0,8})$`)

// listObjects turns the rows of a list that name objects, as "photo.jpg@2" does,
// into one entry for each of their pictures.
func listObjects(rows []Entry) (entries []Entry) {
	listed := map[string]map[int]string{}
	for _, row := range rows {
		match := objectNumber.FindStringSubmatch(row.Path)
		if match == nil || disk.Exists(row.Path) {
			entries = append(entries, row)
			continue
		}
		whole := fileEntry(objectNumber.ReplaceAllString(row.Name, ""), objectNumber.ReplaceAllString(row.Path, ""))
		if listed[whole.Name] == nil {
			whole.listed = map[int]string{}
			listed[whole.Name], entries = whole.listed, append(entries, whole)
		}
		number, _ := strconv.Atoi(match[1])
		listed[whole.Name][number] = row.Label
	}
	return entries
}

// NamesObjects tells whether the set comes from a list of objects. [Set.Objects] then keeps only those.
func (s *Set) NamesObjects() bool {
	return slices.ContainsFunc(s.Entries, func(e Entry) bool { return e.listed != nil })
}

// Relabel applies a value of [FindOptions.Labels] to the set as it is now.
func (s *Set) Relabel(labels string) error {
	options := s.options
	options.Labels = labels
	return relabel(s.Entries, options)
}
