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

func (b *fakeBrowser) Send(method string, request, bytes []byte, done func(Reply)) {
	b.queue = append(b.queue, func() {
		if reply := b.answer(method, request, bytes); done != nil {
			done(reply)
		}
	})
}

func (b *fakeBrowser) answer(method string, request, bytes []byte) Reply {
	var file sitePath
	_ = json.Unmarshal(request, &file) // for the commands that take one
	switch method {
	case string(offerPath):
		b.offered = []project.File{b.example(file.Name)}
	case string(offerBytes):
		b.offered = []project.File{{Name: strings.Trim(string(request), `"`), Data: bytes}}
	case string(offerCurrent):
		b.offered = b.current
	case string(readSiteText):
		text, _ := fs.ReadFile(assets.Lessons(), path.Base(file.Path))
		return Reply{JSON: encode(string(text))}
	case string(listSite):
		return Reply{JSON: encode([]protocol.Example{{Name: "branch"}, {Name: "8-miscompile"}})}
	case string(report):
		b.t.Errorf("%s", strings.ReplaceAll(string(request), `\n`, "\n"))
	case string(restart):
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
			return Reply(reply)
		}
	}
	return Reply{JSON: []byte("null")}
}

func (b *fakeBrowser) example(name string) project.File {
	example := assets.Example{}
	if p := pass.Lookup(name); p != nil {
		example = assets.Example{Text: p.Example, Pipeline: p.ExamplePipeline()}
	} else if at := slices.IndexFunc(b.examples, func(e assets.Example) bool { return e.Name == name }); at >= 0 {
		example = b.examples[at]
	}
	pipeline, _ := pass.Parse(example.Pipeline)
	data, _ := project.Project{Name: name, Text: example.Text, Plan: project.Plan{Entries: project.Entries(pipeline)}}.Encode()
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

func randomEvent(a *App, random *rand.Rand) Event {
	pick := func(items ...string) string { return items[random.IntN(len(items))] }
	text := pick("", "1", "cse", "tf.Neg", `"x"`, "tensor<2xf32>", "device", "appears", "[1]")
	switch kind := random.IntN(40); {
	case kind == 0:
		return Event{Type: "address", Value: pick("", "example=cse", "example=branch&step=47&op=9", "example=quantized_cnn&step=99&against=98", "example=inline&step=1&rewrite=77",
			"lesson=1-ops", "lesson=2-patterns&page=9", "lesson=8-miscompile&step=2&ours=1", "lesson=none", "example=verify-clustering-pass&step=1&op=3")}
	case kind == 1:
		return Event{Type: pick("crash", "typing", "typed", "applyText", "data", "frame", "leave")}
	case kind < 8:
		return Event{Type: pick("click", "click", "hover", "open", "press", "drag", "release"), X: 800 * random.Float64(), Y: 600 * random.Float64()}
	case kind < 20:
		keys := []string{"ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight", "Enter", "Delete", "Escape", "Escape", "n", "]"}
		for _, c := range a.commands() {
			keys = append(keys, strings.Fields(c.keys)...)
		}
		return Event{Type: "key", Handler: pick("", "graph", "passes", "outline", "search", "timeline"), Value: pick(keys...)}
	}
	id := pick(slices.Sorted(maps.Keys(a.panels))...)
	if a.dialog != nil {
		id = "dialog" // it is modal
	}
	handlers := []string{""}
	for _, match := range handlerAttr.FindAllStringSubmatch(a.panels[id].html, -1) {
		if !strings.Contains(match[0], " disabled") {
			handlers = append(handlers, match[1])
		}
	}
	return Event{Type: "handler", Handler: pick(handlers...), Value: text,
		Fields: map[string]string{"name": text, "value": text, "type": text, "pipeline": text, "kind": "appears", "answer": text, "attribute": text}}
}

// Users act before the engine has answered, so here the replies come late.
func TestRandomUseNeverBreaksThePage(t *testing.T) {
	examples, err := assets.Examples()
	if err != nil {
		t.Fatal(err)
	}
	for seed := range uint64(*sessions) {
		t.Run(strconv.FormatUint(seed, 10), func(t *testing.T) {
			browser, random := &fakeBrowser{t: t, engine: new(engine.Engine), examples: examples}, rand.New(rand.NewPCG(seed, 0))
			a := New(browser)
			a.Handle(Event{Type: "resize", X: 800, Y: 600})
			a.Handle(Event{Type: "address", Value: "lesson=2-patterns"})
			for range 250 {
				a.Handle(randomEvent(a, random))
				browser.deliver(random.IntN(30))
			}
			if browser.deliver(10_000); a.busy() {
				t.Errorf("the page stays busy with %q and %d requests", a.activity, a.unanswered)
			}
		})
	}
}
