package bind

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func TestSetListsOnlyReadablePicturesEvenBeforeExtraction(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(filepath.Join(dir, "a"), os.DirFS("../../testdata/faces/person1")); err != nil {
		t.Fatal(err)
	}
	if err := os.Truncate(filepath.Join(dir, "a", "02.png"), 200); err != nil {
		t.Fatal(err)
	}
	runLua(t, fmt.Sprintf(`
		local set = lab.images.load(%q)
		assert(#set.entries == 30 and set.entries[2].name == "a/02.png")
		assert(set.names[2] == "a/03.png" and set.rows[2] == 3 and set.labels[2] == "a" and #set == 29)
		assert(#set.skipped == 1 and set.skipped[1].row == 2 and set.skipped[1].cause:find("damaged PNG"))
		local direct = lab.images.read(set.entries[3].path)
		assert(tostring(set:image(2):gray()) == tostring(direct:gray()))
		assert(#set:subset({ 2 }) == 0 and set:subset({ 5, 1 }).names[2] == "a/01.png")`, dir))
	failLua(t, fmt.Sprintf(`return #lab.images.load(%q, { strict = true })`, dir), "a/02.png: damaged PNG")
}

func TestImageMethods(t *testing.T) {
	const read = `local image = lab.images.read("../../testdata/scenes/coffee.jpg"); `
	runLua(t, read+`
		assert(image.width == 320 and image.height == 213 and image.channels == 3)
		local piece = image:crop(301, 11, 20, 10):resize(8, 4)
		lab.images.write("deep/piece.png", lab.images.new(piece:channel(3), piece:channel(2), piece:channel(1)))
		lab.images.write("gray.tif", piece:gray())
		assert(tostring(lab.images.read("deep/piece.png")) == "Image 8 wide, 4 high, 3-channel")
		assert(lab.images.read("gray.tif").channels == 1)`)
	failLua(t, read+`image:crop(301, 1, 21, 10)`, "width must be from 1 to 20, not 21")
	runLua(t, `assert(lab.images.read("../../internal/format/picture/testdata/stack-8-imagej.tif#3").channels == 2)`)
	failLua(t, read+`image:resize(0)`, "cannot be 0 × 0")
	failLua(t, read+`image:resize(1e6)`, "above the limit")
	failLua(t, read+`lab.images.write("a.heic", image)`, "is written as .png")
}

func TestImageWarp(t *testing.T) {
	const made = `local M = lab.matrix.new; local image = lab.images.new(M{ { 0, 0.25, 0.5 }, { 0.5, 0.75, 1 } }); `
	runLua(t, made+`
		local function same(warped, rows) assert((warped:gray() - M(rows)):norm() == 0, tostring(warped:gray())) end
		same(image:warp(M{ { 0, 1, 0 }, { 1, 0, 0 } }, 2, 3), { { 0, 0.5 }, { 0.25, 0.75 }, { 0.5, 1 } })
		same(image:warp(M{ { 1, 0, 0.5 }, { 0, 1, -1 } }), { { 0.125, 0.375, 0.5 }, { 0.125, 0.375, 0.5 } })
		same(image:warp(M{ { 1e300, 0, 0 }, { 0, 0, 1.5 } }, 1, 1), { { 0.75 } })`)
	failLua(t, made+`image:warp(M{ { 1, 0 }, { 0, 1 } })`, "2 × 3")
	failLua(t, made+`image:warp(M{ { 1, 0, 0 }, { 0, 1, 0 } }, 0)`, "cannot be 0 × 2")
}
