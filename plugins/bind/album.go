package bind

import (
	"cmp"
	"fmt"
	"strconv"

	lua "github.com/yuin/gopher-lua"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/chart"
	"github.com/lrrlab/lrrlab/internal/gallery"
	"github.com/lrrlab/lrrlab/result"
	"github.com/lrrlab/lrrlab/samples"
)

const (
	luaPictures  = "Samples|Set|Matrix|(Image|Matrix|(Image|Matrix)[])[]"
	picturesHelp = "samples that are pictures, a set, a matrix with a picture in each column, or a list with one or several pictures an item"
)

var shapeOption = slot{"shape?", "table", "{ height, width } of the picture in a matrix's column: row by row, unless by_column = true"}

func (v value) album() gallery.Album {
	_, isSamples := holding[*samples.Table](v)
	if _, isSet := holding[*features.Set](v); isSet || isSamples {
		return gallery.OfSet(v.pictures())
	}
	if m, isMatrix := holding[*mat.Dense](v); isMatrix {
		return gallery.OfColumns(m, v.call.option("shape").shape(m))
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

// shape reads { height, width } for the columns of x.
func (v value) shape(x *mat.Dense) (shape gallery.Shape) {
	if v.Type() == lua.LTTable && v.table().Len() == 2 {
		sides := v.integers()
		shape = gallery.Shape{Height: sides[0], Width: sides[1], ByColumn: lua.LVAsBool(v.field("by_column").LValue)}
	}
	if length, _ := x.Dims(); !shape.Fits(length) {
		v.reject(fmt.Sprintf("the { height, width } of a picture of %d numbers", length))
	}
	return shape
}

// tiles reads the names and notes of an album's items, and which are marked.
func (c *call) tiles(album gallery.Album, marked value) []result.Tile {
	names, notes := album.Names, c.option("notes").notes(album.Count)
	if names == nil || c.option("names").given() {
		names = c.option("names").notes(album.Count)
	}
	tiles := make([]result.Tile, album.Count)
	for i, mark := range marked.flags(album.Count) {
		tiles[i] = result.Tile{Name: cmp.Or(names[i], strconv.Itoa(i+1)), Note: notes[i], Marked: mark}
	}
	return tiles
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
	groups := c.option("groups").groups(album.Count)
	if remarks := c.option("remarks"); remarks.given() {
		for i, group := range groups {
			groups[i].Remark = lua.LVAsString(remarks.table().RawGet(cellValue(group.Name)))
		}
	}
	section := c.section()
	return wrap(c.interpreter, section), album.AddGalleries(c.L.Context(), section, c.tiles(album, c.option("marked")), groups, c.options.Int("size"))
}

func rankingSection(c *call) (lua.LValue, error) {
	r := gallery.Ranking{Scores: c.arg(2).numbers()}
	n := len(r.Scores)
	album := gallery.Album{Count: n}
	if pictures := c.option("pictures"); pictures.given() {
		album = pictures.album()
		pictures.checkLength(album.Count, n)
	}
	r.Tiles, r.Labels = c.tiles(album, c.option("known")), c.option("labels").notes(n)
	if threshold := c.option("threshold"); threshold.given() {
		r.Threshold = new(threshold.number())
	}
	if flagged := c.option("flagged"); flagged.given() {
		r.Flagged = flagged.flags(n)
	}
	if c.option("X").given() || c.option("E").given() {
		r.X, r.E, r.Columns = c.option("X").matrix(), c.option("E").matrix(), c.option("columns").selection(n)
		if shape := c.option("shape"); shape.given() {
			r.Shape = shape.shape(r.X)
		}
	}
	section := c.section()
	return wrap(c.interpreter, section), album.AddRanking(c.L.Context(), section, r)
}

func plotMontage(c *call) (lua.LValue, error) {
	pictures, err := c.arg(1).album().Montage(c.L.Context())
	c.check(err)
	montage := chart.Montage{Title: c.options["title"], Columns: c.options.Int("columns"), Pictures: pictures}
	if captions := c.option("captions"); captions.given() {
		montage.Captions = captions.notes(len(pictures))
	}
	return wrap(c.interpreter, &figure{montage}), nil
}

func plotAffinity(c *call) (lua.LValue, error) {
	w := c.arg(1).affinity()
	plot, err := gallery.Affinity(c.L.Context(), w, c.arg(2).groups(w.Size()))
	plot.Title, plot.Columns.Label, plot.Rows.Label = c.options["title"], c.options["xlabel"], c.options["ylabel"]
	plot.Width, plot.Height = c.options.Float("width"), c.options.Float("height")
	return wrap(c.interpreter, &figure{plot}), err
}
