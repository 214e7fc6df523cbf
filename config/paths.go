package config

import (
	"path/filepath"
)

// Rebase resolves relative paths against the folder from, for a process that
// has changed its working folder.
func (s *Settings) Rebase(from string) {
	if s.Out != "" {
		s.Out = within(from, s.Out)
	}
	for i, path := range s.Plugins {
		s.Plugins[i] = within(from, path)
	}
}

func within(folder, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(folder, path)
}
