package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/lrrlab/lrrlab/internal/report/result"
	"github.com/lrrlab/lrrlab/internal/study/samples"
	"github.com/lrrlab/lrrlab/internal/system/disk"
	"github.com/lrrlab/lrrlab/param"
	"github.com/lrrlab/lrrlab/pipeline"
	"github.com/lrrlab/lrrlab/plugins/bind"
)

const (
	// A file that cannot be read is taken to be half-written until it has stayed the same for writingTime.
	writingTime = 5 * time.Second
	pause       = 100 * time.Millisecond
)

// A follower answers files as they come, with a model that stays loaded.
type follower struct {
	columns []string
	run     func(input string) (*result.Table, error)
	flagged bool
	// warnings are those of the last try, which are printed only with its answer.
	warnings bytes.Buffer
}

// follow answers the paths on standard input, or the files that arrive in a folder.
func (in *invocation) follow(request pipeline.Request) error {
	for _, name := range []string{"export", "link", "truth", "features", "shard", "print-json"} {
		if flag := in.all.Lookup(name); flag != nil && flag.Changed {
			return param.Usagef("--%s does not apply to files that are judged as they come: leave it out", name)
		}
	}
	ctx, f := in.cmd.Context(), &follower{}
	request.Params[bind.Input], in.host.Stdout, in.host.Stderr = bind.Stdin, in.host.Stderr, &f.warnings
	err := in.host.Follow(ctx, in.recipe, request.Params, func(columns []string, run func(string) (*result.Table, error)) error {
		_, _ = f.warnings.WriteTo(os.Stderr)
		if f.columns, f.run = columns, run; request.Input == bind.Stdin {
			return f.answerLines(ctx)
		}
		return f.watch(ctx, request.Input, in.Out)
	})
	// A signal is the usual way to end this.
	if err != nil && ctx.Err() == nil {
		return err
	}
	return in.statusFor(f.flagged)
}

func (f *follower) answerLines(ctx context.Context) error {
	lines, scanner := make(chan string), bufio.NewScanner(os.Stdin)
	go func() {
		defer close(lines)
		for scanner.Scan() {
			lines <- string(disk.Text(scanner.Bytes()))
		}
	}()
	for {
		select {
		case <-ctx.Done():
			return nil
		case name, more := <-lines:
			if !more {
				return scanner.Err()
			}
			if err := f.answerPath(ctx, name); err != nil {
				return err
			}
		}
	}
}

// answerPath waits for a file that cannot be read while that is new.
func (f *follower) answerPath(ctx context.Context, name string) error {
	if strings.TrimSpace(name) == "" {
		return nil
	}
	for started := time.Now(); ; time.Sleep(pause) {
		before, err := os.Stat(name)
		rows, whole := f.judge(name, filepath.ToSlash(name))
		// A clock that is ahead must not make it wait for ever.
		isNew := err == nil && time.Since(before.ModTime()).Abs() < writingTime && time.Since(started) < 60*writingTime
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if whole || !isNew {
			return f.print(rows)
		}
	}
}

// judge returns a file's rows under another name, and whether it could be read.
func (f *follower) judge(file, name string) (rows *result.Table, whole bool) {
	f.warnings.Reset()
	rows, err := f.run(file)
	if err != nil {
		rows = result.NewTable(f.columns...)
		rows.Rows = [][]result.Cell{make([]result.Cell, len(f.columns))}
		rows.Rows[0][0], rows.Rows[0][slices.Index(f.columns, samples.Note)] = result.Text(name), result.Text(param.OneLine(err.Error()))
		return rows, false
	}
	for _, row := range rows.Rows {
		// What follows the file's name tells its pages and objects apart.
		if own, found := strings.CutPrefix(row[0].String(), path.Base(name)); found {
			row[0] = result.Text(name + own)
			if j := slices.Index(rows.Columns, samples.ObjectColumns[0]); j >= 0 {
				row[j] = result.Text(name + strings.TrimPrefix(row[j].String(), path.Base(name)))
			}
		}
	}
	judged, err := samples.OfResults(rows, nil)
	return rows, err != nil || judged.Len() > 0
}

// print writes a JSON object for each row, with the columns in their order.
func (f *follower) print(rows *result.Table) error {
	var lines []byte
	for _, row := range rows.Rows {
		for j, cell := range row {
			value, _ := json.Marshal(jsonValue(cell)) // Every such value encodes.
			lines = fmt.Appendf(lines, "%c%q:%s", "{,"[min(j, 1)], rows.Columns[j], value)
			f.flagged = f.flagged || rows.Columns[j] == samples.Outlier && cell == result.Bool(true)
		}
		lines = append(lines, "}\n"...)
	}
	_, _ = f.warnings.WriteTo(os.Stderr)
	_, err := os.Stdout.Write(lines)
	return err
}
