package e2e

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// firefox is a client of Marionette, Firefox's own form of WebDriver: JSON messages over TCP, each after its length.
type firefox struct {
	*testing.T
	connection net.Conn
	replies    *bufio.Reader
}

// firefoxPreferences let it choose a free port, and keep it from calling other hosts.
const firefoxPreferences = `user_pref("marionette.port", 0);
user_pref("network.dns.disabled", true);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("browser.download.folderList", 2);
user_pref("browser.download.alwaysOpenPanel", false);
user_pref("browser.download.dir", %q);
`

// startFirefox runs the one that PASSLENS_FIREFOX names, or else one on PATH. Without either it skips the test.
func startFirefox(t *testing.T, downloads string) *firefox {
	esr, _ := exec.LookPath("firefox-esr")
	plain, _ := exec.LookPath("firefox")
	program := cmp.Or(os.Getenv("PASSLENS_FIREFOX"), esr, plain)
	if program == "" {
		t.Skip("Firefox is not on PATH, and PASSLENS_FIREFOX is not set")
	}
	f, profile := &firefox{T: t}, t.TempDir()
	writeFile(t, filepath.Join(profile, "user.js"), fmt.Sprintf(firefoxPreferences, downloads))
	command := exec.Command(program, "--headless", "--marionette", "--no-remote", "--profile", profile,
		"--width", "1440", "--height", "900")
	command.Env = append(command.Environ(), "HOME="+profile)
	f.check(command.Start())
	t.Cleanup(func() {
		if f.connection == nil || f.send("Marionette:Quit", object{}) != nil {
			_ = command.Process.Kill()
		}
		_ = command.Wait() // how it ends is no matter
	})
	var port []byte
	f.until("Firefox to listen", func() bool {
		port, _ = os.ReadFile(filepath.Join(profile, "MarionetteActivePort"))
		return len(port) > 0
	})
	connection, err := net.Dial("tcp", "127.0.0.1:"+strings.TrimSpace(string(port)))
	f.check(err)
	f.connection, f.replies = connection, bufio.NewReader(connection)
	f.receive() // its greeting
	f.call("WebDriver:NewSession", object{})
	return f
}

type object = map[string]any

func (f *firefox) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *firefox) send(command string, parameters object) error {
	message, err := json.Marshal([]any{0, 1, command, parameters})
	if err == nil {
		_, err = fmt.Fprintf(f.connection, "%d:%s", len(message), message)
	}
	return err
}

func (f *firefox) receive() []byte {
	f.Helper()
	f.check(f.connection.SetReadDeadline(time.Now().Add(3 * patience)))
	var length int
	_, err := fmt.Fscanf(f.replies, "%d:", &length)
	f.check(err)
	message := make([]byte, length)
	_, err = io.ReadFull(f.replies, message)
	f.check(err)
	return message
}

// call returns the JSON of a command's value.
func (f *firefox) call(command string, parameters object) json.RawMessage {
	f.Helper()
	f.check(f.send(command, parameters))
	var failure *struct{ Message string }
	var result struct{ Value json.RawMessage }
	f.check(json.Unmarshal(f.receive(), &[]any{new(int), new(int), &failure, &result}))
	if failure != nil {
		f.Fatalf("%s: %s", command, failure.Message)
	}
	return result.Value
}

// eval runs the body of a function, in which all(selector) also looks into the editor.
func (f *firefox) eval(body string, arguments ...any) json.RawMessage {
	f.Helper()
	const prelude = `const all = (selector) => [document, document.querySelector("#editor")?.shadowRoot]
		.flatMap((root) => [...root?.querySelectorAll(selector) ?? []]);`
	return f.call("WebDriver:ExecuteScript", object{"script": prelude + body, "args": append([]any{}, arguments...)})
}

func (f *firefox) until(what string, holds func() bool) {
	f.Helper()
	for start := time.Now(); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Since(start) > 3*patience {
			f.Fatalf("waited in vain for %s", what)
		}
	}
}

// find waits until the page is idle and an element of a selector has some text, and returns a point in it.
func (f *firefox) find(selector, text string) point {
	f.Helper()
	var at *point
	f.until(fmt.Sprintf("%q in %s", text, selector), func() bool {
		f.check(json.Unmarshal(f.eval(`const [selector, text] = arguments;
			const found = all(selector).find((e) => (e.ariaLabel + e.textContent).includes(text));
			if (!found || document.documentElement.dataset.busy !== "false") return null;
			found.scrollIntoView({ block: "nearest" });
			const r = found.getBoundingClientRect();
			return { X: Math.round(r.x + r.width / 2), Y: Math.round(r.y + Math.min(r.height / 2, 10)) };`,
			selector, text), &at))
		return at != nil
	})
	return *at
}

func (f *firefox) act(device string, actions ...object) {
	f.Helper()
	f.call("WebDriver:PerformActions", object{"actions": []object{{"type": device, "id": device, "actions": actions}}})
}

func (f *firefox) click(selector, text string) {
	f.Helper()
	at := f.find(selector, text)
	f.act("pointer", object{"type": "pointerMove", "x": at.X, "y": at.Y},
		object{"type": "pointerDown", "button": 0}, object{"type": "pointerUp", "button": 0})
}

// WebDriver's codes for keys without a character.
const firefoxControl, firefoxEnd = "\uE009", "\uE010"

func (f *firefox) press(keys string) {
	f.Helper()
	var actions []object
	for _, key := range strings.Split(keys, "") {
		actions = append(actions, object{"type": "keyDown", "value": key})
		if key != firefoxControl { // it is held to the end
			actions = append(actions, object{"type": "keyUp", "value": key})
		}
	}
	f.act("key", append(actions, object{"type": "keyUp", "value": firefoxControl})...)
}

func TestTheMainFlowInFirefox(t *testing.T) {
	downloads := t.TempDir()
	f := startFirefox(t, downloads)
	f.call("WebDriver:Navigate", object{"url": siteURL + "#example=mlp_train"})
	f.click(step, "tf-tpu-cluster-formation")
	f.find("#dock", "_replication_info removed from")
	f.click("#dock .member", "tf.MatMul")
	f.find(inspector+" [data-attr=_replication_info] del", `"cluster_main"`)
	f.until("a painted graph", func() bool {
		return string(f.eval(`const canvas = all("#graph")[0];
			const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
			const colours = new Set();
			for (let i = 0; i < data.length; i += 404) colours.add(data[i]);
			return colours.size > 10`)) == "true"
	})
	f.press("]")
	f.find(currentStep, "tf-device-attribute-to-launch")
	f.press("d")
	f.find(editor+" .added", "tf_device.launch")
	f.click("#bar button", "Run")
	f.find("#dock", "variable 4")

	f.click(step, "input")
	f.click("[role=tab]", "Text")
	f.click(editor+" span", `"tf.MatMul"`)
	f.press(firefoxEnd + firefoxEnd + " // typed in Firefox")
	f.press(firefoxControl + "s")
	f.until("a project with the last keys", func() bool {
		saved, _ := os.ReadFile(filepath.Join(downloads, "mlp_train.passlens"))
		return strings.Contains(string(saved), "// typed in Firefox")
	})
	f.find(editor, "// typed in Firefox")
	f.press(" and reloaded")
	f.call("WebDriver:Refresh", object{})
	f.find(editor, "// typed in Firefox and reloaded")
	if notice := string(f.eval(`return all("#notice")[0].innerText`)); notice != `""` {
		t.Errorf("the page says %s", notice)
	}
}
