package scene

import (
	"slices"
	"strings"
	"testing"

	"github.com/passlens/passlens/assets"
	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/core/read"
	"github.com/passlens/passlens/web/scene/display"
)

const buffers = `func.func private @unknown(memref<4xf32>)
func.func @main(%v: f32, %n: index, %other: memref<4xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %m = memref.alloc() : memref<4xf32>
  %half = memref.subview %m[0] [2] [1] : memref<4xf32> to memref<2xf32, strided<[1]>>
  affine.for %i = 0 to 2 {
    affine.store %v, %half[%i] : memref<2xf32, strided<[1]>>
  }
  %sum = scf.for %j = %c0 to %n step %c2 iter_args(%partial = %v) -> f32 {
    %e = memref.load %m[%j] : memref<4xf32>
    %next = arith.addf %partial, %e : f32
    scf.yield %next : f32
  }
  linalg.fill ins(%v : f32) outs(%other : memref<4xf32>)
  func.call @unknown(%m) : (memref<4xf32>) -> ()
  memref.dealloc %m : memref<4xf32>
  return %sum : f32
}`

const branches = `func.func @main(%n: i32, %more: i1) {
  cf.br ^outer
^outer:
  cf.cond_br %more, ^inner(%n : i32), ^done
^inner(%i: i32):
  %j = arith.addi %i, %n : i32
  cf.switch %j : i32, [default: ^inner(%j : i32), 7: ^outer]
^done:
  return
}`

func picture(t *testing.T, text string, options Options) *display.Picture {
	t.Helper()
	p := new(Builder).Build(load(t, text).Freeze(), Change{}, options)
	checkPicture(t, p)
	return p
}

// edgesOf spells the edges of some kinds, as "from label to".
func edgesOf(p *display.Picture, kinds ...display.EdgeKind) (edges []string) {
	for _, e := range p.Edges {
		if slices.Contains(kinds, e.Kind) {
			edges = append(edges, p.Texts[p.Boxes[e.From].Title]+" "+p.Texts[e.Label]+" "+p.Texts[p.Boxes[e.To].Title])
		}
	}
	slices.Sort(edges)
	return edges
}

func expectDownward(t *testing.T, p *display.Picture, titles ...string) {
	t.Helper()
	for i, title := range titles[1:] {
		if upper := boxOf(p, titles[i]); upper.Y+upper.H > boxOf(p, title).Y {
			t.Errorf("%s is not above %s", titles[i], title)
		}
	}
}

func TestOpsOnOneMemoryStandInTheirOrder(t *testing.T) {
	shown, hidden := picture(t, buffers, Options{}), picture(t, buffers, Options{HideMemory: true})
	want := []string{"affine.for reads %m scf.for", "func.call frees %m memref.dealloc", "scf.for may write %m func.call"}
	if got := edgesOf(shown, display.Read, display.Write); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := edgesOf(hidden, display.Read, display.Write); got != nil {
		t.Errorf("hidden, there are still %q", got)
	}
	expectDownward(t, shown, "affine.for", "scf.for", "func.call", "memref.dealloc")
	expectDownward(t, hidden, "affine.for", "scf.for", "func.call", "memref.dealloc")
	expectDownward(t, picture(t, buffers, Options{ProgramOrder: true}), "scf.for", "linalg.fill", "func.call")
}

func TestABranchStandsBelowTheRestOfItsBlock(t *testing.T) {
	const text = `func.func @main(%m: memref<f32>, %n: index) {
  %v = memref.load %m[] : memref<f32>
  %w = arith.mulf %v, %v : f32
  memref.store %w, %m[] : memref<f32>
  %next = arith.addi %n, %n : index
  cf.br ^end(%next : index)
^end(%i: index):
  return
}`
	expectDownward(t, picture(t, text, Options{}), "memref.store", "cf.br")
}

func TestALoopTellsHowItRuns(t *testing.T) {
	p := picture(t, buffers, Options{})
	loop := boxOf(p, "scf.for")
	if got, want := p.Texts[loop.Subtitle], "%j = 0 to %n step 2, %partial = %v"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if boxOf(p, "%j").X > boxOf(p, "%partial").X || boxOf(p, "%j").Y != boxOf(p, "%partial").Y {
		t.Error("the arguments are not in a row, in their order")
	}
	for _, e := range p.Edges {
		fed := boxOf(p, map[string]string{"%n": "%j", "%v": "%partial"}[p.Texts[p.Boxes[e.From].Title]])
		if tip := p.Points[e.End-1]; &p.Boxes[e.To] == loop && e.Kind == display.Data && (tip.X < fed.X || tip.X > fed.X+fed.W) {
			t.Errorf("an operand arrives at %v, and not above %s", tip, p.Texts[fed.Title])
		}
	}
}

func TestChipsShowTheirValuesWhereverNamesShow(t *testing.T) {
	p := picture(t, buffers, Options{})
	for zoom := 0.1; zoom < 2; zoom += 0.02 {
		var list display.List
		p.Draw(&list, display.View{Zoom: zoom, Width: 4000, Height: 4000}, display.Emphasis{})
		hasNames := slices.ContainsFunc(list.Strings, func(text string) bool { return strings.HasSuffix(text, "addf") })
		if hasNames && !slices.Contains(list.Strings, "2") {
			t.Errorf("at zoom %.2f the texts are %q", zoom, list.Strings)
		}
	}
}

func TestControlFlowGraph(t *testing.T) {
	p := picture(t, branches, Options{ControlFlow: true})
	forward := []string{"^outer false ^done", "^outer true ^inner(%i)", "entry(%n, %more)  ^outer"}
	back := []string{"^inner(%i) case 7, back ^outer", "^inner(%i) default, back ^inner(%i)"}
	if got := edgesOf(p, display.Branch, display.Data); !slices.Equal(got, forward) {
		t.Errorf("got %q, want %q", got, forward)
	}
	if got := edgesOf(p, display.Back); !slices.Equal(got, back) {
		t.Errorf("got %q, want %q", got, back)
	}
	var around []string
	for box := boxOf(p, "%j = arith.addi %i, %n : i32"); box.Kind != display.Open; box = &p.Boxes[box.Parent] {
		around = append(around, p.Texts[p.Boxes[box.Parent].Title])
	}
	if want := []string{"^inner(%i)", "loop at ^inner", "loop at ^outer", "@main"}; !slices.Equal(around, want) {
		t.Errorf("the sum is in %q, want %q", around, want)
	}
	expectDownward(t, p, "entry(%n, %more)", "^outer", "^inner(%i)")
}

func TestEveryStepOfALoweringGivesASoundPicture(t *testing.T) {
	log := read.File{Name: "lowering.log", Text: must(assets.Logs())[0].Text}
	session := project.NewSession(must(must(project.Open(must(read.Files(log)))).Choose("")))
	must(0, session.Adopt(project.Plan{}))
	for bits := range 32 {
		on := func(bit int) bool { return bits>>bit&1 == 1 }
		options := Options{ControlFlow: on(0), ProgramOrder: on(1), SplitConstants: on(2), OnlyChanges: on(3), Scopes: on(4)}
		var builder Builder
		for _, step := range session.Whole().Steps[1:] {
			checkPicture(t, builder.Build(step.After, Change{Before: step.Before, Diff: step.Diff()}, options))
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestFallbackOpNamesItsKernel(t *testing.T) {
	p := picture(t, `func.func @f(%x: !tfrt_fallback.tf_tensor) {
		%y = tfrt_fallback_async.executeop key(0) cost(1) device("/CPU:0") "tf.Relu"(%x) {T = f32} : 1
		return
	}`, Options{})
	if got := p.Texts[boxOf(p, "tfrt_fallback_async.executeop").Subtitle]; got != "tf.Relu" {
		t.Errorf("its subtitle is %q", got)
	}
}
