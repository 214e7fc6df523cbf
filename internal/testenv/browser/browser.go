// Package browser lets a test use a page in headless Chromium or Firefox as a reader would.
package browser

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/lrrlab/lrrlab/internal/testenv"
)

// patience is how long a busy machine may take over anything.
const patience = 3 * time.Minute

// Tab is a browser with one tab. An exception in its page fails the test.
type Tab struct {
	// Downloads is the folder that the browser saves files to.
	Downloads string

	t       testing.TB
	try     func(method string, params Params) (Reply, error)
	to      *os.File
	from    *os.File
	replies *bufio.Reader
	session string
	calls   int
}

// Params are those of a DevTools command.
type Params map[string]any

// New starts Chromium, or skips the test if it is not installed. It speaks the DevTools protocol over a pipe.
func New(t testing.TB) *Tab {
	t.Helper()
	tab := &Tab{t: t, Downloads: t.TempDir()}
	cmd := exec.Command(testenv.Program(t, "chromium"), "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--remote-debugging-pipe", "--window-size=1300,900")
	// Chromium's last processes may still write there when the test ends.
	profile, err := os.MkdirTemp("", "lrrlab-chromium")
	tab.check(err)
	if cmd.Args = append(cmd.Args, "--user-data-dir="+profile); os.Geteuid() == 0 {
		cmd.Args = append(cmd.Args, "--no-sandbox")
	}
	cmd.ExtraFiles = make([]*os.File, 2)
	cmd.ExtraFiles[0], tab.to, err = os.Pipe()
	tab.check(err)
	tab.from, cmd.ExtraFiles[1], err = os.Pipe()
	tab.check(err)
	tab.check(cmd.Start())
	_, _ = cmd.ExtraFiles[0].Close(), cmd.ExtraFiles[1].Close()
	t.Cleanup(func() {
		// Chromium ends when its pipe is closed.
		_, _, _, _ = tab.to.Close(), cmd.Wait(), tab.from.Close(), os.RemoveAll(profile)
	})
	tab.replies, tab.try = bufio.NewReader(tab.from), tab.send

	tab.Call("Browser.setDownloadBehavior", Params{"behavior": "allow", "downloadPath": tab.Downloads})
	target := tab.Call("Target.createTarget", Params{"url": "about:blank"}).TargetID
	tab.session = tab.Call("Target.attachToTarget", Params{"targetId": target, "flatten": true}).SessionID
	tab.Call("Runtime.enable", nil)
	tab.Call("Emulation.setFocusEmulationEnabled", Params{"enabled": true})
	return tab
}

func (tab *Tab) check(err error) {
	tab.t.Helper()
	if err != nil {
		tab.t.Fatal(err)
	}
}

// Reply has the parts of a command's result that tests use.
type Reply struct {
	TargetID, SessionID string
	// Data is a PDF or a picture.
	Data             []byte
	Result           struct{ Value string }
	ExceptionDetails json.RawMessage
}

// Call runs a DevTools command.
func (tab *Tab) Call(method string, params Params) Reply {
	tab.t.Helper()
	reply, err := tab.try(method, params)
	tab.check(err)
	return reply
}

func (tab *Tab) send(method string, params Params) (Reply, error) {
	tab.t.Helper()
	tab.calls++
	request, err := json.Marshal(struct {
		ID      int    `json:"id"`
		Session string `json:"sessionId,omitempty"`
		Method  string `json:"method"`
		Params  Params `json:"params,omitempty"`
	}{tab.calls, tab.session, method, params})
	tab.check(err)
	_, err = tab.to.Write(append(request, 0))
	tab.check(err)
	tab.check(tab.from.SetReadDeadline(time.Now().Add(patience)))
	for {
		text, err := tab.replies.ReadBytes(0)
		tab.check(err)
		var message struct {
			ID     int
			Method string
			Result Reply
			Error  json.RawMessage
		}
		tab.check(json.Unmarshal(text[:len(text)-1], &message))
		switch {
		case message.Method == "Runtime.exceptionThrown":
			tab.t.Fatalf("the page failed: %.2000s", text)
		case message.ID != tab.calls:
		case message.Error != nil || message.Result.ExceptionDetails != nil:
			return Reply{}, fmt.Errorf("%s %v: %.2000s", method, params, text)
		default:
			return message.Result, nil
		}
	}
}

func evaluation(expression string) Params {
	const helpers = `const $ = (s) => document.querySelector(s), $$ = (s) => [...document.querySelectorAll(s)];`
	return Params{"awaitPromise": true, "expression": "(async () => {" + helpers + "await new Promise(setTimeout); return String(await (" + expression + "));})()"}
}

// Eval returns the value of a JavaScript expression as text. It may use $ and $$
// to select one element, or an array of them.
func (tab *Tab) Eval(expression string) string {
	tab.t.Helper()
	return tab.Call("Runtime.evaluate", evaluation(expression)).Result.Value
}

// Expect fails the test unless an expression has the wanted value.
func (tab *Tab) Expect(expression, want string) {
	tab.t.Helper()
	if got := tab.Eval(expression); got != want {
		tab.t.Errorf("%s\n is %q,\nnot %q", expression, got, want)
	}
}

// Await waits until an expression is true, even if the page is replaced meanwhile.
func (tab *Tab) Await(expression string) {
	tab.t.Helper()
	tab.until(expression, func() bool {
		reply, _ := tab.try("Runtime.evaluate", evaluation(expression))
		return reply.Result.Value == "true"
	})
}

func (tab *Tab) until(what string, holds func() bool) {
	tab.t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			tab.t.Fatal("waited in vain for ", what)
		}
	}
}

// Open shows a file.
func (tab *Tab) Open(path string) {
	tab.t.Helper()
	path, err := filepath.Abs(path)
	tab.check(err)
	tab.leave(func() {
		tab.Call("Page.navigate", Params{"url": (&url.URL{Scheme: "file", Path: filepath.ToSlash(path)}).String()})
	})
}

// Navigate waits for the page that an expression, such as history.back(), leads to.
func (tab *Tab) Navigate(expression string) {
	tab.t.Helper()
	tab.leave(func() { _, _ = tab.try("Runtime.evaluate", evaluation(expression)) }) // the page may be gone before it replies
}

func (tab *Tab) leave(navigate func()) {
	tab.t.Helper()
	tab.Eval(`(window.isLeft = true, addEventListener("pageshow", () => window.isLeft = false))`)
	navigate()
	tab.Await(`!window.isLeft && document.readyState === "complete"`)
}

// Click clicks the middle of an element with the mouse.
func (tab *Tab) Click(selector string) {
	tab.t.Helper()
	var x, y float64
	_, err := fmt.Sscanf(tab.Eval(fmt.Sprintf(
		`((e) => (e.scrollIntoView({block: "center"}), e = e.getBoundingClientRect(), [e.x + e.width / 2, e.y + e.height / 2]))($(%q))`, selector)), "%g,%g", &x, &y)
	tab.check(err)
	for _, event := range []string{"mousePressed", "mouseReleased"} {
		tab.Call("Input.dispatchMouseEvent", Params{"type": event, "x": x, "y": y, "button": "left", "clickCount": 1})
	}
}

// Type replaces the text of a field.
func (tab *Tab) Type(selector, text string) {
	tab.t.Helper()
	tab.Eval(fmt.Sprintf(`($(%q).focus(), $(%[1]q).select())`, selector))
	tab.Call("Input.insertText", Params{"text": text})
}

// Choose picks a value from a menu.
func (tab *Tab) Choose(selector, value string) {
	tab.t.Helper()
	tab.Eval(fmt.Sprintf(`Object.assign($(%q), {value: %q}).dispatchEvent(new Event("change"))`, selector, value))
}

// specialKeys has the code of each key in DevTools, and its letter in WebDriver.
var specialKeys = map[string]struct {
	code      int
	webDriver rune
}{
	"Tab": {9, 0xe004}, "Enter": {13, 0xe006}, "Escape": {27, 0xe00c}, "End": {35, 0xe010}, "Home": {36, 0xe011},
	"ArrowLeft": {37, 0xe012}, "ArrowUp": {38, 0xe013}, "ArrowRight": {39, 0xe014}, "ArrowDown": {40, 0xe015},
}

// Press presses keys, given with spaces between: "ArrowRight Enter g".
func (tab *Tab) Press(keys string) {
	tab.t.Helper()
	for key := range strings.FieldsSeq(keys) {
		text, code := key, specialKeys[key].code
		if code != 0 {
			text = map[string]string{"Enter": "\r"}[key]
		}
		for _, event := range []string{"keyDown", "keyUp"} {
			tab.Call("Input.dispatchKeyEvent", Params{"type": event, "key": key, "text": text, "windowsVirtualKeyCode": code})
		}
	}
}

// Download clicks an element, and returns the path of the file of that name which it saves.
func (tab *Tab) Download(selector, name string) string {
	tab.t.Helper()
	path := filepath.Join(tab.Downloads, name)
	tab.check(os.RemoveAll(path))
	tab.Click(selector)
	tab.until(name, func() bool {
		info, err := os.Stat(path)
		return err == nil && info.Size() > 0
	})
	return path
}
