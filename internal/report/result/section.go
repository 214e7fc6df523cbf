package result

// Section is one part of a report. Its fields are optional, and are shown in
// this order. Sections in a row that have the same title share one heading.
type Section struct {
	Title string
	// Text is plain text; a blank line starts a paragraph.
	Text    string
	Figures []Figure
	Samples *Samples
	Table   *Table
	// Best holds the cells of Table to mark, each as its row and column.
	Best map[[2]int]bool
}

// Figure is an encoded picture.
type Figure struct {
	Caption string
	// MediaType is image/svg+xml, image/jpeg, or image/png, which is shown at
	// half its size so as to be sharp.
	MediaType string
	Data      []byte
	// IsChart allows a dark page to invert its lightness.
	IsChart bool
}
