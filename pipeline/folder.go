package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lrrlab/lrrlab/internal/system/disk"
	"github.com/lrrlab/lrrlab/internal/system/stage"
	"github.com/lrrlab/lrrlab/param"
	"github.com/lrrlab/lrrlab/plugins/bind"
)

const runsFolder = "runs"

var manifest = stage.Manifest{Name: RecordFile, Read: func(path string) ([]string, error) {
	record, err := ReadRecord(path)
	if err != nil {
		return nil, err
	}
	return slices.Sorted(maps.Keys(record.Outputs)), nil
}}

// openStage locks the output folder, and checks now what would otherwise fail at the end.
func (r *run) openStage() (closeStage func(), err error) {
	fresh := r.Out == ""
	if fresh {
		if r.Out, err = r.newFolder(); err != nil {
			return nil, fmt.Errorf("cannot make a folder under %s/: %w: give --out", runsFolder, err)
		}
	}
	inputs := append(r.Params.List(bind.MoreInputs), r.Input)
	if slices.ContainsFunc(inputs, func(input string) bool { return disk.Same(input, r.Out) }) {
		return nil, param.Usagef("--out %s is the input, which is never changed: choose another folder", r.Out)
	}
	if r.stage, err = stage.Open(r.Out, manifest); err != nil {
		return nil, err
	}
	closeStage = func() {
		r.stage.Close()
		if fresh && os.Remove(r.Out) == nil {
			_ = os.Remove(runsFolder) // stays unless the failed run was the first
		}
	}
	if err = cmp.Or(r.stage.CheckFree(resultsFile, reportFile), r.checkNotRead(r.stage.Earlier, inputs)); err != nil {
		closeStage()
		return nil, err
	}
	return closeStage, nil
}

func (r *run) newFolder() (string, error) {
	if err := os.MkdirAll(runsFolder, 0o777); err != nil {
		return "", err
	}
	name := filepath.Join(runsFolder, r.started.Format("20060102-150405-")+strings.ReplaceAll(r.recipe.Name, "/", "-"))
	for folder, n := name, 2; ; folder, n = fmt.Sprint(name, "-", n), n+1 {
		if err := os.Mkdir(folder, 0o777); !errors.Is(err, fs.ErrExist) {
			return folder, err
		}
	}
}

// checkFolder refuses a finished run whose results would replace files that it
// read, or lie among them. It warns of other files that they will lie among.
func (r *run) checkFolder() error {
	written, _ := r.stage.Files() // Commit reports a folder that cannot be read.
	leftovers, inputs := r.stage.Leftovers(), slices.Sorted(maps.Keys(r.inputs.hashes))
	err := cmp.Or(r.checkNotRead(slices.Concat(r.stage.Earlier, leftovers), inputs), r.stage.CheckFree(written...))
	if err == nil && len(leftovers) > 0 {
		r.host.Warn(fmt.Sprintf("%s keeps files that are not results of this run, in the folders that it wrote: %s; remove them, or choose a new --out", r.Out, someOf(leftovers)))
	}
	return err
}

// commit moves the results into place. If that is refused or fails, it keeps them in a sub-folder.
func (r *run) commit(refusal error) error {
	err := refusal
	if err == nil {
		err = r.stage.Commit()
	}
	if err == nil {
		return nil
	}
	if kept, failure := r.stage.Keep(); failure == nil {
		return fmt.Errorf("%w; this run's results are in %s", err, kept)
	}
	return err
}

// checkNotRead refuses a run that reads any of the named files of its output folder.
func (r *run) checkNotRead(names, paths []string) error {
	byBase := map[string][]string{}
	for _, name := range names {
		byBase[filepath.Base(name)] = append(byBase[filepath.Base(name)], filepath.Join(r.Out, name))
	}
	for _, path := range paths {
		for _, earlier := range byBase[filepath.Base(path)] {
			if disk.Same(filepath.Dir(path), filepath.Dir(earlier)) {
				return param.Usagef("this run reads %s, and writing to %s would replace it or put results beside it: choose another --out", path, r.Out)
			}
		}
	}
	return nil
}
