package main

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/passlens/passlens/"

// layers are the folders from the top down. A package imports only its own layer and those below.
var layers = []string{
	"cmd", "wasm", "web/site", "web/ui", "web/chip", "web/engine", "web/protocol", "web/scene", "assets", "layout",
	"core/lesson", "core/project", "core/catalog", "core/script", "core/compare", "core/check", "core/dump", "core/read",
	"core/trail", "core/match", "core/calibrate", "core/tpu", "core/history", "core/aside", "core/nested",
	"core/passes", "core/dialect", "core/pattern", "core/pass", "core/rewrite", "core/verify", "core/interp",
	"core/analysis", "core/sharding",
	"core/syntax", "core/opspec", "core/tensor", "core/ir", "core/affine", "core/lean", "core/internal",
}

func layerOf(path string) int {
	return slices.IndexFunc(layers, func(folder string) bool { return strings.HasPrefix(path+"/", module+folder+"/") })
}

func listForBrowser(t *testing.T, arguments ...string) string {
	t.Helper()
	command := exec.Command("go", append([]string{"list"}, arguments...)...)
	command.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm")
	output, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	return string(output)
}

func TestImportsRunDownward(t *testing.T) {
	for line := range strings.Lines(listForBrowser(t, "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"...")) {
		paths := strings.Fields(line)
		for _, imported := range paths[1:] {
			if !strings.HasPrefix(imported, module) {
				continue
			}
			if own := layerOf(paths[0]); own < 0 || layerOf(imported) < own {
				t.Errorf("%s imports %s, which is not below it", paths[0], imported)
			}
		}
	}
}

func TestNoPanelImportsAnother(t *testing.T) {
	const frame = module + "web/ui/"
	shared := []string{"host", "widget", "session"} // from the bottom up
	listing := listForBrowser(t, "-f", `{{.ImportPath}} {{join .Imports " "}}`, frame+"...")
	for line := range strings.Lines(listing) {
		paths := strings.Fields(line)
		name, isPart := strings.CutPrefix(paths[0], frame)
		allowed := shared
		if at := slices.Index(shared, name); at >= 0 {
			allowed = shared[:at]
		}
		for _, imported := range paths[1:] {
			other, isOfPage := strings.CutPrefix(imported, frame)
			if isPart && isOfPage && !slices.Contains(allowed, other) {
				t.Errorf("web/ui/%s imports web/ui/%s", name, other)
			}
		}
	}
}

func TestBrowserBuildsStayLean(t *testing.T) {
	linked := strings.Fields(listForBrowser(t, "-deps", module+"wasm/app", module+"wasm/engine"))
	for _, heavy := range []string{"net/http", "google.golang.org/protobuf/reflect/protoreflect"} {
		if slices.Contains(linked, heavy) {
			t.Errorf("the browser builds link %s", heavy)
		}
	}
}

func TestTheFirstDownloadHasNoReadersOfModelsAndNoStarlark(t *testing.T) {
	linked := strings.Fields(listForBrowser(t, "-tags=lean", "-deps", module+"wasm/app"))
	for _, reader := range []string{"bytecode", "graphdef", "savedmodel", "tflite"} {
		if slices.Contains(linked, module+"core/read/"+reader) {
			t.Errorf("the lean build links the reader %s", reader)
		}
	}
	if slices.Contains(linked, "go.starlark.net/starlark") {
		t.Error("the lean build links Starlark")
	}
}

func TestTheChipViewLinksNoCore(t *testing.T) {
	if linked := listForBrowser(t, "-deps", module+"wasm/chip"); strings.Contains(linked, module+"core/") {
		t.Errorf("the chip view links\n%s", linked)
	}
}
