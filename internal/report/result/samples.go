package result

import "image"

// Samples is a table that the reader can search, sort, filter and correct. Only
// Table is required. Rows are counted from 0.
type Samples struct {
	// Table has a row for each sample. The page gives a meaning to the columns
	// sample, label, score, outlier, confidence, note, checked and group_name.
	Table *Table
	// Groups names the column that groups the samples. There, 0 means no group.
	Groups string
	// Levels has other groups to choose among, coarse to fine, each as a number for every row.
	Levels [][]int
	// Remarks are added to the groups' headings.
	Remarks map[string]string
	// Marked are the rows to outline.
	Marked    []int
	Threshold *Threshold
	// Timeline has the rows whose scores are plotted in order.
	Timeline []int

	// Layers hold the samples' pictures, and then what is shown beside or over those.
	Layers []Layer
	// Scenes has the whole picture of some rows that are objects, and Boxes their
	// left, top, width and height there, as shares of its sides.
	Scenes Layer
	Boxes  map[int][4]float32
	// Size is the length in pixels at which a picture's longer side is listed.
	Size int
	// Neighbours has the nearest rows to some rows, nearest first.
	Neighbours map[int][]int
	// Details has a line more about some rows.
	Details map[int]string
	// Limits says which samples lack pictures or neighbours, if any do.
	Limits string

	// Files has the full path of each row's picture. Without pictures, Matrix is
	// the full path of the file that holds the samples.
	Files  []string
	Matrix string
	// Commands holds, for some flags, a command line to which the page adds that
	// flag. With corrections, good or known, it takes corrections.
	Commands map[string][]string
}

// Threshold flags the rows whose score is above it. The reader can move it.
type Threshold struct {
	At float64 `json:"at"`
	// Always are the rows that keep the run's flag at any threshold.
	Always []int `json:"always"`
	// Known are the true outliers, against which the page scores each threshold.
	Known []int `json:"known"`
}

// Layer holds one kind of picture for some rows. A report stores equal pictures once.
type Layer struct {
	Name string
	Kind LayerKind
	// White, if set, makes a mask follow the threshold: its pictures are grey, with this value as white.
	White    float64
	Pictures map[int]image.Image
}

// LayerKind tells how a layer is drawn.
type LayerKind string

// The kinds of layers.
const (
	// PictureLayer is shown as it is.
	PictureLayer LayerKind = "picture"
	// HeatLayer is grey, and is shown from dark blue to yellow.
	HeatLayer LayerKind = "heat"
	// MaskLayer is black and white. Over a picture, it tints the white parts.
	MaskLayer LayerKind = "mask"
	// RegionLayer has a colour for each region.
	RegionLayer LayerKind = "regions"
)
