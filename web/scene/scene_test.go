package scene

import (
	"encoding/xml"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/pass"
	"github.com/passlens/passlens/web/scene/display"
)

const program = `
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tf_executor.graph {
    %c, %c0 = tf_executor.island wraps "tf.Const"() {value = dense<2.5> : tensor<f32>} : () -> tensor<f32>
    %a, %c1 = tf_executor.island wraps "tf.Mul"(%x, %c) {device = "<a&b>"} : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32> loc("dense/mul")
    %b, %c2 = tf_executor.island(%c1) wraps "tf.Neg"(%a) : (tensor<4xf32>) -> tensor<4xf32> loc("dense/neg")
    %d, %c3 = tf_executor.island wraps "tf.Abs"(%b) : (tensor<4xf32>) -> tensor<4xf32> loc("<out>")
    tf_executor.fetch %d : tensor<4xf32>
  }
  %1 = "tf.Relu"(%0) : (tensor<4xf32>) -> tensor<4xf32>
  %2 = call @loop(%1) : (tensor<4xf32>) -> tensor<4xf32>
  return %2 : tensor<4xf32>
}
func.func @loop(%x: tensor<4xf32>) -> tensor<4xf32> {
  %go = "x.test"(%x) : (tensor<4xf32>) -> i1
  cf.br ^head(%x : tensor<4xf32>)
^head(%i: tensor<4xf32>):
  %next = "x.step"(%i, %x) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  cf.cond_br %go, ^head(%next : tensor<4xf32>), ^done
^done:
  return %next : tensor<4xf32>
}`

func load(t testing.TB, text string) *ir.Program {
	t.Helper()
	p, err := pass.Load(text)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func build(t *testing.T, options Options) *display.Picture {
	return new(Builder).Build(load(t, program).Freeze(), Change{}, options)
}

// boxOf returns the first box with a title, or nil.
func boxOf(p *display.Picture, title string) *display.Box {
	if i := slices.IndexFunc(p.Boxes, func(b display.Box) bool { return p.Texts[b.Title] == title }); i >= 0 {
		return &p.Boxes[i]
	}
	return nil
}

func wantEdge(t *testing.T, p *display.Picture, from, to string, kind display.EdgeKind, want bool) {
	t.Helper()
	got := slices.ContainsFunc(p.Edges, func(e display.Edge) bool {
		return p.Texts[p.Boxes[e.From].Title] == from && p.Texts[p.Boxes[e.To].Title] == to && e.Kind == kind
	})
	if got != want {
		t.Errorf("edge of kind %d from %s to %s: got %v, want %v", kind, from, to, got, want)
	}
}

func TestEveryOptionGivesASoundPicture(t *testing.T) {
	p := load(t, program)
	before, change := p.Freeze(), removeNeg(p)
	for bits := range 64 {
		on := func(bit int) bool { return bits>>bit&1 == 1 }
		options := Options{Scopes: on(0), SplitIslands: on(1), SplitConstants: on(2), HideControl: on(3), HideGhosts: on(4), OnlyChanges: on(5)}
		var builder Builder
		checkPicture(t, builder.Build(before, Change{}, options))
		checkPicture(t, builder.Build(p.Freeze(), change, options))
	}
}

func checkPicture(t *testing.T, p *display.Picture) {
	t.Helper()
	for i, a := range p.Boxes[1:] {
		if o := p.Boxes[a.Parent]; a.Kind != display.Chip && (a.X < o.X || a.Y < o.Y || a.X+a.W > o.X+o.W || a.Y+a.H > o.Y+o.H) {
			t.Fatalf("%s sticks out of %s", p.Texts[a.Title], p.Texts[o.Title])
		}
		for _, b := range p.Boxes[:i+1] {
			if a.Parent == b.Parent && a.X < b.X+b.W && b.X < a.X+a.W && a.Y < b.Y+b.H && b.Y < a.Y+a.H {
				t.Fatalf("%s overlaps %s", p.Texts[a.Title], p.Texts[b.Title])
			}
		}
	}
	for _, e := range p.Edges {
		from, to, start, end := p.Boxes[e.From], p.Boxes[e.To], p.Points[e.Start], p.Points[e.End-1]
		if start.Y != from.Y+from.H || end.Y != to.Y || start.X < from.X || start.X > from.X+from.W || end.X < to.X || end.X > to.X+to.W {
			t.Fatalf("the edge from %s to %s does not touch both", p.Texts[from.Title], p.Texts[to.Title])
		}
	}
	decoded, err := display.Decode(p.Encode())
	if err != nil || !slices.Equal(decoded.Boxes, p.Boxes) || decoded.SVG(false) != p.SVG(false) {
		t.Fatalf("the picture differs after encoding: %v", err)
	}
}

func TestEdgesReachTheRealOp(t *testing.T) {
	p := build(t, Options{})
	wantEdge(t, p, "%x", "tf.Mul", display.Data, true)
	wantEdge(t, p, "tf.Mul", "tf.Neg", display.Control, true)
	wantEdge(t, p, "cf.cond_br", "^head", display.Back, true)
	wantEdge(t, p, "x.step", "func.return", display.Data, true)
	wantEdge(t, build(t, Options{HideControl: true}), "tf.Mul", "tf.Neg", display.Control, false)
	wantEdge(t, build(t, Options{SplitConstants: true}), "tf.Const", "tf.Mul", display.Data, true)
	if chip := boxOf(p, "2.5"); chip == nil || chip.Kind != display.Chip || boxOf(p, "tf.Const") != nil || boxOf(p, "tf_executor.island") != nil {
		t.Error("want the constant as a chip, and no islands")
	}
	if boxOf(p, "func.call").Callee != boxOf(p, "@loop").Op {
		t.Error("the call does not lead to its callee")
	}
}

func TestFolding(t *testing.T) {
	open := build(t, Options{})
	graph, mul := boxOf(open, "tf_executor.graph").Op, boxOf(open, "tf.Mul").Op
	folded := build(t, Options{Folded: map[uint32]bool{graph: true}})
	wantEdge(t, folded, "%x", "tf_executor.graph", display.Data, true)
	if folded.Find(mul) != folded.Find(graph) {
		t.Error("the folded op does not stand for what it holds")
	}
	scoped := build(t, Options{Scopes: true})
	wantEdge(t, scoped, "dense", "tf.Abs", display.Data, true)
	wantEdge(t, build(t, Options{Scopes: true, Folded: map[uint32]bool{boxOf(scoped, "dense").Op: false}}), "tf.Neg", "tf.Abs", display.Data, true)
	wantEdge(t, build(t, Options{Scopes: true, Folded: map[uint32]bool{graph: true}, Reveal: mul}), "%x", "tf.Mul", display.Data, true)
}

func removeNeg(p *ir.Program) Change {
	before, neg := p.Freeze(), p.Root().Find("tf.Neg")[0]
	neg.Parent().Replace(neg.Operand(0), neg.Parent().Operand(0))
	return Change{Before: before, Diff: history.Compare(before, p.Freeze())}
}

func TestChanges(t *testing.T) {
	p := load(t, program)
	change := removeNeg(p)
	picture := new(Builder).Build(p.Freeze(), change, Options{OnlyChanges: true})
	wantEdge(t, picture, "tf.Neg", "tf.Abs", display.Ghost, true)
	wantEdge(t, picture, "tf.Mul", "tf.Abs", display.Data, true)
	marks := ir.Map(picture.Changes(), func(box int) display.Mark { return picture.Boxes[box].Mark })
	if want := []display.Mark{display.Removed, display.Modified}; !slices.Equal(marks, want) || boxOf(picture, "tf.Relu") != nil {
		t.Errorf("got marks %v, want %v and no op that is far from them", marks, want)
	}
}

func TestLegend(t *testing.T) {
	p := build(t, Options{ColorBy: ColorByDevice})
	if len(p.Legend) != 1 || p.Texts[p.Legend[0].Label] != "<a&b>" || boxOf(p, "tf.Mul").Color != 1 || boxOf(p, "tf.Neg").Color != 0 {
		t.Errorf("got the legend %v", p.Legend)
	}
}

func TestSVGKeepsTextAsText(t *testing.T) {
	var svg struct {
		Texts []string `xml:"g>text"`
	}
	if err := xml.Unmarshal([]byte(build(t, Options{}).SVG(true)), &svg); err != nil || !slices.Contains(svg.Texts, "<out>") {
		t.Errorf("got the texts %q and the error %v", svg.Texts, err)
	}
}

func TestPointingAndWalking(t *testing.T) {
	p := build(t, Options{})
	mul, neg := p.Find(boxOf(p, "tf.Mul").Op), p.Find(boxOf(p, "tf.Neg").Op)
	view := p.Fit(300, 200).Reveal(p.Boxes[mul].Rect)
	if hit := p.HitTest(view, 150, 100); hit.Box != mul {
		t.Errorf("got %+v in the middle, want box %d", hit, mul)
	}
	if p.Neighbor(mul, display.Down) != neg || p.Neighbor(neg, display.Up) != mul {
		t.Error("the arrow keys do not follow the edge")
	}
	split := build(t, Options{SplitIslands: true})
	op := p.Boxes[mul].Op
	got, want := split.Follow(p, view, op).ToScreen(split.Boxes[split.Find(op)].Rect), view.ToScreen(p.Boxes[mul].Rect)
	if fmt.Sprintf("%.1f %.1f", got.X, got.Y) != fmt.Sprintf("%.1f %.1f", want.X, want.Y) {
		t.Errorf("the selection moved from %v to %v", want, got)
	}
	var still, last display.List
	split.Draw(&still, view, display.Emphasis{Selected: op})
	split.DrawBetween(&last, p, view, view, 1, display.Emphasis{Selected: op})
	if !reflect.DeepEqual(still.Codes, last.Codes) {
		t.Error("the animation does not end in the picture")
	}
}

func chain(t testing.TB, length int) *ir.Snapshot {
	var text strings.Builder
	text.WriteString("func.func @main(%v0: f32) {\n")
	for i := range length {
		fmt.Fprintf(&text, "%%v%d = \"x.op\"(%%v%d, %%v%d) {n = %d} : (f32, f32) -> f32\n", i+1, i, min(i, length-i), i)
	}
	return load(t, text.String()+"return\n}").Freeze()
}

func TestDetailGrowsWithZoomAndTheRestIsCulled(t *testing.T) {
	p := new(Builder).Build(chain(t, 4000), Change{}, Options{})
	for zoom, want := range map[float64][]string{0.01: nil, 0.5: {"op"}, 1: {"x.op", "f32"}, 2: {"x.op", "f32", "n=2000"}} {
		var list display.List
		p.Draw(&list, display.View{Zoom: zoom, Width: 800, Height: 600}.CenterOn(p.Boxes[2003].Center()), display.Emphasis{})
		for _, text := range []string{"op", "x.op", "f32", "n=2000"} {
			if slices.Contains(list.Strings, text) != slices.Contains(want, text) || len(list.Strings) > 100 {
				t.Errorf("at zoom %v got %q, want %q", zoom, list.Strings, want)
			}
		}
	}
}

func TestAFrameCostsWhatTheCanvasShows(t *testing.T) {
	var text strings.Builder
	text.WriteString(`%a = "x.source"() : () -> f32`)
	for i := range 3000 {
		fmt.Fprintf(&text, "\n%%v%d = \"x.op\"(%%a) : (f32) -> f32\n\"x.sink\"(%%v%d, %%a) : (f32, f32) -> ()", i, i)
	}
	p := new(Builder).Build(load(t, text.String()).Freeze(), Change{}, Options{})
	for _, zoom := range []float64{1, 0.05, 0.001} {
		var list display.List
		p.Draw(&list, display.View{Zoom: zoom, Width: 800, Height: 600}.CenterOn(p.Boxes[1].Center()), display.Emphasis{})
		if len(list.Codes) < 50 || len(list.Codes) > 20_000 {
			t.Errorf("at zoom %v a frame of 6,000 ops has %d codes", zoom, len(list.Codes))
		}
	}
}

func BenchmarkBuild(b *testing.B) {
	snapshot := chain(b, 100_000)
	for b.Loop() {
		new(Builder).Build(snapshot, Change{}, Options{})
	}
}
