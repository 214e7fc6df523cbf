package browser

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/lrrlab/lrrlab/internal/testenv"
)

// Firefox starts Debian's Firefox, or skips the test if it is not installed. It speaks
// Marionette, so its tab has no [Tab.Call], and does not see exceptions in the page.
func Firefox(t testing.TB) *Tab {
	t.Helper()
	tab, profile := &Tab{t: t, Downloads: t.TempDir()}, t.TempDir()
	tab.check(os.WriteFile(filepath.Join(profile, "user.js"), fmt.Appendf(nil, `user_pref("marionette.port", 0); user_pref("network.dns.disabled", true);
		user_pref("browser.download.folderList", 2); user_pref("browser.download.dir", %q); user_pref("browser.download.alwaysOpenPanel", false);`, tab.Downloads), 0o600))
	cmd := exec.Command(testenv.Program(t, "firefox-esr"), "--headless", "--marionette", "--no-remote", "--profile", profile)
	tab.check(cmd.Start())
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	var conn net.Conn
	tab.until("Firefox", func() bool {
		if port, _ := os.ReadFile(filepath.Join(profile, "MarionetteActivePort")); len(port) > 0 {
			conn, _ = net.Dial("tcp", "127.0.0.1:"+string(port))
		}
		return conn != nil
	})
	m := &marionette{tab, conn, bufio.NewReader(conn)}
	m.read() // the greeting
	_, err := m.call("NewSession", Params{})
	tab.check(err)
	tab.try = m.translate
	return tab
}

type marionette struct {
	tab     *Tab
	conn    net.Conn
	replies *bufio.Reader
}

func (m *marionette) read() []byte {
	var length int
	m.tab.check(m.conn.SetReadDeadline(time.Now().Add(patience)))
	_, err := fmt.Fscanf(m.replies, "%d:", &length)
	m.tab.check(err)
	text := make([]byte, length)
	_, err = io.ReadFull(m.replies, text)
	m.tab.check(err)
	return text
}

func (m *marionette) call(command string, params Params) (reply Reply, err error) {
	request, err := json.Marshal([]any{0, 1, "WebDriver:" + command, params})
	m.tab.check(err)
	_, err = fmt.Fprintf(m.conn, "%d:%s", len(request), request)
	m.tab.check(err)
	var failure map[string]any
	text := m.read()
	if m.tab.check(json.Unmarshal(text, &[]any{new(int), new(int), &failure, &reply.Result})); failure != nil {
		return reply, fmt.Errorf("%s %v: %.2000s", command, params, text)
	}
	return reply, nil
}

// translate runs the DevTools commands that a tab's methods use.
func (m *marionette) translate(method string, p Params) (Reply, error) {
	act := func(device string, actions ...Params) (Reply, error) {
		return m.call("PerformActions", Params{"actions": []Params{{"type": device, "id": device, "actions": actions}}})
	}
	switch method {
	case "Runtime.evaluate":
		return m.call("ExecuteScript", Params{"script": fmt.Sprint("return ", p["expression"])})
	case "Page.navigate":
		return m.call("Navigate", p)
	case "Input.insertText":
		var keys []Params
		for _, letter := range fmt.Sprint(p["text"]) {
			keys = append(keys, Params{"type": "keyDown", "value": string(letter)}, Params{"type": "keyUp", "value": string(letter)})
		}
		return act("key", keys...)
	case "Input.dispatchKeyEvent":
		key := fmt.Sprint(p["key"])
		if special, found := specialKeys[key]; found {
			key = string(special.webDriver)
		}
		return act("key", Params{"type": p["type"], "value": key})
	case "Input.dispatchMouseEvent":
		press := map[any]string{"mousePressed": "pointerDown", "mouseReleased": "pointerUp"}[p["type"]]
		return act("pointer", Params{"type": "pointerMove", "x": p["x"], "y": p["y"]}, Params{"type": press, "button": 0})
	}
	return Reply{}, fmt.Errorf("%s needs Chromium", method)
}
