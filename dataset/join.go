package dataset

import (
	"fmt"
	"path"
	"slices"
	"strings"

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
	{suffixes, func(name string) []string { return lowerCase(withoutPage(name)) }},
	{lowerCase, func(name string) []string { return suffixes(withoutPage(name)) }},
	{lowerCase, func(name string) []string { return suffixes(strings.TrimSuffix(name, path.Ext(name))) }},
}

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
	j := joining{list: l, names: names, labels: make([]string, len(names)), found: make([]bool, len(names)), owner: make([]string, len(l.ids))}
	for _, m := range matchings {
		if !slices.Contains(j.found, false) {
			break
		}
		if err := j.match(m); err != nil {
			return nil, nil, err
		}
	}
	var unlisted, unused []string
	for i, name := range names {
		if !j.found[i] {
			unlisted = append(unlisted, name)
		}
	}
	for k, id := range l.ids {
		if j.owner[k] == "" {
			unused = append(unused, id)
		}
	}
	if len(names) > 0 && len(unlisted) == len(names) {
		return nil, nil, param.Usagef("%s names none of the samples: it has %q where they have names such as %q", l.origin, l.ids[0], names[0])
	}
	if len(unlisted) > 0 {
		warnings = append(warnings, fmt.Sprintf("%s has no label for %d of the %d samples: %s", l.origin, len(unlisted), len(names), listSome(unlisted)))
	}
	if len(unused) > 0 {
		warnings = append(warnings, fmt.Sprintf("%d of the rows of %s name no sample: %s", len(unused), l.origin, listSome(unused)))
	}
	return j.labels, warnings, nil
}

type joining struct {
	list          *labelList
	names, labels []string
	found         []bool
	// owner is the file that each row of the list matched.
	owner []string
}

// match pairs the samples and rows that stricter matchings have left.
func (j *joining) match(m matching) error {
	rows := map[string][]int{}
	for k, id := range j.list.ids {
		if j.owner[k] == "" {
			for _, key := range m.listed(cleanPath(id)) {
				rows[key] = append(rows[key], k)
			}
		}
	}
	for i, name := range j.names {
		if j.found[i] {
			continue
		}
		for _, key := range m.sample(cleanPath(name)) {
			for _, k := range rows[key] {
				if err := j.pair(i, k); err != nil {
					return err
				}
			}
			if j.found[i] {
				break
			}
		}
	}
	return nil
}

func (j *joining) pair(i, k int) error {
	file, label := withoutPage(j.names[i]), j.list.labels[k]
	if j.found[i] && j.labels[i] != label {
		return fmt.Errorf("%s labels %q as both %q and %q: keep one row for it", j.list.origin, j.names[i], j.labels[i], label)
	}
	if j.owner[k] != "" && j.owner[k] != file {
		return fmt.Errorf("%q in %s could be %q or %q: give its whole path", j.list.ids[k], j.list.origin, j.owner[k], file)
	}
	j.labels[i], j.found[i], j.owner[k] = label, true, file
	return nil
}
