package report

import (
	"bytes"
	"cmp"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lrrlab/lrrlab/internal/report/result"
	"github.com/lrrlab/lrrlab/internal/testenv"
	"github.com/lrrlab/lrrlab/internal/testenv/browser"
)

func correctablePage(n int) Page {
	page := largePage(n)
	page.Title, page.Result.Sections[0].Samples.Commands = markup, map[string][]string{"corrections": {"c"}}
	return page
}

func keepFocus(t *testing.T, tab *browser.Tab) {
	tab.Call("Emulation.setDeviceMetricsOverride", browser.Params{"width": 900, "height": 600, "deviceScaleFactor": 1, "mobile": false})
	open(t, tab, correctablePage(400))
	tab.Click("[name=layout-Pictures]")
	tab.Choose("[name=sort]", "score")
	tab.Expect(`[$$(".list .badge.flagged").length, $(".list .badge").parentElement.value]`, "40,0")

	// Row 199 is the last that is shown.
	tab.Click(".list [name='row 199']")
	tab.Press("b ArrowRight ArrowRight Escape")
	tab.Await(`document.activeElement.name === "row 199"`)
	for range 10 {
		tab.Press("ArrowUp")
		tab.Expect(`document.activeElement.getBoundingClientRect().top >= $(".toolbar").getBoundingClientRect().bottom`, "true")
	}

	// A marked sample leaves its group, and the focus does not.
	tab.Click("[name=layout-Groups]")
	tab.Eval(`($(".block.group .tiles .tile").focus(), window.next = document.activeElement.nextSibling.name)`)
	tab.Press("b")
	tab.Expect(`document.activeElement.name === window.next`, "true")
	tab.Call("Emulation.clearDeviceMetricsOverride", nil)
}

// printed returns the text of each page.
func printed(t *testing.T, tab *browser.Tab) []string {
	t.Helper()
	cmd := exec.Command(testenv.Program(t, "pdftotext"), "-raw", "-", "-")
	cmd.Stdin = bytes.NewReader(tab.Call("Page.printToPDF", nil).Data)
	text, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimRight(string(text), "\f"), "\f")
}

func TestPrintLosesNothing(t *testing.T) {
	testenv.Full(t)
	tab := browser.New(t)
	open(t, tab, correctablePage(120))
	tab.Click("[name=layout-Pictures]")
	tab.Choose("[name=sort]", "score")
	tab.Click(".list .tile")
	text := strings.Join(printed(t, tab), "")
	if names := strings.Count(text, ".png"); names != 120+6 || strings.Contains(text, "its score") {
		t.Errorf("%d names are printed, or the open sample is:\n%s", names, text)
	}
	tab.Press("Escape")
	tab.Click("[name=layout-Table]")
	for number, page := range printed(t, tab) {
		if number > 0 && strings.Contains(page, ".png") && !strings.Contains(page, "score confidence") {
			t.Errorf("page %d has no headings:\n%s", number+1, page)
		}
	}

	wide := result.NewTable()
	for j := range 24 {
		wide.Columns = append(wide.Columns, fmt.Sprint("error_of_", j, "_classes"))
	}
	wide.Add(slices.Repeat([]result.Cell{result.Number(0.1234)}, 24)...)
	open(t, tab, Page{Result: &result.Result{Table: wide}})
	if text := printed(t, tab)[0]; strings.Count(text, "0.1234") != 24 || !strings.Contains(text, "error_of_23_classes") {
		t.Errorf("columns are cut:\n%s", text)
	}
}

func explain(t *testing.T, tab *browser.Tab) {
	for row, want := range []string{
		"Flagged at any threshold: blank.", "Flagged: its score 0.9 is above the threshold 0.5.", "Kept: its score 0.50001 is not above the threshold 0.50001.",
	} {
		tab.Click(fmt.Sprintf(".list [name='row %d']", row))
		tab.Expect(`$(".reason").textContent`, want)
		tab.Press("Escape")
	}

	var encoded bytes.Buffer
	page, file := smallPage(), filepath.Join(t.TempDir(), "large.png")
	if err := cmp.Or(png.Encode(&encoded, image.NewGray(image.Rect(0, 0, 2000, 4000))), os.WriteFile(file, encoded.Bytes(), 0o600)); err != nil {
		t.Fatal(err)
	}
	page.Result.Sections[0].Samples.Files[1] = filepath.ToSlash(file)
	open(t, tab, page)
	tab.Click(".list [name='row 1']")
	tab.Click("[name=file]")
	tab.Await(`$(".stage img").naturalHeight === 4000`)
	tab.Eval(`$("[name=zoom]").focus()`)
	tab.Press("End")
	tab.Await(`$(".stage img").height >= 4000 && $$(".pane").every((pane) => pane.scrollTop > 1000 && pane.offsetHeight < innerHeight)`)
	tab.Click("[name=file]")
}

// followThreshold shows the mask of a map that rises from 0 at the left to 1 at the right.
func followThreshold(t *testing.T, tab *browser.Tab) {
	page, ramp := smallPage(), image.NewGray(image.Rect(0, 0, 64, 128))
	for i := range ramp.Pix {
		ramp.Pix[i] = uint8(i % 64 * 4)
	}
	page.Result.Sections[0].Samples.Layers[1] = result.Layer{Name: "mask", Kind: result.MaskLayer, White: 1, Pictures: map[int]image.Image{1: ramp}}
	open(t, tab, page)
	for threshold, want := range map[string]float64{"0.25": 0.75, "0.7": 0.3, "0.95": 0} {
		tab.Type("[name=threshold]", threshold)
		tab.Click(".list [name='row 1']")
		var x, y, width int
		_, err := fmt.Sscanf(tab.Eval(`((box) => [box.x, box.y, box.width].map(Math.round))($(".stage .mask").getBoundingClientRect())`), "%d,%d,%d", &x, &y, &width)
		screen, failure := png.Decode(bytes.NewReader(tab.Call("Page.captureScreenshot", nil).Data))
		if err != nil || failure != nil {
			t.Fatal(err, failure)
		}
		white := 0.0
		for k := range width {
			white += float64(color.GrayModel.Convert(screen.At(x+k, y+20)).(color.Gray).Y) / 255 / float64(width)
		}
		if math.Abs(white-want) > 0.03 {
			t.Errorf("at %s, %.2f of the mask is white, not %v", threshold, white, want)
		}
		tab.Press("Escape")
	}
}

func openPeak(t *testing.T, tab *browser.Tab) {
	page := smallPage()
	page.Result.Sections[0].Samples.Timeline = []int{1, 2, 5}
	open(t, tab, page)
	tab.Expect(`$$(".timeline .tile").map((bar) => parseInt(bar.style.getPropertyValue("--height")))`, "100,55,22")
	tab.Click(".timeline .tile")
	tab.Expect(`$("dialog[open] h2").textContent`, "=1+1.png")
	tab.Press("Escape End Enter")
	tab.Expect(`$("dialog[open] h2").textContent`, "Zoë 9.png")
}
