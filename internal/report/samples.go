package report

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"html/template"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/lrrlab/lrrlab/internal/report/result"
	"github.com/lrrlab/lrrlab/internal/system/disk"
)

// samplesData is the Data of js/study.js. Maps with whole keys are by row.
type samplesData struct {
	// Key differs between results, so that each has its own stored corrections.
	Key        string             `json:"key"`
	Count      int                `json:"count"`
	Columns    []columnData       `json:"columns"`
	Groups     string             `json:"groups"`
	Levels     [][]int            `json:"levels"`
	Timeline   []int              `json:"timeline"`
	Remarks    map[string]string  `json:"remarks"`
	Marked     []int              `json:"marked"`
	Threshold  *result.Threshold  `json:"threshold"`
	Size       int                `json:"size"`
	Sheets     [][2]int           `json:"sheets"`
	Layers     []layerData        `json:"layers"`
	Scenes     layerData          `json:"scenes"`
	Boxes      map[int][4]float32 `json:"boxes"`
	Neighbours map[int][]int      `json:"neighbours"`
	Details    map[int]string     `json:"details"`
	Limits     string             `json:"limits"`
	// A picture's file is Folder and its name, unless it is in Files.
	Folder    *string             `json:"folder"`
	Files     map[int]string      `json:"files"`
	Matrix    string              `json:"matrix"`
	Directory string              `json:"directory"`
	Commands  map[string][]string `json:"commands"`
}

type columnData struct {
	Name    string          `json:"name"`
	Numeric bool            `json:"numeric"`
	Cells   json.RawMessage `json:"cells"`
}

type layerData struct {
	Name    string           `json:"name"`
	Kind    result.LayerKind `json:"kind"`
	White   float64          `json:"white"`
	Sprites map[int]sprite   `json:"sprites"`
}

func (p Page) encode(s *result.Samples, pictures *atlas) (template.JS, error) {
	data := samplesData{
		Count: len(s.Table.Rows), Columns: []columnData{}, Groups: s.Groups, Remarks: map[string]string{}, Marked: s.Marked, Threshold: s.Threshold,
		Size: s.Size, Sheets: pictures.sizes, Layers: []layerData{}, Neighbours: s.Neighbours, Details: s.Details, Limits: s.Limits,
		Matrix: disk.Escape(s.Matrix), Directory: disk.Escape(p.Directory), Commands: map[string][]string{}, Levels: s.Levels, Timeline: s.Timeline,
	}
	data.Folder, data.Files = sharedFolder(s.Files, s.Table.Column("sample"))
	key := sha256.New()
	for _, j := range filledColumns(s.Table) {
		cells := encodeColumn(s.Table, j)
		data.Columns = append(data.Columns, columnData{s.Table.Columns[j], s.Table.Numeric(j), cells})
		key.Write(cells)
	}
	fmt.Fprint(key, s.Matrix, s.Levels, s.Files[:min(1, len(s.Files))])
	data.Key = fmt.Sprintf("%.12x", key.Sum(nil))
	for group, remark := range s.Remarks {
		data.Remarks[disk.Escape(group)] = disk.Escape(remark)
	}
	for flag, words := range s.Commands {
		data.Commands[flag] = shellParts(slices.Concat(words, p.Flags))
	}
	for _, layer := range s.Layers {
		data.Layers = append(data.Layers, pictures.encode(layer))
	}
	data.Scenes, data.Boxes = pictures.encode(s.Scenes), s.Boxes
	encoded, err := json.Marshal(data) // escapes <, so no text can end the script
	return template.JS(encoded), err
}

func (a *atlas) encode(layer result.Layer) layerData {
	sprites := make(map[int]sprite, len(layer.Pictures))
	for row, picture := range layer.Pictures {
		if place, packed := a.places[picture]; packed {
			sprites[row] = place
		}
	}
	return layerData{layer.Name, layer.Kind, layer.White, sprites}
}

// encodeColumn writes numbers in full, so that the page flags what a run would.
func encodeColumn(t *result.Table, j int) json.RawMessage {
	out := []byte{'['}
	for i, row := range t.Rows {
		if i > 0 {
			out = append(out, ',')
		}
		switch cell := row[j]; {
		case cell.Kind() == result.EmptyKind:
			out = append(out, "null"...)
		case cell.Kind() == result.BoolKind:
			out = append(out, cell.String()...)
		case cell.Kind() == result.NumberKind && !math.IsInf(cell.Float(), 0):
			out = strconv.AppendFloat(out, cell.Float(), 'g', -1, 64)
		default:
			text, _ := json.Marshal(disk.Escape(cell.String())) // a string always marshals
			out = append(out, text...)
		}
	}
	return append(out, ']')
}

// sharedFolder returns what the first file's path has before its name, and the
// files that are not that folder and their name.
func sharedFolder(files []string, names []result.Cell) (folder *string, others map[int]string) {
	if len(files) == 0 || names == nil {
		return nil, nil
	}
	shared, others := strings.TrimSuffix(files[0], names[0].String()), map[int]string{}
	for row, file := range files {
		if file != shared+names[row].String() {
			others[row] = disk.Escape(file)
		}
	}
	return new(disk.Escape(shared)), others
}
