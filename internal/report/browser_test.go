package report

import (
	"context"
	"encoding/json"
	"html"
	"image"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lrrlab/lrrlab/internal/testenv"
	"github.com/lrrlab/lrrlab/result"
)

// harness lets a probe script use the page and record what it shows.
const harness = `<script>
const seen = [], $ = (selector) => document.querySelector(selector);
const see = (value) => seen.push(String(value));
const names = (selector) => see([...document.querySelectorAll(selector + " b")].map((b) => b.textContent).join("|"));
const enter = (selector, value) => { $(selector).value = value; $(selector).dispatchEvent(new Event("input")); };
const exported = () => new Promise((resolve) => {
  window.Blob = class extends Blob { constructor(parts, options) { super(parts, options); resolve(parts.join("")); } };
  HTMLAnchorElement.prototype.click = function () { see(this.download); };
  $(".export").click();
});
(async () => { PROBE })().catch(see).then(() => { document.documentElement.replaceChildren("SEEN" + JSON.stringify(seen) + "SEEN"); });
</script></body>`

// browse opens the page in headless Chromium and returns what the probe saw.
func browse(t *testing.T, page Page, probe string) []string {
	t.Helper()
	chromium, folder := testenv.Program(t, "chromium"), t.TempDir()
	file := filepath.Join(folder, "report.html")
	source := strings.Replace(render(t, page), "</body>", strings.Replace(harness, "PROBE", probe, 1), 1)
	if err := os.WriteFile(file, []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--user-data-dir=" + filepath.Join(folder, "profile"), "--dump-dom",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	dom, err := exec.CommandContext(ctx, chromium, append(args, (&url.URL{Scheme: "file", Path: filepath.ToSlash(file)}).String())...).Output()
	found := regexp.MustCompile(`(?s)SEEN(\[.*\])SEEN`).FindSubmatch(dom)
	if err != nil || found == nil {
		t.Fatalf("Chromium gave %.500s: %v", dom, err)
	}
	var seen []string
	if err := json.Unmarshal([]byte(html.UnescapeString(string(found[1]))), &seen); err != nil {
		t.Fatal(err)
	}
	return seen
}

func expect(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("the browser saw\n%q\nwant\n%q", got, want)
	}
}

func TestSliderExportAndOddNames(t *testing.T) {
	const markup = `</script><img src=x onerror="window.ran=1"><!--`
	picture := []image.Image{image.NewGray(image.Rect(0, 0, 20, 40))}
	table := result.NewTable(markup)
	table.Add(result.Text(markup))
	page := Page{Title: markup, Command: markup, Warnings: []string{markup}, Result: &result.Result{
		Summary: []string{markup}, Metrics: []result.Metric{{Name: markup}}, Table: table,
		Sections: []result.Section{{
			Title: markup, Text: markup,
			Galleries: []result.Gallery{{Title: markup, Size: 50, Tiles: []result.Tile{{Name: markup, Note: markup, Pictures: picture}}}},
			Ranking: &result.Ranking{Threshold: 0.5, Samples: []result.Ranked{
				{Tile: result.Tile{Name: "blank.png", Marked: true}, Pinned: true},
				{Tile: result.Tile{Name: "=1+1.png", Marked: true, Pictures: picture}, Label: "@x", Score: 0.9},
				{Tile: result.Tile{Name: markup, Note: markup}, Label: "a,b", Score: 0.5},
				{Tile: result.Tile{Name: "__proto__", Marked: true}, Score: 0.25},
			}},
		}},
	}}
	expect(t, browse(t, page, `
		see($("output").textContent); names(".list"); names(".next");
		enter(".slider", 0.400003); see($("output").textContent); see($(".exact").value); see(await exported());
		enter(".exact", 7); names(".list");
		$(".reset").click(); names(".list");
		names(".gallery"); see($("h1").textContent); see($("td").textContent);
		see($(".gallery i").offsetWidth + "x" + $(".gallery i").offsetHeight); see(getComputedStyle($(".list i")).backgroundImage.slice(0, 20));
		see(document.images.length); see(window.ran);`),
		"2 of 4 flagged (50.0%) · 2 of 3 known outliers found, 0 flagged wrongly", "blank.png|=1+1.png", markup+"|__proto__",
		"3 of 4 flagged (75.0%) · 2 of 3 known outliers found, 1 flagged wrongly", "0.4", "flagged.csv",
		"sample,label,score\nblank.png,,0\n'=1+1.png,'@x,0.9\n"+`"</script><img src=x onerror=""window.ran=1""><!--","a,b",0.5`+"\n",
		"blank.png", "blank.png|=1+1.png",
		markup, markup, markup,
		"25x50", `url("data:image/jpeg`,
		"0", "undefined")
}

func TestLargePageBuildsOnlyWhatIsShown(t *testing.T) {
	testenv.Full(t)
	expect(t, browse(t, largePage(100_000), `
		see($("output b").textContent); see($(".list").children.length);
		enter(".exact", 0.25); $(".more").click(); see($(".list").children.length);
		see((await exported()).split("\n").length - 2); see(document.querySelectorAll("*").length < 20000);`),
		"10000 of 100000 flagged", "20", "220", "flagged.csv", "75000", "true")
}
