package docs

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/lrrlab/lrrlab/"

// layers lists the top folders as architecture.md draws them: each may import
// its own and those after it.
var layers = []string{
	"docs", "internal/bench", "internal/testenv", "examples/gomethod", "cmd", "config", "pipeline", "plugins", "examples", "scripts", "internal/study",
	"features", "internal/dataset", "internal/report", "internal/format", "core", "internal/numeric", "internal/system", "param",
}

func layerOf(t *testing.T, pkg string) int {
	t.Helper()
	i := slices.IndexFunc(layers, func(top string) bool { return strings.HasPrefix(pkg+"/", top+"/") })
	if i < 0 {
		t.Errorf("%s belongs to no layer", pkg)
	}
	return i
}

func TestImportsPointOneWay(t *testing.T) {
	listing, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "../...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(listing)) {
		words := strings.Fields(line)
		pkg := strings.TrimPrefix(words[0], module)
		for _, imported := range words[1:] {
			if own, isOwn := strings.CutPrefix(imported, module); isOwn && layerOf(t, own) < layerOf(t, pkg) {
				t.Errorf("%s imports %s, which lies above it", pkg, own)
			}
			if strings.Contains(imported, "gopher-lua") && !strings.HasPrefix(pkg, "plugins/") {
				t.Errorf("%s imports Lua, which stays in plugins/", pkg)
			}
			if strings.HasPrefix(pkg, "core") && (imported == "os" || imported == "log") {
				t.Errorf("%s imports %s, but core has no files and prints nothing", pkg, imported)
			}
			if strings.HasPrefix(pkg, "core") && imported == module+"param" {
				t.Errorf("%s imports param, but core takes settings as structs", pkg)
			}
			if imported == "C" {
				t.Errorf("%s uses cgo", pkg)
			}
		}
	}
}
