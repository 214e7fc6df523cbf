package main

import (
	"io"
	"os"
	"runtime"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/lrrlab/lrrlab/core"
)

// A console draws a progress bar on stderr, if that is a terminal, and erases it
// before other output.
type console struct {
	terminal bool
	mu       sync.Mutex
	task     string
	bar      *progressbar.ProgressBar
	// quietUntil keeps quick tasks from flickering.
	quietUntil time.Time
}

const (
	barSteps = 1000
	barDelay = 100 * time.Millisecond
)

func newConsole() *console {
	return &console{terminal: term.IsTerminal(int(os.Stderr.Fd())), quietUntil: time.Now().Add(barDelay)}
}

func (c *console) show(progress core.Progress) {
	if !c.terminal {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if progress.Fraction >= 1 || progress.Task != c.task {
		c.erase()
	}
	if progress.Fraction >= 1 || time.Now().Before(c.quietUntil) {
		return
	}
	if c.bar == nil {
		c.task, c.bar = progress.Task, progressbar.NewOptions(barSteps,
			progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetDescription(progress.Task),
			progressbar.OptionUseANSICodes(runtime.GOOS != "windows"), // erases an echoed ^C too
			progressbar.OptionSetWidth(30), progressbar.OptionSetPredictTime(false), progressbar.OptionThrottle(barDelay/2))
	}
	_ = c.bar.Set(max(0, int(barSteps*progress.Fraction))) // a bar that cannot be drawn is no reason to stop
}

func (c *console) erase() {
	if c.bar != nil {
		_ = c.bar.Clear()
		c.bar, c.quietUntil = nil, time.Now().Add(barDelay)
	}
}

func (c *console) clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.erase()
}

// to returns a writer that takes the bar away before it writes to file.
func (c *console) to(file io.Writer) io.Writer { return consoleWriter{c, file} }

type consoleWriter struct {
	*console
	file io.Writer
}

func (w consoleWriter) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.erase()
	return w.file.Write(p)
}
