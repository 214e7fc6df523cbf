package features

import (
	"io/fs"
	"os"

	"github.com/lrrlab/lrrlab/internal/format/picture"
)

// WalkPictures visits the files below a folder that may be pictures, and keeps no list of them.
func WalkPictures(folder string, visit func(name string, info fs.FileInfo) error) error {
	files := os.DirFS(folder)
	return fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case name == ".":
			return err
		case entry.IsDir() && (err != nil || isHidden(entry.Name())):
			return fs.SkipDir
		case isHidden(entry.Name()), isHarmless(name) && !picture.HasExtension(name):
			return nil
		}
		if info, err := fs.Stat(files, name); err == nil && info.Mode().IsRegular() {
			return visit(name, info)
		}
		return nil
	})
}
