package samples

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/report/result"
)

// ObjectColumns end results.csv if the samples are objects.
var ObjectColumns = []string{"picture", "left", "top", "width", "height"}

// addObjects adds the ObjectColumns to the table's results.
func (t *Table) addObjects(results *result.Table) {
	if t.pictures == nil || !t.pictures.HasObjects() {
		return
	}
	results.Columns = append(results.Columns, ObjectColumns...)
	for i := range results.Rows {
		object, cells := t.pictures.Entries[i].Object, make([]result.Cell, len(ObjectColumns))
		if box := object.Box; !box.Empty() {
			for k, side := range []int{box.Min.X, box.Min.Y, box.Dx(), box.Dy()} {
				cells[k+1] = result.Number(float64(side))
			}
		}
		cells[0] = result.Text(object.Picture)
		results.Rows[i] = append(results.Rows[i], cells...)
	}
}

// Empty counts the pictures in which no objects were found.
func (t *Table) Empty() (count int) {
	for _, r := range t.rows {
		if r.skipped == features.NoObjects {
			count++
		}
	}
	return count
}

func (t *Table) objectsSummary() string {
	pictures := map[string]bool{}
	for _, i := range t.readable {
		pictures[t.pictures.Entries[i].Object.Picture] = true
	}
	return fmt.Sprintf("objects in %d of %d pictures", len(pictures), len(pictures)+t.Empty())
}

// AreFaces tells whether the features are those of the extractor face, whose distances have a fixed meaning.
func (l Learned) AreFaces() bool { return l.Features.Text == "face" }

func (t *Table) hasFoundFaces() bool {
	return t.AreFaces() && t.pictures != nil && t.pictures.HasObjects()
}

// Origins numbers the picture that each face lies in. It is nil for other samples.
func (t *Table) Origins() []int {
	if !t.hasFoundFaces() {
		return nil
	}
	numbers := map[string]int{}
	return each(t, func(i int) int {
		picture := t.pictures.Entries[i].Object.Picture
		numbers[picture] = cmp.Or(numbers[picture], len(numbers)+1)
		return numbers[picture]
	})
}

// Weak marks the faces that are too small or blurred to be described well. It is nil for other samples.
func (t *Table) Weak() []bool {
	if !t.hasFoundFaces() {
		return nil
	}
	return each(t, t.isWeak)
}

func (t *Table) isWeak(i int) bool { return t.hasFoundFaces() && t.pictures.Entries[i].Object.Weak }

// subjects keeps one of the faces that share a picture and a name, since the others are bystanders:
// that which is most like a face in each other picture of the name, and else the most prominent.
func (t *Table) subjects() *Table {
	if !t.hasFoundFaces() {
		return t
	}
	labels, rows := t.Labels(), linalg.Transposed(t.X())
	object := func(k int) *features.Object { return t.pictures.Entries[t.samples[k]].Object }
	byName := map[string]map[string][]int{}
	for k, label := range labels {
		if byName[label] == nil {
			byName[label] = map[string][]int{}
		}
		picture := strings.TrimRight(t.rows[t.samples[k]].name, "0123456789")
		byName[label][picture] = append(byName[label][picture], k)
	}
	var kept []int
	for _, pictures := range byName {
		matches := func(k int) (count int) {
			for _, faces := range pictures {
				if slices.ContainsFunc(faces, func(j int) bool {
					return floats.Distance(rows.RawRowView(k), rows.RawRowView(j), 2) < features.SamePerson
				}) {
					count++
				}
			}
			return count
		}
		for _, faces := range pictures {
			kept = append(kept, slices.MaxFunc(faces, func(a, b int) int {
				return cmp.Or(matches(a)-matches(b), cmp.Compare(object(a).Prominence(), object(b).Prominence()))
			}))
		}
	}
	if slices.Sort(kept); len(kept) == t.Len() {
		return t
	}
	return t.Subset(kept).Noting(fmt.Sprint(t.Len()-len(kept), " beside the person named left out"))
}
