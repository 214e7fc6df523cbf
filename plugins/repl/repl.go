// Package repl is the interactive Lua prompt, with history and completion.
package repl

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"strings"

	"github.com/peterh/liner"
	"golang.org/x/term"

	"github.com/lrrlab/lrrlab/internal/system/work"
	"github.com/lrrlab/lrrlab/plugins/bind"
)

// Run reads Lua from standard input until that ends. At a terminal an error or
// Ctrl-C ends only the line; from a pipe it ends the session, as in a script.
func Run(ctx context.Context, host *bind.Host) error {
	shell := host.NewShell(ctx, os.DirFS("."))
	if !term.IsTerminal(int(os.Stdin.Fd())) || !term.IsTerminal(int(os.Stdout.Fd())) {
		return errors.Join(readPipe(ctx, shell, os.Stdin), shell.Close())
	}
	return errors.Join(interact(ctx, shell, host.Stderr), shell.Close())
}

// readStatement reads as many lines as make one statement.
func readStatement(read func(prompt string) (string, error)) (string, error) {
	source, err := read("> ")
	for err == nil && bind.Unfinished(source) {
		var more string
		if more, err = read(">> "); errors.Is(err, io.EOF) {
			return source, nil // running it will say what is missing
		}
		source += "\n" + more
	}
	return source, err
}

func readPipe(ctx context.Context, shell *bind.Shell, in io.Reader) error {
	lines := bufio.NewReader(in)
	read := func(string) (string, error) {
		line, err := work.Interruptible(ctx, func() (string, error) { return lines.ReadString('\n') })
		if line == "" {
			return "", err
		}
		return strings.TrimSuffix(line, "\n"), nil
	}
	for !shell.Exited() {
		source, err := readStatement(read)
		if errors.Is(err, io.EOF) {
			break
		}
		if err := cmp.Or(err, shell.Eval(ctx, source)); err != nil {
			return err
		}
	}
	return nil
}

func interact(ctx context.Context, shell *bind.Shell, stderr io.Writer) error {
	editor := liner.NewLiner()
	defer editor.Close()
	editor.SetCtrlCAborts(true)
	editor.SetTabCompletionStyle(liner.TabPrints)
	editor.SetWordCompleter(func(line string, at int) (head string, words []string, tail string) {
		runes := []rune(line)
		head, words = shell.Complete(string(runes[:at]))
		return head, words, string(runes[at:])
	})
	defer keepHistory(editor)()

	read := func(prompt string) (string, error) {
		line, err := editor.Prompt(prompt)
		if line != "" {
			editor.AppendHistory(line)
		}
		return line, err
	}
	fmt.Fprintln(stderr, "Lua 5.1 with lrrlab as lab. Try help() or help(lab.lrr); Tab completes and Ctrl-D leaves.")
	for !shell.Exited() {
		switch source, err := readStatement(read); {
		case errors.Is(err, io.EOF):
			fmt.Fprintln(stderr)
			return nil
		case errors.Is(err, liner.ErrPromptAborted):
		case err != nil:
			return err
		default:
			evalAndReport(ctx, shell, source, stderr)
		}
	}
	return nil
}

// evalAndReport has a context of its own, which an earlier Ctrl-C has not cancelled.
func evalAndReport(ctx context.Context, shell *bind.Shell, source string, stderr io.Writer) {
	ctx, stop := signal.NotifyContext(context.WithoutCancel(ctx), os.Interrupt)
	defer stop()
	if err := shell.Eval(ctx, source); errors.Is(err, context.Canceled) {
		fmt.Fprintln(stderr, "interrupted")
	} else if err != nil {
		fmt.Fprintln(stderr, err)
	}
}

// keepHistory loads the lines of earlier sessions, and returns a function that saves them.
// The prompt works without them, so failures are not reported.
func keepHistory(editor *liner.State) (save func()) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return func() {}
	}
	path := filepath.Join(cache, "lrrlab", "history")
	history, _ := os.ReadFile(path)
	_, _ = editor.ReadHistory(bytes.NewReader(history))
	return func() {
		var history bytes.Buffer
		_, _ = editor.WriteHistory(&history)
		_ = os.MkdirAll(filepath.Dir(path), 0o777)
		_ = os.WriteFile(path, history.Bytes(), 0o600)
	}
}
