package pipeline

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/lrrlab/lrrlab/internal/format/video"
	"github.com/lrrlab/lrrlab/internal/report"
	"github.com/lrrlab/lrrlab/internal/report/result"
	"github.com/lrrlab/lrrlab/internal/study/model"
	"github.com/lrrlab/lrrlab/internal/system/disk"
	"github.com/lrrlab/lrrlab/internal/system/stored"
	"github.com/lrrlab/lrrlab/internal/system/work"
	"github.com/lrrlab/lrrlab/param"
	"github.com/lrrlab/lrrlab/plugins/bind"
)

const (
	resultsFile = "results.csv"
	reportFile  = "report.html"
)

var tableFormats = map[string]func(*result.Table, io.Writer) error{
	"csv": (*result.Table).WriteCSV,
	"mat": (*result.Table).WriteMAT,
	"npy": (*result.Table).WriteNPY,
}

func checkFormats(formats []string) error {
	for _, format := range formats {
		if tableFormats[format] == nil {
			return param.Unknown("format to save", format, slices.Sorted(maps.Keys(tableFormats)))
		}
	}
	return nil
}

// write stages the table, the report and, last, the record of an outcome.
func (r *run) write(outcome *bind.Outcome) (*Record, error) {
	record, err := r.record(outcome)
	if err != nil {
		return nil, err
	}
	if err := r.createAll(".", r.files(outcome, record)); err != nil {
		return nil, err
	}
	if record.Outputs, err = r.hashOutputs(); err != nil {
		return nil, err
	}
	record.Seconds["total"] = time.Since(r.started).Seconds()
	for name, seconds := range record.Seconds {
		record.Seconds[name] = math.Round(1000*seconds) / 1000
	}
	return record, r.create(RecordFile, func(w io.Writer) error { return stored.Write(w, record) })
}

// writers write a file each, by its name.
type writers map[string]func(io.Writer) error

// dataFiles are an outcome's table, in each format asked for, and its model.
func (r *run) dataFiles(outcome *bind.Outcome) writers {
	files := writers{}
	if outcome.Table != nil {
		for _, format := range append([]string{"csv"}, r.Save...) {
			files["results."+format] = func(w io.Writer) error { return tableFormats[format](outcome.Table, w) }
		}
	}
	if outcome.Model != nil {
		files[model.File] = outcome.Model.Write
	}
	return files
}

// files are all the files of a run's outcome except the record.
func (r *run) files(outcome *bind.Outcome, record *Record) writers {
	files := r.dataFiles(outcome)
	if outcome.Table != nil && !r.Shard.Whole() {
		files[shardFile] = func(w io.Writer) error { return writeRows(w, outcome.Table) }
	}
	if len(files)+len(outcome.Summary)+len(outcome.Findings)+len(outcome.Metrics)+len(outcome.Sections) > 0 {
		files[reportFile] = func(w io.Writer) error { return report.Write(w, r.page(outcome, record)) }
	}
	return files
}

func (r *run) page(outcome *bind.Outcome, record *Record) report.Page {
	page := report.Page{
		Title: r.recipe.Name, Command: r.Command, Directory: record.Directory,
		Version: record.Version, Warnings: record.Warnings, Result: &outcome.Result,
	}
	if r.Input != "" {
		page.Title += " · " + filepath.Base(r.Input)
	}
	for _, input := range r.Params.List(bind.MoreInputs) {
		page.Title += ", " + filepath.Base(input)
	}
	for _, name := range slices.Sorted(maps.Keys(outcome.Params)) {
		if spec, _ := outcome.Specs.Find(name); name != bind.Input && name != bind.MoreInputs {
			page.Settings = append(page.Settings, report.Setting{Name: name, Value: outcome.Params[name], Given: outcome.Params[name] != spec.Default})
		}
	}
	seed := report.Setting{Name: "seed", Value: fmt.Sprint(r.Seed), Given: r.Seed != 1}
	if page.Settings = append(page.Settings, seed); seed.Given {
		page.Flags = []string{"--seed", seed.Value}
	}
	if len(r.PluginPaths) > 0 {
		page.Flags = append(page.Flags, "--plugins", strings.Join(r.PluginPaths, string(filepath.ListSeparator)))
	}
	return page
}

func (r *run) record(outcome *bind.Outcome) (*Record, error) {
	directory, err := os.Getwd()
	journal := r.host.Journal()
	record := &Record{
		Header: recordKind.Header(), Version: Version(), FFmpeg: video.Version(),
		Started: r.started.Truncate(time.Second), Command: r.Command, Directory: directory,
		Recipe: r.Recipe, Params: typedParams(outcome.Specs, outcome.Params), Choices: journal.Choices,
		Sweep: r.Sweep, Shard: r.Shard, Items: journal.Items,
		Seed: r.Seed, Trust: r.Trust, Save: r.Save, PluginPaths: r.PluginPaths,
		Summary: outcome.Summary, Metrics: map[string]float64{}, Warnings: journal.Warnings, Seconds: journal.Seconds,
		Scripts: journal.Scripts, Plugins: journal.Plugins, Inputs: r.inputs.hashes,
	}
	if !r.Shard.Whole() {
		record.Listings = journal.Listings
	}
	for _, metric := range outcome.Metrics {
		// JSON has no NaN or infinity.
		if !math.IsNaN(metric.Value) && !math.IsInf(metric.Value, 0) {
			record.Metrics[metric.Name] = metric.Value
		}
	}
	for _, shard := range r.merged {
		record.FFmpeg = cmp.Or(shard.FFmpeg, record.FFmpeg)
		maps.Copy(record.Inputs, shard.Inputs)
		maps.Copy(record.Scripts, shard.Scripts)
		record.Choices = slices.Compact(slices.Sorted(slices.Values(append(record.Choices, shard.Choices...))))
	}
	return record, err
}

func (r *run) createAll(folder string, files writers) error {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if err := r.create(filepath.Join(folder, name), files[name]); err != nil {
			return err
		}
	}
	return nil
}

// create writes a staged file.
func (r *run) create(name string, write func(io.Writer) error) error {
	path := filepath.Join(r.stage.Dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return r.writeError(name, err)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("the script wrote %s, which lrrlab writes itself: give that file another name", name)
	}
	if err != nil {
		return r.writeError(name, err)
	}
	buffered := bufio.NewWriterSize(file, 1<<16)
	return r.writeError(name, cmp.Or(write(buffered), buffered.Flush(), file.Close()))
}

func (r *run) writeError(name string, err error) error {
	if err != nil {
		return fmt.Errorf("cannot write %s in %s: %w; earlier results there are untouched", name, r.Out, disk.Cause(err))
	}
	return nil
}

// withFinalPath rewords a script's failed write, which names the hidden folder.
func (r *run) withFinalPath(err error) error {
	if failure, isPath := errors.AsType[*fs.PathError](err); isPath && failure.Op == "write" {
		if name, _ := filepath.Rel(r.stage.Dir, failure.Path); filepath.IsLocal(name) {
			return r.writeError(name, failure)
		}
	}
	return err
}

func (r *run) hashOutputs() (Hashes, error) {
	names, err := r.stage.Files()
	if err != nil {
		return nil, err
	}
	sums := make([]string, len(names))
	err = work.Each(context.Background(), len(names), func(i int) (err error) {
		sums[i], err = hashFile(filepath.Join(r.stage.Dir, names[i]))
		return err
	})
	hashes := Hashes{}
	for i, name := range names {
		hashes[name] = sums[i]
	}
	return hashes, err
}
