package report

import (
	"fmt"
	"image"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lrrlab/lrrlab/internal/report/result"
	"github.com/lrrlab/lrrlab/internal/testenv"
	"github.com/lrrlab/lrrlab/internal/testenv/browser"
)

func open(t *testing.T, tab *browser.Tab, page Page) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "report.html")
	if err := os.WriteFile(file, []byte(render(t, page)), 0o600); err != nil {
		t.Fatal(err)
	}
	tab.Open(file)
}

func expectFile(t *testing.T, path string, lines ...string) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != strings.Join(lines, "\n")+"\n" {
		t.Errorf("%s holds\n%s\nnot\n%s\n%v", filepath.Base(path), got, strings.Join(lines, "\n"), err)
	}
}

const (
	markup = `</script><img src=x onerror="window.ran=1"><!--`
	// listed gives the rows of the listed samples.
	listed = `$$(".list .tile[name^=row]").map((tile) => tile.value).join(" ")`
)

// smallPage has a blank, two groups, and names that are easy to get wrong.
func smallPage() Page {
	table, number := result.NewTable("sample", "label", "cluster", "score", "outlier", "note", "confidence"), result.Number
	add := func(name, label string, group, score, confidence float64, note string) {
		table.Add(result.Text(name), result.Text(label), number(group), number(score), result.Bool(group == 0), result.Text(note), number(confidence))
	}
	add("blank.png", "", 0, 1, 0, "blank")
	add("=1+1.png", "@x", 0, 0.9, 0, "")
	add(markup, "a,b", 1, 0.50001, 0.9, markup)
	add("__proto__", "", 1, 0.25, 0.8, "")
	add("Zoë 10.png", "", 2, 0.2, 0.9, "duplicate of Zoë 9.png")
	add("Zoë 9.png", "", 2, 0.2, 0.3, "")
	table.Add(result.Text("broken.png"), result.Cell{}, result.Cell{}, result.Cell{}, result.Cell{}, result.Text("not a picture"))
	samples := &result.Samples{
		Table: table, Groups: "cluster", Threshold: &result.Threshold{At: 0.500012345678, Always: []int{0}, Known: []int{0, 1, 3}},
		Layers:     []result.Layer{{Name: "picture", Kind: result.PictureLayer}, {Name: "error", Kind: result.HeatLayer}},
		Neighbours: map[int][]int{5: {4, 3}},
		Commands: map[string][]string{
			"threshold": {"lrrlab", "my input"}, "corrections": {"lrrlab", "my input", "--false-alarms", "0.1"}, "good": {"g"}, "known": {"k"},
		},
	}
	for i := range samples.Layers {
		samples.Layers[i].Pictures = map[int]image.Image{}
		for row := range 6 {
			samples.Layers[i].Pictures[row] = image.NewGray(image.Rect(0, 0, 20, 40))
		}
	}
	for _, name := range table.Column("sample") {
		samples.Files = append(samples.Files, "/in/"+name.String())
	}
	return Page{Title: markup, Command: []string{markup}, Warnings: []string{markup}, Flags: []string{"--seed", "2"}, Result: &result.Result{
		Findings: []result.Finding{{Text: markup}}, Metrics: []result.Metric{{Name: markup}},
		Sections: []result.Section{{Title: markup, Text: markup, Samples: samples}},
	}}
}

func TestInChromium(t *testing.T) {
	useEach(t, browser.New(t), moveThreshold, findSamples, goBack, useKeys, correct, followCorrections, showEarlierCorrections,
		moveBetweenLevels, listLongTail, keepFocus, printAndNarrow, openPeak, explain, followThreshold)
}

func TestInFirefox(t *testing.T) {
	testenv.Full(t)
	useEach(t, browser.Firefox(t), moveThreshold, findSamples, goBack, correct, followCorrections, moveBetweenLevels)
}

func useEach(t *testing.T, tab *browser.Tab, uses ...func(*testing.T, *browser.Tab)) {
	for _, use := range uses {
		open(t, tab, smallPage())
		use(t, tab)
		tab.Expect(`window.ran + " " + document.images.length + " " + $("h1").textContent`, "undefined 0 "+markup)
		tab.Eval(`(localStorage.clear(), sessionStorage.clear())`)
	}
}

// leaveAndReturn presses Back. Without the cache of whole pages, that loads the page again and fills in its fields.
func leaveAndReturn(t *testing.T, tab *browser.Tab) {
	tab.Eval(`addEventListener("unload", () => {})`)
	open(t, tab, Page{Result: &result.Result{}})
	tab.Navigate("history.back()")
}

func goBack(t *testing.T, tab *browser.Tab) {
	tab.Choose("[name=show]", "kept")
	tab.Choose("[name=sort]", "score")
	tab.Type("[name=confidence-from]", "0.5")
	tab.Click("[name=layout-Pictures]")
	leaveAndReturn(t, tab)
	tab.Expect(`["show", "sort", "confidence-from", "score-to"].map((name) => $("[name=" + name + "]").value) + " " + `+listed, "kept,score,0.5, 2 3 4")
}

func moveThreshold(t *testing.T, tab *browser.Tab) {
	const state = `[$("[name=threshold]").value, $("output.flagged b").textContent, $("code.keep").textContent].join("; ")`
	expect := func(threshold string, count int) {
		t.Helper()
		tab.Expect(state, fmt.Sprintf("%s; %d of 6 flagged; lrrlab 'my input' --seed 2 --threshold %[1]s", threshold, count))
	}
	// Rounded to 0.5, the threshold would flag one more than the run did.
	expect("0.50001", 2)
	tab.Expect(`$("output.flagged").textContent.split(" · ").at(-1)`, "2 of 3 known outliers found, and 0 others")
	tab.Type("[name=threshold]", "7")
	expect("7", 1)
	tab.Press("ArrowDown ArrowDown ArrowDown")
	expect("0.2", 4)
	tab.Press("ArrowDown ArrowUp")
	expect("0.2", 4)
	tab.Type("[name=threshold]", "0.3")

	leaveAndReturn(t, tab)
	expect("0.3", 3)
	expectFile(t, tab.Download("[name=export-flagged]", "flagged.csv"),
		"sample,label,score", "blank.png,,1", "'=1+1.png,'@x,0.9", `"</script><img src=x onerror=""window.ran=1""><!--","a,b",0.50001`)

	tab.Eval(`$("[name=slider]").focus()`)
	tab.Press("Home")
	tab.Expect(`$("output.flagged b").textContent`, "6 of 6 flagged")
	tab.Press("End ArrowLeft")
	expect("0.91", 1)
	tab.Click("[name=reset]")
	expect("0.50001", 2)
}

func findSamples(_ *testing.T, tab *browser.Tab) {
	tab.Expect(listed, "0 1 6 5 4 3 2")
	for search, want := range map[string]string{"zoe": "5 4", "ZOË 9.png": "5 4", "a,b": "2", "not a pic": "6", "__proto__": "3", "nothing": ""} {
		tab.Type("[name=search]", search)
		tab.Expect(listed, want)
	}
	for _, c := range [][3]string{{"show", "unsure", "0 1 5"}, {"show", "kept", "5 4 3 2"}, {"group", "1", "3 2"}, {"note", "duplicate", "4"}} {
		tab.Click("[name=clear-filters]")
		tab.Choose("[name="+c[0]+"]", c[1])
		tab.Expect(listed, c[2])
	}
	tab.Click("[name=clear-filters]")
	tab.Type("[name=score-from]", "0.25")
	tab.Type("[name=confidence-to]", "0.85")
	tab.Expect(listed+` + ", " + $(".found").textContent`, "0 1 3, 3 of 7 samples")
	tab.Click("[name=clear-filters]")
	tab.Click("[name=layout-Table]")
	tab.Click("[name='sort score']")
	tab.Expect(listed, "0 1 2 3 5 4 6")
	tab.Press("Enter")
	tab.Expect(listed, "5 4 3 2 1 0 6")
	tab.Choose("[name=sort]", "sample")
	tab.Expect(listed+`.slice(-7)`, "0 6 5 4")
}

func useKeys(_ *testing.T, tab *browser.Tab) {
	const shown = `$("dialog[open] h2")?.textContent`
	tab.Press("/ z o e Enter")
	tab.Expect(shown, "Zoë 9.png")
	tab.Expect(`$$("dialog .stage figcaption, dialog dd, dialog .tile b").map((e) => e.textContent)`, "picture,error,Group 2,0.2,kept,0.3,Zoë 10.png,__proto__")
	tab.Expect(`$(".stage .frame").offsetHeight > 300 && getComputedStyle($(".stage i")).backgroundImage.slice(0, 20)`, `url("data:image/jpeg`)
	tab.Press("ArrowRight")
	tab.Expect(shown, "Zoë 10.png")
	tab.Press("Escape")
	tab.Expect(shown, "undefined")
	tab.Eval(`$(".list .tile").focus()`)
	tab.Press("ArrowRight b")
	tab.Expect(`document.activeElement.value + " " + document.activeElement.lastChild.className`, "4 badge bad")
	tab.Press("ArrowRight Enter Escape")
	tab.Await(`document.activeElement.value === "5"`)
	tab.Choose(".toolbar [name=layers]", "1")
	tab.Expect(`[$$(".list .frame").length, $$(".list .frame > .heat").length]`, "2,2")
	tab.Choose(".toolbar [name=layers]", "beside")
	tab.Expect(`$$(".list .frame").length`, "4")
}

func printAndNarrow(t *testing.T, tab *browser.Tab) {
	tab.Call("Emulation.setDeviceMetricsOverride", browser.Params{"width": 340, "height": 600, "deviceScaleFactor": 1, "mobile": false})
	tab.Expect(`document.documentElement.scrollWidth <= innerWidth`, "true")
	tab.Call("Emulation.clearDeviceMetricsOverride", nil)
	tab.Await(`innerWidth > 340`)
	tab.Click(".theme")
	tab.Await(`getComputedStyle(document.body).backgroundColor === "rgb(18, 22, 28)"`)

	open(t, tab, largePage(2400))
	tab.Call("Emulation.setEmulatedMedia", browser.Params{"media": "print"})
	tab.Eval(`dispatchEvent(new Event("beforeprint"))`)
	tab.Expect(`$$(".block.flagged .caption").length`, "240")
	tab.Type("[name=threshold]", "0")
	tab.Call("Emulation.setEmulatedMedia", browser.Params{"media": ""})
	tab.Eval(`dispatchEvent(new Event("afterprint"))`)
	tab.Expect(`$$(".block.flagged .tile").length + ", " + $(".more").textContent`, "200, 2200 more samples")
	tab.Call("Emulation.setEmulatedMedia", browser.Params{"media": "print"})
	tab.Expect(`$(".more").checkVisibility() && getComputedStyle($(".more"), "::after").content`, `" not printed"`)
	tab.Call("Emulation.setEmulatedMedia", browser.Params{"media": ""})
	open(t, tab, smallPage())
}

func TestLargePageBuildsOnlyWhatIsShown(t *testing.T) {
	testenv.Full(t)
	tab := browser.New(t)
	open(t, tab, largePage(100_000))
	tab.Expect(`$("output.flagged b").textContent + " " + ($$("*").length < 50000)`, "10000 of 100000 flagged true")
	tab.Type("[name=search]", "picture76543.")
	tab.Expect(listed, "76543")
	tab.Type("[name=threshold]", "0.25")
	if flagged, _ := os.ReadFile(tab.Download("[name=export-flagged]", "flagged.csv")); strings.Count(string(flagged), "\n") != 75_001 {
		t.Error("the export is not of 75000 samples")
	}
}
