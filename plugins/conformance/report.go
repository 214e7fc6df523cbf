package conformance

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lrrlab/lrrlab/param"
	"github.com/lrrlab/lrrlab/plugins"
	"github.com/lrrlab/lrrlab/plugins/bind"
)

// Report checks a target, writes a line for each check, and fails if any does.
// The target is a plugin's folder, or an entry as "lsr" or "lsr:lambda=2". If
// it is empty, every plugin that the search finds is checked.
func Report(ctx context.Context, w io.Writer, search plugins.Search, target string) error {
	registry := plugins.NewRegistry()
	wanted := func(entry plugins.Info) bool { return entry.Origin != plugins.BuiltIn }
	var (
		choice   param.Choice
		problems []error
	)
	if folder := pluginFolder(target); folder != "" {
		plugin, err := plugins.Open(folder)
		if err != nil {
			return err
		}
		// Its entries may call those of other plugins.
		problems = bind.LoadPlugin(ctx, registry, plugin)
		_ = bind.LoadPlugins(ctx, registry, search)
		wanted = func(entry plugins.Info) bool { return entry.Origin == folder }
	} else if problems = bind.LoadPlugins(ctx, registry, search); target != "" {
		var err error
		if choice, err = param.ParseChoice(target); err != nil {
			return err
		}
		wanted = func(entry plugins.Info) bool { return entry.Name == choice.Name }
		if slices.ContainsFunc(registry.Infos(), wanted) {
			problems = nil
		}
	}

	var known []string
	checked, failed := len(problems), len(problems)
	for _, problem := range problems {
		fmt.Fprintln(w, "FAIL", problem)
	}
	for _, entry := range registry.Infos() {
		if known = append(known, entry.Name); !wanted(entry) {
			continue
		}
		findings := Check(ctx, registry, entry, choice.Options)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		checked, failed = checked+len(findings), failed+writeFindings(w, entry, findings)
	}
	switch {
	case failed > 0:
		return fmt.Errorf("%d of %d checks failed", failed, checked)
	case checked > 0:
		return nil
	case target == "":
		return param.Usagef("there are no plugins to check: `lrrlab new` makes one")
	}
	return param.Unknown("plugin", target, known)
}

// pluginFolder returns the folder that a target names, if it names one.
func pluginFolder(target string) string {
	if strings.HasSuffix(target, ".lua") || filepath.Base(target) == plugins.ManifestFile {
		return filepath.Dir(target)
	}
	for _, folder := range []string{target, filepath.Join(plugins.LocalFolder, target)} {
		if _, err := os.Stat(filepath.Join(folder, plugins.ManifestFile)); err == nil && target != "" {
			return filepath.Clean(folder)
		}
	}
	return ""
}

func writeFindings(w io.Writer, entry plugins.Info, findings []Finding) (failed int) {
	fmt.Fprintf(w, "%s %s (%s)\n", entry.Kind, entry.Name, entry.Origin)
	for _, finding := range findings {
		switch {
		case finding.Err == nil:
			fmt.Fprintf(w, "  ok    %s\n", finding.Requirement)
		case errors.Is(finding.Err, ErrOneSize):
			fmt.Fprintf(w, "  note  %v\n", finding.Err)
		default:
			fmt.Fprintf(w, "  FAIL  %s: %v\n", finding.Requirement, finding.Err)
			failed++
		}
	}
	return failed
}
