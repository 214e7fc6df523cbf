package dataset

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/lrrlab/lrrlab/internal/system/disk"
	"github.com/lrrlab/lrrlab/param"
)

// matching gives keys to listed paths and to sample names. Those that share a key match.
type matching struct {
	listed, sample func(name string) []string
}

// matchings go from the strictest to the loosest.
var matchings = []matching{
	{exactly, exactly},
	{suffixes, lowerCase},
	{lowerCase, suffixes},
	{suffixes, without(withoutObject, lowerCase)},
	{lowerCase, without(withoutObject, suffixes)},
	{suffixes, without(withoutPage, lowerCase)},
	{lowerCase, without(withoutPage, suffixes)},
	{suffixes, without(withoutExtension, lowerCase)},
	{lowerCase, without(withoutExtension, suffixes)},
}

func without(trim func(string) string, keys func(string) []string) func(string) []string {
	return func(name string) []string { return keys(trim(name)) }
}

func withoutExtension(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }

func exactly(name string) []string { return []string{name} }

func lowerCase(name string) []string { return []string{strings.ToLower(name)} }

// suffixes returns a/b/c, b/c and c.
func suffixes(name string) (keys []string) {
	for name, more := strings.ToLower(name), true; more; _, name, more = strings.Cut(name, "/") {
		keys = append(keys, name)
	}
	return keys
}

// join returns the label of each name, or "" if the list lacks it.
func (l *labelList) join(names []string) (labels, warnings []string, err error) {
	labels, found := make([]string, len(names)), make([]bool, len(names))
	owner := make([]string, len(l.ids)) // the file that each row matched
	for _, m := range matchings {
		if !slices.Contains(found, false) {
			break
		}
		rows := map[string][]int{}
		for k, id := range l.ids {
			if owner[k] == "" {
				for _, key := range m.listed(cleanPath(id)) {
					rows[key] = append(rows[key], k)
				}
			}
		}
		for i, name := range names {
			if found[i] {
				continue
			}
			keys, file := m.sample(cleanPath(name)), withoutPage(name)
			longest := max(0, slices.IndexFunc(keys, func(key string) bool { return rows[key] != nil }))
			for _, k := range rows[keys[longest]] {
				if found[i] && labels[i] != l.labels[k] {
					return nil, nil, fmt.Errorf("%s labels %q as both %q and %q: keep one row for it", l.origin, name, labels[i], l.labels[k])
				}
				if owner[k] != "" && owner[k] != file {
					return nil, nil, fmt.Errorf("%q in %s could be %q or %q: give its whole path", l.ids[k], l.origin, owner[k], file)
				}
				labels[i], found[i], owner[k] = l.labels[k], true, file
			}
		}
	}
	var unlisted, unused []string
	for i, name := range names {
		if !found[i] {
			unlisted = append(unlisted, name)
		}
	}
	for k, id := range l.ids {
		if owner[k] == "" {
			unused = append(unused, id)
		}
	}
	if len(names) > 0 && len(unlisted) == len(names) {
		return nil, nil, param.Usagef("%s names none of the samples: it has %q where they have names such as %q", l.origin, l.ids[0], names[0])
	}
	if len(unlisted) > 0 {
		warnings = append(warnings, fmt.Sprintf("%s has no label for %d of the %d samples: %s", l.origin, len(unlisted), len(names), disk.SomeOf(unlisted)))
	}
	if len(unused) > 0 {
		warnings = append(warnings, fmt.Sprintf("%d of the rows of %s name no sample: %s", len(unused), l.origin, disk.SomeOf(unused)))
	}
	return labels, warnings, nil
}
