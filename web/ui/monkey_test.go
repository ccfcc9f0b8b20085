package ui

import (
	"encoding/json"
	"flag"
	"io/fs"
	"maps"
	"math/rand/v2"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/passlens/passlens/assets"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/web/engine"
	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/scene/display"
	"github.com/passlens/passlens/web/ui/host"
)

var sessions = flag.Int("sessions", 8, "the number of random sessions")

// fakeBrowser has the real engine, and holds each reply back until the test lets it through.
type fakeBrowser struct {
	t                *testing.T
	engine           *engine.Engine
	examples         []assets.Example
	offered, current []project.File
	queue            []func()
}

// Paint refuses what a canvas would.
func (b *fakeBrowser) Paint(list *display.List) {
	for code, arguments := range list.Instructions() {
		if code == display.OpRect && slices.Min(arguments[2:]) < 0 {
			b.t.Errorf("a rectangle has a negative size or radius: %v", arguments)
		}
	}
}

func (b *fakeBrowser) Send(method string, request, bytes []byte, done func(host.Reply)) {
	b.queue = append(b.queue, func() {
		if reply := b.answer(method, request, bytes); done != nil {
			done(reply)
		}
	})
}

func (b *fakeBrowser) answer(method string, request, bytes []byte) host.Reply {
	var file host.SitePath
	_ = json.Unmarshal(request, &file) // for the commands that take one
	switch method {
	case string(host.OfferPath):
		b.offered = []project.File{b.example(file.Name)}
	case string(host.OfferBytes):
		b.offered = []project.File{{Name: strings.Trim(string(request), `"`), Data: bytes}}
	case string(host.OfferCurrent):
		b.offered = b.current
	case string(host.ReadSiteText):
		text, _ := fs.ReadFile(assets.Lessons(), path.Base(file.Path))
		return host.Reply{JSON: host.Encode(string(text))}
	case string(host.ListSite):
		return host.Reply{JSON: host.Encode([]protocol.Example{{Name: "branch"}, {Name: "8-miscompile"}})}
	case string(host.Report):
		b.t.Errorf("%s", strings.ReplaceAll(string(request), `\n`, "\n"))
	case string(host.Restart):
		b.engine = new(engine.Engine)
	default:
		reply := b.engine.Call(method, request, b.offered)
		if method == string(protocol.Open) && !reply.Failed {
			b.current = b.offered
		}
		if strings.Contains(string(reply.JSON), "internal error") {
			b.t.Fatalf("%s %s: %.300s", method, request, reply.JSON)
		}
		if !strings.Contains(string(reply.JSON), "unknown request") {
			return host.Reply(reply)
		}
	}
	return host.Reply{JSON: []byte("null")}
}

func (b *fakeBrowser) example(name string) project.File {
	example := assets.Example{}
	if p := pass.Lookup(name); p != nil {
		example = assets.Example{Text: p.Example, Pipeline: p.ExamplePipeline()}
	} else if at := slices.IndexFunc(b.examples, func(e assets.Example) bool { return e.Name == name }); at >= 0 {
		example = b.examples[at]
	}
	pipeline, _ := pass.Parse(example.Pipeline)
	plan := project.Plan{Entries: project.Entries(pipeline)}
	data, _ := project.Project{Name: name, Text: example.Text, Plan: plan}.Encode()
	return project.File{Name: name, Data: data}
}

func (b *fakeBrowser) deliver(count int) {
	for ; count > 0 && len(b.queue) > 0; count-- {
		next := b.queue[0]
		b.queue = b.queue[1:]
		next()
	}
}

var handlerAttr = regexp.MustCompile(` data-(?:click|input|submit|close)="([^"]+)"[^>]*`)

var addresses = []string{
	"",
	"example=cse",
	"example=branch&step=47&op=9",
	"example=quantized_cnn&step=99&against=98",
	"example=inline&step=1&rewrite=77",
	"example=verify-clustering-pass&step=1&op=3",
	"lesson=1-ops",
	"lesson=2-patterns&page=9",
	"lesson=8-miscompile&step=2&ours=1",
	"lesson=ssa&page=5",
	"lesson=dead-code",
	"lesson=wrong-rewrite&step=1&rewrite=3",
	"lesson=none",
}

func randomEvent(a *App, random *rand.Rand) host.Event {
	pick := func(items ...string) string { return items[random.IntN(len(items))] }
	text := pick("", "1", "cse", "tf.Neg", `"x"`, "tensor<2xf32>", "device", "appears", "[1]")
	switch kind := random.IntN(40); {
	case kind == 0:
		return host.Event{Type: "address", Value: pick(addresses...)}
	case kind == 1:
		return host.Event{Type: pick("crash", "typing", "typed", "applyText", "data", "arguments", "frame", "leave")}
	case kind == 2:
		[]func(){a.s.KeepRun, a.s.Swap, a.s.CompareWithEarlier}[random.IntN(3)]()
		return host.Event{Type: pick("leave", "leave", "watching", "rewritten", "rewritten", "other")}
	case kind == 7:
		script := pick("", "rule(", `rule("drop", "tf.Tanh|arith.addi(x)", "x")`, "def run(m): m.walk()[0].move_after(m.walk()[1])")
		return host.Event{Type: pick("scriptTyped", "scriptFile"), Handler: pick("my-pass", "dce", "cse"), Value: script}
	case kind < 7:
		gesture := pick("click", "click", "hover", "open", "press", "drag", "release", "menu")
		return host.Event{Type: gesture, X: 800 * random.Float64(), Y: 600 * random.Float64(), Shift: kind == 3}
	case kind < 20:
		keys := []string{"ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight", "Enter", "Delete"}
		keys = append(keys, " ", "Ctrl+a", "Ctrl+c", "Ctrl+x", "Ctrl+v", "Shift+F10", "Shift+ArrowDown")
		keys = append(keys, "Escape", "Escape", "n", "]") // these come more often
		keys = append(keys, slices.Sorted(maps.Keys(a.commands.Keys()))...)
		zone := pick("", "graph", "passes", "runs", "outline", "search", "timeline")
		return host.Event{Type: "key", Handler: zone, Value: pick(keys...)}
	}
	id := pick(slices.Sorted(maps.Keys(a.sheets))...)
	if a.s.HasDialog() {
		id = "dialog" // it is modal
	}
	handlers := []string{""}
	for _, match := range handlerAttr.FindAllStringSubmatch(a.sheets[id].String(), -1) {
		if !strings.Contains(match[0], " disabled") {
			handlers = append(handlers, match[1])
		}
	}
	fields := map[string]string{"kind": "appears"}
	for _, name := range []string{"name", "value", "type", "pipeline", "answer", "attribute"} {
		fields[name] = text
	}
	return host.Event{Type: "handler", Handler: pick(handlers...), Value: text, Fields: fields}
}

// Users act before the engine has answered, so here the replies come late.
func TestRandomUseNeverBreaksThePage(t *testing.T) {
	examples, err := assets.Examples()
	if err != nil {
		t.Fatal(err)
	}
	for seed := range uint64(*sessions) {
		t.Run(strconv.FormatUint(seed, 10), func(t *testing.T) {
			browser := &fakeBrowser{t: t, engine: new(engine.Engine), examples: examples}
			random := rand.New(rand.NewPCG(seed, 0))
			a := New(browser)
			a.Handle(host.Event{Type: "resize", X: 800, Y: 600})
			a.Handle(host.Event{Type: "address", Value: "lesson=2-patterns"})
			if seed%2 == 1 {
				a.newProgram()
			}
			for range 250 {
				a.Handle(randomEvent(a, random))
				browser.deliver(random.IntN(30))
			}
			browser.deliver(10_000)
			if a.s.Busy() {
				t.Errorf("the page stays busy with %q", a.s.Activity())
			}
		})
	}
}
