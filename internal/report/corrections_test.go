package report

import (
	"fmt"
	"slices"
	"testing"

	"github.com/lrrlab/lrrlab/internal/report/result"
	"github.com/lrrlab/lrrlab/internal/testenv"
	"github.com/lrrlab/lrrlab/internal/testenv/browser"
)

// blocks gives each block's name and rows.
const blocks = `$$(".block").map((block) => (block.querySelector("h3 input")?.value ?? block.querySelector("h3").firstChild.data) + ": " +
	[...block.querySelectorAll(".tiles .tile")].map((tile) => tile.value).join(" ")).join("; ")`

func move(tab *browser.Tab, row int, name string) {
	tab.Click(fmt.Sprintf(".list [name='row %d']", row))
	tab.Type("dialog [name=move]", name)
	tab.Press("Enter Escape")
}

func correct(t *testing.T, tab *browser.Tab) {
	tab.Type("[name='name 2']", "=Zoë, 2")
	tab.Navigate("location.reload()")
	tab.Click(".list [name='row 1']")
	tab.Press("m n e w Enter ArrowRight b Escape")
	tab.Click(".list [name='row 3']")
	tab.Type("dialog [name=move]", "=zoë, 2")
	tab.Press("Enter b Escape")
	tab.Click("[name=undo]")
	tab.Navigate("location.reload()")
	tab.Expect(`$("output.corrected").textContent`, "Corrections 2 groups named · 2 moved · 1 marked")
	own := []string{"\ufeffpath,label,verdict,checked", "/in/=1+1.png,new,good,yes",
		`/in/__proto__,"'=Zoë, 2",good,yes`, `/in/Zoë 10.png,"'=Zoë, 2",good,no`, `/in/Zoë 9.png,"'=Zoë, 2",good,no`, "/in/broken.png,,bad,yes"}
	expectFile(t, tab.Download("[name=export-corrections]", "corrections.csv"), own[0], "/in/blank.png,,bad,no", own[1],
		`"/in/</script><img src=x onerror=""window.ran=1""><!--",Group 1,good,no`, own[2], own[3], own[4], own[5])
	tab.Expect(`$$(".corrections code").map((code) => code.innerText)`,
		"lrrlab 'my input' --false-alarms 0.1 --seed 2 --corrections corrections.csv,k --seed 2 --known corrections.csv,g --seed 2 --good corrections.csv")
	tab.Click("[name=with-rest]")
	expectFile(t, tab.Download("[name=export-corrections]", "corrections.csv"), own...)
	tab.Type("[name=threshold]", "0.7")
	tab.Expect(`$("code.again").textContent`, "lrrlab 'my input' --seed 2 --threshold 0.7 --corrections corrections.csv")

	for _, answer := range []struct{ yes, listed string }{{"false", "0 6 1 5 3 4 2"}, {"true", "0 1 6 5 4 3 2"}} {
		tab.Eval(`window.confirm = (question) => (window.asked = question, ` + answer.yes + `)`)
		tab.Click("[name=clear-corrections]")
		tab.Expect(`window.asked + " " + `+listed, "Clear 5 corrections? "+answer.listed)
	}
}

func followCorrections(t *testing.T, tab *browser.Tab) {
	const counts = `[$("output.flagged b"), $(".now"), ...$$(".block h3 > span")].map((e) => e.textContent).join("; ")`
	tab.Eval(`$(".list [name='row 4']").focus()`)
	tab.Press("b")
	tab.Eval(`$(".list [name='row 1']").focus()`)
	tab.Press("g")
	tab.Eval(`$(".list [name='row 2']").focus()`)
	tab.Press("b")
	tab.Expect(blocks, "Flagged: 0 2 4; In no group: 1 6; Group 2: 5; Group 1: 3")
	tab.Expect(counts, "3 of 6 flagged; With your changes on this page: 2 groups, 3 flagged. The run's own figures follow.; "+
		"3 samples; 2 samples; 1 sample · mean confidence 0.3 · 1 unsure; 1 sample · mean confidence 0.8")
	tab.Expect(`$$(".edge .tile").map((tile) => tile.value)`, "3,5")

	// A move makes a bad sample good, and a name is no group's number.
	move(tab, 2, "1")
	tab.Expect(blocks, "Flagged: 0 4; In no group: 1 6; 1: 2; Group 2: 5; Group 1: 3")
	expectFile(t, tab.Download("[name=export-flagged]", "flagged.csv"), "\ufeffsample,label,score", "blank.png,,1", "Zoë 10.png,,0.2")

	// Two groups of one name are one, and all that was typed is undone at once.
	tab.Type("[name='name 1']", "Group")
	tab.Expect(`$(".list [name='row 3']").title.split("\n")[1].split("\u00a0")[0]`, "Group")
	tab.Type("[name='name 1']", "Group 2")
	tab.Press("Enter")
	tab.Expect(blocks, "Flagged: 0 4; In no group: 1 6; 1: 2; Group 2: 5 3")
	tab.Click("[name=undo]")
	tab.Expect(blocks, "Flagged: 0 4; In no group: 1 6; 1: 2; Group 2: 5; Group 1: 3")
}

func showEarlierCorrections(t *testing.T, tab *browser.Tab) {
	page := smallPage()
	table := page.Result.Sections[0].Samples.Table
	table.Columns = append(table.Columns, "checked", "group_name")
	for i, row := range table.Rows {
		table.Rows[i] = append(row, result.Bool(i == 1 || i == 3), result.Text(map[int]string{2: "Ann", 3: "Ann"}[i]))
	}
	open(t, tab, page)
	tab.Type("[name=threshold]", "0.1")
	tab.Expect(blocks+` + " " + $$(".list .badge").map((badge) => badge.classList[1])`, "Flagged: 0 1 2 4 5; In no group: 6; Ann: 3 flagged,bad,flagged,flagged,flagged,good")
	tab.Type("[name=threshold]", "5")
	tab.Eval(`$("[name=with-rest]").checked = false`)
	expectFile(t, tab.Download("[name=export-corrections]", "corrections.csv"), "path,label,verdict,checked", "/in/=1+1.png,,bad,yes",
		`"/in/</script><img src=x onerror=""window.ran=1""><!--",Ann,good,no`, "/in/__proto__,Ann,good,yes")
}

func moveBetweenLevels(t *testing.T, tab *browser.Tab) {
	page := smallPage()
	samples := page.Result.Sections[0].Samples
	samples.Levels = [][]int{{0, 0, 1, 1, 1, 1, 0}, {0, 0, 1, 1, 2, 2, 0}, {0, 0, 1, 2, 3, 4, 0}}
	samples.Commands["level"] = []string{"lrrlab", "my input"}
	open(t, tab, page)
	const state = `$(".levels [aria-pressed=true]").textContent + "; " + $(".keep-level").textContent + "; " + ` + blocks
	tab.Expect(state, "2 (this run); lrrlab 'my input' --seed 2 --level 2; Flagged: 0 1; In no group: 6; Group 2: 5 4; Group 1: 3 2")
	tab.Click("[name=level-1]")
	leaveAndReturn(t, tab)
	tab.Expect(state, "1; lrrlab 'my input' --seed 2 --level 1; Flagged: 0 1; In no group: 6; Group 1: 5 3 2 4")
	tab.Expect(`$(".block.group h3 span").textContent`, "4 samples · label a,b")

	tab.Click("[name=level-3]")
	tab.Type("[name='name 4 of level 3']", "Zoë")
	move(tab, 1, "group 1")
	tab.Click("[name=level-1]")
	tab.Expect(blocks, "Flagged: 0; In no group: 6; Group 1 of level 3: 1 2; Group 1: 3 4; Zoë: 5")
	tab.Expect(`$("code.again").textContent`, "lrrlab 'my input' --seed 2 --level 1 --corrections corrections.csv")
}

// longTail has n samples in groups of 2000, 1000, 666 and so on, and then in groups of one. The largest is last.
func longTail(n int) Page {
	page := largePage(n)
	page.Title = markup
	samples := page.Result.Sections[0].Samples
	samples.Threshold, samples.Commands = nil, map[string][]string{"corrections": {"c"}}
	group, left := 0, 0
	for _, row := range slices.Backward(samples.Table.Rows) {
		if left == 0 {
			group++
			left = max(1, n/12/group)
		}
		row[1], left = result.Number(float64(group)), left-1
	}
	return page
}

func TestLongTailBuildsOnlyWhatIsShown(t *testing.T) {
	testenv.Full(t)
	tab, page := browser.New(t), longTail(100_000)
	samples := page.Result.Sections[0].Samples
	for level := range 12 {
		samples.Levels = append(samples.Levels, nil)
		for _, row := range samples.Table.Rows {
			samples.Levels[level] = append(samples.Levels[level], 1+(int(row[1].Float())-1)>>(11-level))
		}
	}
	open(t, tab, page)
	tab.Type("[name='name 1']", "Ann")
	for _, level := range []int{1, 11, 12} {
		t.Log(tab.Eval(fmt.Sprintf(`((start) => ($("[name=level-%d]").click(), $(".levels [aria-pressed=true]").textContent + " groups in " + Math.round(performance.now() - start) + " ms"))(performance.now())`, level)))
		tab.Expect(`$$("*").length < 20000 && $$(".block input").some((name) => name.value === "Ann")`, "true")
	}
}

func listLongTail(t *testing.T, tab *browser.Tab) {
	open(t, tab, longTail(2400))
	tab.Expect(`[$$(".block").length, $(".block input").value, $(".block.alone h3").textContent, $(".status span").textContent].join("; ")`,
		"51; Group 1; Groups of one1402 samples; 1502 groups, largest first")
	tab.Type("[name=search]", "group 1500")
	tab.Expect(listed, "2")
}
