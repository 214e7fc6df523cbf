package plugins

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/lrrlab/lrrlab/internal/system/disk"
	"github.com/lrrlab/lrrlab/param"
)

// ManifestFile is the file that makes a folder a plugin.
const ManifestFile = "plugin.toml"

// manifestFormat is the newest version of the manifest that can be read.
const manifestFormat = 1

// Plugin is a folder of Lua with a manifest.
type Plugin struct {
	// Path is the folder, and the origin of the plugin's entries.
	Path string
	// Files each return a declaration, or a list of them.
	Files []string
	// Hashes maps the path of its manifest and each Lua file to their SHA-256.
	Hashes map[string]string
}

// Open reads the manifest of the plugin in a folder. It runs nothing.
func Open(folder string) (*Plugin, error) {
	files, err := readManifest(filepath.Join(folder, ManifestFile))
	if err != nil {
		return nil, err
	}
	p := &Plugin{Path: folder, Files: files, Hashes: map[string]string{}}
	return p, fs.WalkDir(p.Folder(), ".", p.hash)
}

// Folder returns the plugin's files.
func (p *Plugin) Folder() fs.FS { return os.DirFS(p.Path) }

// Digest is one hash of all the plugin's Lua, wherever its folder lies.
func (p *Plugin) Digest() string {
	digest := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(p.Hashes)) {
		if path.Base(name) != ManifestFile {
			fmt.Fprintln(digest, p.Hashes[name])
		}
	}
	return fmt.Sprintf("%x", digest.Sum(nil))
}

func (p *Plugin) hash(name string, entry fs.DirEntry, err error) error {
	switch hidden := name != "." && strings.HasPrefix(path.Base(name), "."); {
	case err != nil:
		return err
	case hidden && entry.IsDir():
		return fs.SkipDir
	case hidden || entry.IsDir() || name != ManifestFile && path.Ext(name) != ".lua":
		return nil
	}
	content, err := fs.ReadFile(p.Folder(), name)
	p.Hashes[path.Join(filepath.ToSlash(p.Path), name)] = fmt.Sprintf("%x", sha256.Sum256(content))
	return err
}

func readManifest(file string) (files []string, err error) {
	text, err := disk.ReadText(file)
	if err != nil {
		return nil, err
	}
	var keys map[string]any
	if err := toml.Unmarshal(text, &keys); err != nil {
		return nil, manifestError(file, err)
	}
	if format, _ := keys["format"].(int64); format > manifestFormat {
		return nil, fmt.Errorf("%s has format %d, and this lrrlab reads up to %d: upgrade lrrlab", file, format, manifestFormat)
	}
	known := []string{"format", "files", "name", "version", "summary", "authors", "license"}
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		if !slices.Contains(known, key) {
			return nil, fmt.Errorf("%s: %w", file, param.Unknown("key", key, known))
		}
	}
	manifest := struct {
		Format int
		Files  []string
	}{Files: []string{"init.lua"}}
	if err := toml.Unmarshal(text, &manifest); err != nil {
		return nil, fmt.Errorf(`%s: write format = 1, and files as a list: files = ["init.lua"]`, file)
	}
	for i, name := range manifest.Files {
		if manifest.Files[i] = path.Clean(strings.ReplaceAll(name, `\`, "/")); !fs.ValidPath(manifest.Files[i]) {
			return nil, fmt.Errorf("%s: %q is not inside the plugin's folder", file, name)
		}
	}
	return manifest.Files, nil
}

func manifestError(file string, err error) error {
	if syntax, located := errors.AsType[*toml.DecodeError](err); located {
		line, _ := syntax.Position()
		file = fmt.Sprintf("%s:%d", file, line)
	}
	return fmt.Errorf("%s: %s", file, strings.TrimPrefix(err.Error(), "toml: "))
}
