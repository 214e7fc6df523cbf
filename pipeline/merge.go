package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/lrrlab/lrrlab/internal/report/result"
	"github.com/lrrlab/lrrlab/internal/system/disk"
	"github.com/lrrlab/lrrlab/param"
	"github.com/lrrlab/lrrlab/plugins/bind"
)

// Shards are all the parts of one job, in order.
type Shards []Shard

// Shard is one finished part of a job.
type Shard struct {
	// Folder is an absolute path.
	Folder string
	Record *Record
}

// FindShards reads the shards in the folders, or in their sub-folders, and
// names any that are missing or that do not belong with the rest.
func FindShards(folders ...string) (Shards, error) {
	var shards Shards
	for _, folder := range folders {
		found, err := shardsIn(folder)
		if err != nil {
			return nil, err
		}
		shards = append(shards, found...)
	}
	if len(shards) == 0 {
		return nil, param.Usagef("no finished shard in %s: give the --out folders of runs made with --shard", strings.Join(folders, ", "))
	}
	slices.SortStableFunc(shards, func(a, b Shard) int { return a.Record.Shard.Index - b.Record.Shard.Index })
	return shards, shards.check()
}

// shardsIn skips what is not a shard, such as an earlier merge.
func shardsIn(folder string) (shards Shards, err error) {
	if folder, err = filepath.Abs(folder); err != nil {
		return nil, err
	}
	candidates := []string{folder}
	entries, _ := os.ReadDir(folder) // a missing folder shows as a missing shard
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			candidates = append(candidates, filepath.Join(folder, entry.Name()))
		}
	}
	for _, candidate := range candidates {
		if _, err := os.Stat(filepath.Join(candidate, RecordFile)); err != nil {
			continue
		}
		record, err := ReadRecord(filepath.Join(candidate, RecordFile))
		if err != nil {
			return nil, err
		}
		if !record.Shard.Whole() {
			shards = append(shards, Shard{candidate, record})
		}
	}
	return shards, nil
}

func (shards Shards) check() error {
	if err := shards.checkListings(); err != nil {
		return err
	}
	var faults, missing []string
	usual := shards.majority()
	seen := map[int]string{}
	for _, shard := range shards {
		part := shard.Record.Shard
		if changes := usual.differences(shard.Record); len(changes) > 0 {
			faults = append(faults, fmt.Sprintf("shard %s in %s was made with other settings (%s)", part, shard.Folder, strings.Join(changes, ", ")))
		} else if other := seen[part.Index]; other != "" {
			faults = append(faults, fmt.Sprintf("shard %s is in both %s and %s", part, other, shard.Folder))
		}
		seen[part.Index] = shard.Folder
	}
	for index := 1; index <= usual.Shard.Count; index++ {
		if seen[index] == "" {
			missing = append(missing, strconv.Itoa(index))
		}
	}
	if len(missing) > 0 {
		faults = append(faults, fmt.Sprintf("of %d shards, these are missing: %s", usual.Shard.Count, strings.Join(missing, ",")))
	}
	if len(faults) > 0 {
		return fmt.Errorf("%s: run those again, then merge", strings.Join(faults, "; "))
	}
	return nil
}

// checkListings refuses shards that found different items in one input: some
// items would be in two of them, and others in none.
func (shards Shards) checkListings() error {
	first := map[string]*Record{}
	for _, shard := range shards {
		for _, input := range slices.Sorted(maps.Keys(shard.Record.Listings)) {
			first[input] = cmp.Or(first[input], shard.Record)
			if first[input].Listings[input] != shard.Record.Listings[input] {
				return fmt.Errorf("shards %s and %s found different items in %s: something was added, removed or renamed between them; "+
					"run again the shards made before that, then merge", first[input].Shard, shard.Record.Shard, input)
			}
		}
	}
	return nil
}

// checkUnchanged refuses to summarize the shards' rows by listings or files that have changed since.
func (shards Shards) checkUnchanged(listings, files Hashes) error {
	for _, shard := range shards {
		const cure = "changed since shard %s was made: undo that, or run the shards again"
		if changed := listings.changedIn(shard.Record.Listings); changed != nil {
			return fmt.Errorf("the items in %s have "+cure, someOf(changed), shard.Record.Shard)
		}
		if changed := files.changedIn(shard.Record.Inputs); changed != nil {
			return fmt.Errorf("%s "+cure, someOf(changed), shard.Record.Shard)
		}
	}
	return nil
}

// majority finds the majority's settings in one pass, by Boyer and Moore's vote.
func (shards Shards) majority() (usual *Record) {
	lead := 0
	for _, shard := range shards {
		switch {
		case lead == 0:
			usual, lead = shard.Record, 1
		case len(usual.differences(shard.Record)) == 0:
			lead++
		default:
			lead--
		}
	}
	return usual
}

// differences compares two shards, in the files that both of them read.
func (r *Record) differences(other *Record) []string {
	a, b := *r, *other
	a.Scripts, b.Scripts = r.Scripts.sharedWith(other.Scripts), other.Scripts.sharedWith(r.Scripts)
	lines := append(a.settingChanges(&b), r.Inputs.sharedWith(other.Inputs).changes("inputs", other.Inputs.sharedWith(r.Inputs))...)
	if r.Shard.Count != other.Shard.Count {
		lines = append(lines, fmt.Sprintf("the others are of %d shards", r.Shard.Count))
	}
	if r.Items != other.Items {
		lines = append(lines, fmt.Sprintf("it found %d items and the others %d", other.Items, r.Items))
	}
	return lines
}

// changedIn lists the names that have another hash there.
func (h Hashes) changedIn(other Hashes) (names []string) {
	for name, hash := range h.sharedWith(other) {
		if other[name] != hash {
			names = append(names, name)
		}
	}
	return names
}

func (h Hashes) sharedWith(other Hashes) Hashes {
	shared := maps.Clone(h)
	maps.DeleteFunc(shared, func(name, _ string) bool { return other[name] == "" })
	return shared
}

// Merge joins shards into the result of the unsharded run. The request is that
// of a shard's record, with the place to write.
func Merge(ctx context.Context, shards Shards, request Request) (*Finished, error) {
	request.Shard = bind.Shard{}
	r, err := newRun(request)
	if err != nil {
		return nil, err
	}
	for _, shard := range shards {
		if disk.Same(shard.Folder, r.Out) {
			return nil, param.Usagef("--out %s holds a shard: choose another folder", r.Out)
		}
		r.merged = append(r.merged, shard.Record)
	}
	return r.execute(ctx, func(ctx context.Context) (*bind.Outcome, error) {
		rows, err := r.gather(ctx, shards)
		if err != nil {
			return nil, err
		}
		if len(r.Sweep.Axes) == 0 {
			outcome, err := r.host.Summarize(ctx, r.recipe, r.Params, rows)
			return outcome, cmp.Or(err, shards.checkUnchanged(r.host.Journal().Listings, r.inputs.hashes))
		}
		described, err := r.host.Describe(ctx, r.recipe)
		outcome := &bind.Outcome{Specs: described.Params, Params: r.Params, Result: result.Result{Table: rows}}
		return outcome, cmp.Or(err, r.summarizeSweep(&outcome.Result))
	})
}

// gather copies the shards' files into the stage, and joins their rows.
func (r *run) gather(ctx context.Context, shards Shards) (*result.Table, error) {
	var tables []*result.Table
	copied := Hashes{}
	for _, shard := range shards {
		for _, name := range slices.Sorted(maps.Keys(shard.Record.Outputs)) {
			if err := cmp.Or(ctx.Err(), r.gatherFile(shard, name, copied)); err != nil {
				return nil, err
			}
		}
		table, err := readRows(filepath.Join(shard.Folder, shardFile))
		if err != nil {
			return nil, fmt.Errorf("shard %s has no rows: %w", shard.Record.Shard, err)
		}
		tables = append(tables, table)
		for _, warning := range shard.Record.Warnings {
			r.host.Warn(warning)
		}
	}
	return result.Join(tables), nil
}

func (r *run) gatherFile(shard Shard, name string, copied Hashes) error {
	format, isTable := strings.CutPrefix(name, "results.")
	want, path := shard.Record.Outputs[name], filepath.Join(shard.Folder, name)
	if name == reportFile || isTable && tableFormats[format] != nil || copied[name] == want {
		return nil
	}
	if hash, err := hashFile(path); err != nil || hash != want || !filepath.IsLocal(name) {
		return fmt.Errorf("%s is missing or has changed since shard %s wrote it: run that shard again", path, shard.Record.Shard)
	}
	if name == shardFile {
		return nil
	}
	if copied[name] != "" {
		return fmt.Errorf("two shards wrote %s with different contents: the recipe must name its files by item", name)
	}
	copied[name] = want
	return r.create(name, func(w io.Writer) error {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		_, err = io.Copy(w, file)
		return err
	})
}
