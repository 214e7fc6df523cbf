package bind

import (
	"context"
	"fmt"

	lua "github.com/yuin/gopher-lua"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/report/chart"
	"github.com/lrrlab/lrrlab/internal/report/result"
	"github.com/lrrlab/lrrlab/internal/study/gallery"
	"github.com/lrrlab/lrrlab/internal/study/samples"
	"github.com/lrrlab/lrrlab/param"
)

const (
	luaPictures  = "Samples|Set|Matrix|(Image|Matrix|(Image|Matrix)[])[]"
	picturesHelp = "samples that are pictures, a set, a matrix with a picture in each column, or a list with one or several pictures an item"
)

var shapeOption = slot{"shape?", "table", "{ height, width } of the picture in a matrix's column: row by row, unless by_column = true"}

func albumBindings() []binding {
	described := []slot{{"names?", "string[]", "by default a set's own, or numbers"}, {"notes?", "string[]", "shown after the names"}, shapeOption}
	return []binding{{
		name: "lab.report.gallery",
		help: "Makes a section that shows samples side by side, in one gallery or one per group. " +
			"Past 3000 thumbnails, the middle of each large group has only names.",
		args: []slot{titleSlot, {"pictures?", luaPictures, picturesHelp + "; without it, names are shown"}},
		options: param.Specs{{
			Name: "size", Type: param.Integer, Default: "56", Min: new(16.0), Max: new(512.0),
			Help: "a picture's longer side in pixels; from 80, its name is written under it",
		}, textOption},
		objectOptions: append([]slot{
			groupsOption, rankOption,
			{"remarks?", "table", "a text for each group's heading, keyed by the group"},
			{"marked?", "boolean[]", "the samples to outline"},
			{"items?", "integer[][]", "for each item to show, the places of its pictures, which stand side by side"},
		}, described...),
		returns: sectionSlots,
		run:     gallerySection,
	}, {
		name: "lab.report.ranking",
		help: "Makes a section with the scores' histogram, a threshold slider, and the flagged samples, which the reader can export.",
		args: []slot{titleSlot, {"scores", "number[]", "the higher, the more of an outlier"}}, options: param.Specs{textOption},
		objectOptions: append([]slot{
			{"threshold?", "number", "where the slider starts"},
			{"flagged?", "boolean[]", "what the run flagged; those below the threshold stay flagged"},
			{"known?", "boolean[]", "the true outliers, to score each threshold by"},
			{"labels?", "string[]", ""},
			{"pictures?", luaPictures, picturesHelp},
			{"X?", "Matrix", "the samples as they were fitted"},
			{"E?", "Matrix", "their errors, to show beside X − E"},
			{"columns?", "integer[]", "the sample behind each column of X, if not all were fitted"},
		}, described...),
		returns: sectionSlots,
		run:     rankingSection,
	}}
}

func (v value) album() gallery.Album {
	_, isSamples := holding[*samples.Table](v)
	if _, isSet := holding[*features.Set](v); isSet || isSamples {
		return gallery.OfSet(v.pictures())
	}
	if m, isMatrix := holding[*mat.Dense](v); isMatrix {
		return gallery.OfColumns(m, v.call.option("shape").shape(m.RawMatrix().Rows))
	}
	if v.Type() != lua.LTTable {
		v.reject("a Set, a Matrix or a list of pictures")
	}
	return gallery.OfImages(each(v, func(item value) []*features.Image {
		if item.Type() == lua.LTTable {
			return each(item, value.shownImage)
		}
		return []*features.Image{item.shownImage()}
	}))
}

// shownImage takes an image, or a matrix to show from its least to its greatest entry.
func (v value) shownImage() *features.Image {
	if m, isMatrix := holding[*mat.Dense](v); isMatrix {
		return gallery.MatrixImage(m)
	}
	return object[*features.Image](v)
}

// shape reads { height, width } for columns of a length.
func (v value) shape(length int) (shape gallery.Shape) {
	if v.Type() == lua.LTTable && v.table().Len() == 2 {
		sides := v.integers()
		shape = gallery.Shape{Height: sides[0], Width: sides[1], ByColumn: lua.LVAsBool(v.field("by_column").LValue)}
	}
	if !shape.Fits(length) {
		v.reject(fmt.Sprintf("the { height, width } of a picture of %d numbers", length))
	}
	return shape
}

// items reads the names and notes of an album's items, and which are marked.
func (c *call) items(album gallery.Album, marked value) gallery.Items {
	items := gallery.Items{Album: album, Names: album.Names, Notes: c.option("notes").notes(album.Count), Marked: marked.flags(album.Count)}
	if items.Names == nil || c.option("names").given() {
		items.Names = c.option("names").notes(album.Count)
	}
	return items
}

// groups reads a number or name for each of n items, and sorts each group by
// the option rank if it is given. Without names, all n items make one group.
func (v value) groups(n int) []gallery.Group {
	names := make([]result.Cell, n)
	if v.given() {
		names = v.cells()
		v.checkLength(len(names), n)
	}
	var rank []float64
	if given := v.call.option("rank"); given.given() {
		rank = given.numbers()
		given.checkLength(len(rank), n)
	}
	return gallery.GroupBy(names, rank)
}

func gallerySection(c *call) (lua.LValue, error) {
	var album gallery.Album
	if c.arg(2).given() {
		album = c.arg(2).album()
	} else {
		album.Count = c.option("names").table().Len()
	}
	if items := c.option("items"); items.given() {
		album = album.SideBySide(each(items, func(item value) []int { return item.selection(album.Count) }))
	}
	groups := c.option("groups").groups(album.Count)
	view := c.items(album, c.option("marked")).InGroups(groups)
	view.Size, view.Remarks = c.options.Int("size"), map[string]string{}
	if remarks := c.option("remarks"); remarks.given() {
		for _, group := range groups {
			view.Remarks[group.Name.String()] = lua.LVAsString(remarks.table().RawGet(cellValue(group.Name)))
		}
	}
	return c.viewSection(view), nil
}

func rankingSection(c *call) (lua.LValue, error) {
	scores := c.arg(2).numbers()
	n := len(scores)
	album := gallery.Album{Count: n}
	if pictures := c.option("pictures"); pictures.given() {
		album = pictures.album()
		pictures.checkLength(album.Count, n)
	}
	var threshold *float64
	if given := c.option("threshold"); given.given() {
		threshold = new(given.number())
	}
	var flagged []bool
	if given := c.option("flagged"); given.given() {
		flagged = given.flags(n)
	}
	view, err := c.items(album, c.option("known")).Ranked(c.option("labels").notes(n), scores, threshold, flagged)
	if c.option("X").given() || c.option("E").given() {
		errors := gallery.Errors{Columns: gallery.Columns{X: c.option("X").matrix(), Rows: c.option("columns").selection(n)}, E: c.option("E").matrix()}
		if shape := c.option("shape"); shape.given() {
			errors.Shape = shape.shape(errors.X.RawMatrix().Rows)
		}
		c.check(errors.Check())
		view.Errors = func(context.Context, []int) (gallery.Errors, error) { return errors, nil }
	}
	return c.viewSection(view), err
}

func (c *call) viewSection(view gallery.View) lua.LValue {
	return c.section(func(ctx context.Context, s *result.Section) (err error) {
		s.Samples, err = view.Build(ctx)
		return err
	})
}

func plotMontage(c *call) (lua.LValue, error) {
	pictures, err := c.arg(1).album().Montage(c.L.Context())
	c.check(err)
	montage := chart.Montage{Title: c.options["title"], Columns: c.options.Int("columns"), Pictures: pictures}
	if captions := c.option("captions"); captions.given() {
		montage.Captions = captions.notes(len(pictures))
	}
	return c.figure(montage), nil
}

func plotAffinity(c *call) (lua.LValue, error) {
	w, options := c.arg(1).affinity(), c.options
	groups := c.arg(2).groups(w.Size())
	return wrap(c.interpreter, &figure{func(ctx context.Context) (chart.Chart, error) {
		plot, err := gallery.Affinity(ctx, w, groups)
		plot.Title, plot.Columns.Label, plot.Rows.Label = options["title"], options["xlabel"], options["ylabel"]
		plot.Width, plot.Height = options.Float("width"), options.Float("height")
		return plot, err
	}}), nil
}
