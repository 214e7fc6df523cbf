//go:build unix

package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

type answer struct {
	Sample, Note string
	Outlier      *bool
}

// A camera is a folder with a model of faces, in which commands run.
type camera struct {
	t             *testing.T
	folder, faces string
}

func newCamera(t *testing.T) camera {
	t.Parallel()
	faces, _ := filepath.Abs("../../testdata/faces")
	c := camera{t, t.TempDir(), faces}
	c.must(c.command("run", "outliers", faces+"/person1", "--good", faces+"/person[12]/*", "--save-model", "--out", "fit").Run())
	c.must(os.Mkdir(filepath.Join(c.folder, "in"), 0o777))
	return c
}

func (c camera) must(err error) {
	if c.t.Helper(); err != nil {
		c.t.Fatal(err)
	}
}

func (c camera) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(c.t.Context(), "lrrlab", args...)
	cmd.Dir = c.folder
	return cmd
}

// start returns a running command, its input, and a function that checks its next answer.
func (c camera) start(args ...string) (*exec.Cmd, io.WriteCloser, func(sample, verdict string)) {
	cmd := c.command(args...)
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	cmd.Stderr = new(strings.Builder)
	c.must(cmd.Start())
	lines := bufio.NewScanner(out)
	return cmd, in, func(sample, verdict string) {
		c.t.Helper()
		var a answer
		lines.Scan()
		c.must(json.Unmarshal(lines.Bytes(), &a))
		got := "broken"
		if a.Outlier != nil {
			got = map[bool]string{false: "good", true: "bad"}[*a.Outlier]
		}
		if a.Sample != sample || got != verdict || got == "broken" && a.Note == "" {
			c.t.Fatalf("got %s, want %s to be %s", lines.Text(), sample, verdict)
		}
	}
}

// put writes a share of a sample picture.
func (c camera) put(name, source string, share float64) {
	data, err := os.ReadFile(filepath.Join(c.faces, source))
	c.must(err)
	c.must(os.WriteFile(filepath.Join(c.folder, "in", name), data[:int(share*float64(len(data)))], 0o666))
}

func TestPathsAreAnsweredAsTheyCome(t *testing.T) {
	c := newCamera(t)
	cmd, in, expect := c.start("apply", "fit", "-", "--fail-on-flag")
	send := func(line string) { _, _ = io.WriteString(in, line) }
	c.put("a b.png", "person1/01.png", 1)
	send("\ufeffin/a b.png\r\n\n")
	expect("in/a b.png", "good")
	send("in/none.png\n")
	expect("in/none.png", "broken")
	c.put("slow.png", "outlier/01.png", 0.5)
	send("in/slow.png\n")
	time.Sleep(3 * pause)
	c.put("slow.png", "outlier/01.png", 1)
	expect("in/slow.png", "bad")
	in.Close()
	if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != someFlagged {
		t.Errorf("the exit status is %d", cmd.ProcessState.ExitCode())
	}
}

func TestAWatchNeitherSkipsNorRepeatsAFile(t *testing.T) {
	c := newCamera(t)
	c.put("a.png", "person1/01.png", 1)
	c.put("notes.txt", "person1/01.png", 0)
	cmd, _, expect := c.start("apply", "fit", "in", "--watch")
	expect("a.png", "good")
	c.put("broken.png", "person1/02.png", 0.5)
	c.put("slow.png", "person2/01.png", 0.5)
	time.Sleep(5 * pause)
	c.put("slow.png", "person2/01.png", 1)
	expect("slow.png", "good")
	expect("broken.png", "broken")
	c.must(cmd.Process.Signal(syscall.SIGTERM))
	c.must(cmd.Wait())
	if said := fmt.Sprint(cmd.Stderr); strings.Count(said, "warning") != 1 {
		t.Errorf("want one warning, of the broken file:\n%s", said)
	}

	c.put("later.png", "outlier/01.png", 1)
	_, _, expect = c.start("apply", "fit", "in", "--watch")
	expect("later.png", "bad")
	c.put("a.png", "outlier/02.png", 1)
	expect("a.png", "bad")
}
