package scene

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/passlens/passlens/core/history"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/web/scene/display"
)

const mostOps = 1000

// function writes a function op by op. All its values have one type.
type function struct {
	text   strings.Builder
	values int
}

func (f *function) add(name, location string, operands ...string) string {
	f.values++
	types := strings.TrimPrefix(strings.Repeat(", tensor<2x2xf32>", len(operands)), ", ")
	attrs := ""
	if name == "tf.Const" {
		attrs = fmt.Sprintf("{value = dense<%d.0> : tensor<2x2xf32>}", f.values)
	}
	if location != "" {
		location = fmt.Sprintf("loc(%q)", location)
	}
	fmt.Fprintf(&f.text, "%%v%d = %q(%s) %s : (%s) -> tensor<2x2xf32> %s\n",
		f.values, name, strings.Join(operands, ", "), attrs, types, location)
	return fmt.Sprintf("%%v%d", f.values)
}

func (f *function) named(name, result string) string {
	const frame = "func.func @%s(%%x: tensor<2x2xf32>) -> tensor<2x2xf32> {\n%sreturn %s : tensor<2x2xf32>\n}\n"
	return fmt.Sprintf(frame, name, f.text.String(), result)
}

// residualNet has its weights at the top, as a compiler leaves them.
func residualNet(layers int, scope func(layer int) string) string {
	var f function
	var weights []string
	for range layers {
		weights = append(weights, f.add("tf.Const", ""))
	}
	x := "%x"
	for _, name := range []string{"tf.Sin", "tf.Cos", "tf.Floor", "tf.Ceil"} {
		x = f.add(name, "", x)
	}
	for layer, weight := range weights {
		y := f.add("tf.MatMul", scope(layer), x, weight)
		for _, name := range strings.Fields("Tanh Exp Neg Abs Neg Sqrt Relu") {
			y = f.add("tf."+name, scope(layer), y)
		}
		x = f.add("tf.AddV2", scope(layer), x, y)
	}
	return f.named("main", x)
}

func unnamed(int) string { return "" }

func randomFunction(random *rand.Rand, name string, ops int) string {
	var f function
	values := []string{"%x"}
	near := func() string { return values[max(0, len(values)-1-random.IntN(1+random.IntN(40)))] }
	hasScopes := random.IntN(2) == 0
	for i := range ops {
		location := ""
		if hasScopes && random.IntN(8) > 0 {
			location = fmt.Sprintf("net/block%d/unit%d/op", i/200, random.IntN(3))
		}
		switch random.IntN(4) {
		case 0:
			values = append(values, f.add("tf.Const", location))
		case 1:
			values = append(values, f.add("tf.Tanh", location, near()))
		default:
			values = append(values, f.add("tf.AddV2", location, near(), values[random.IntN(len(values))]))
		}
	}
	return f.named(name, values[ops])
}

func manyBlocks(count int) string {
	var text strings.Builder
	text.WriteString("func.func @blocks(%v: i32, %c: i1) -> i32 {\ncf.br ^b0(%v : i32)\n")
	for i := range count {
		fmt.Fprintf(&text, "^b%d(%%a%[1]d: i32):\n%%v%[1]d = arith.addi %%a%[1]d, %%v : i32\n", i)
		fmt.Fprintf(&text, "cf.cond_br %%c, ^b%d(%%v%d : i32), ^b%d(%%v : i32)\n", i+1, i, i/50*50)
	}
	fmt.Fprintf(&text, "^b%d(%%r: i32):\nreturn %%r : i32\n}\n", count)
	return text.String()
}

func partTitles(p *display.Picture) (titles []string) {
	for _, box := range p.Boxes {
		if box.Variant == display.Part {
			titles = append(titles, p.Texts[box.Title])
		}
	}
	return titles
}

func TestAnOverviewFindsTheLayers(t *testing.T) {
	snapshot := load(t, residualNet(120, unnamed)).Freeze()
	p := new(Builder).Build(snapshot, Change{}, Options{MostOps: mostOps})
	want := []string{"120 layers", "Layers 1–20", "Layers 21–40", "Layers 41–60", "Layers 61–80", "Layers 81–100", "Layers 101–120"}
	if got := partTitles(p); !slices.Equal(got, want) {
		t.Errorf("got the parts %q, want %q", got, want)
	}
	// Each has its own weights, and ends where only the sum goes on.
	if got := p.Texts[boxOf(p, "Layers 21–40").Subtitle]; !strings.HasPrefix(got, "200 ops: MatMul") {
		t.Errorf("twenty layers are %q", got)
	}
	for op := range snapshot.Root.Walk() {
		if op.Name() != "tf.AddV2" {
			continue
		}
		product := op.ID - 8
		if p.Find(uint32(op.ID)) != p.Find(uint32(product)) {
			t.Fatalf("a part ends between the product %d and its sum", product)
		}
	}
}

func TestAnOverviewPrefersScopes(t *testing.T) {
	text := residualNet(120, func(layer int) string { return fmt.Sprintf("stage%d/layer%d/op", layer/40, layer) })
	p := new(Builder).Build(load(t, text).Freeze(), Change{}, Options{MostOps: mostOps})
	if got, want := partTitles(p), []string{"stage0", "stage1", "stage2"}; !slices.Equal(got[1:], want) {
		t.Errorf("got the parts %q, want %q", got, want)
	}
}

func TestManyScopesAreBundledByTheirNames(t *testing.T) {
	text := residualNet(120, func(layer int) string {
		return fmt.Sprintf("%s(layer_%d)/op", []string{"encode", "decode"}[layer/60], layer%60)
	})
	p := new(Builder).Build(load(t, text).Freeze(), Change{}, Options{MostOps: mostOps})
	if got, want := partTitles(p), []string{"encode(layer_0–59)", "decode(layer_0–59)"}; !slices.Equal(got[1:], want) {
		t.Errorf("got the parts %q, want %q", got, want)
	}
}

func TestASmallProgramIsDrawnWhole(t *testing.T) {
	if p := new(Builder).Build(load(t, residualNet(90, unnamed)).Freeze(), Change{}, Options{MostOps: mostOps}); p.IsOverview {
		t.Errorf("it has the parts %q", partTitles(p))
	}
}

// checkOverview holds that a picture is small, and yet has a box for each op and an edge for each use.
func checkOverview(t *testing.T, p *display.Picture, snapshot *ir.Snapshot) {
	t.Helper()
	checkPicture(t, p)
	if !p.IsOverview || len(p.Boxes) > 2*mostOps {
		t.Fatalf("the picture has %d boxes", len(p.Boxes))
	}
	joined := map[[2]int]bool{}
	for _, e := range p.Edges {
		joined[[2]int{int(e.From), int(e.To)}] = true
	}
	definers := map[ir.ID]*ir.Node{}
	for op := range snapshot.Root.Walk() {
		user := p.Find(uint32(op.ID))
		if user < 0 {
			t.Fatalf("nothing stands for op %d", op.ID)
		}
		for _, operand := range op.Operands {
			from := definers[operand]
			if from == nil || isConstant(from) {
				continue
			}
			if box := p.Find(uint32(from.ID)); box != user && !joined[[2]int{box, user}] {
				t.Fatalf("no edge leads from op %d to op %d", from.ID, op.ID)
			}
		}
		for _, result := range op.Results {
			definers[result.ID] = op
		}
	}
}

func TestRandomOverviewsAreSmallAndLoseNothing(t *testing.T) {
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 1))
		text := randomFunction(random, "main", 1100+random.IntN(2000)) + manyBlocks(1+random.IntN(600))
		for i := range random.IntN(3) * 50 {
			text += randomFunction(random, fmt.Sprint("f", i), 1+random.IntN(30))
		}
		program := load(t, text)
		before, builder := program.Freeze(), new(Builder)
		options := Options{MostOps: mostOps, Folded: map[uint32]bool{}, ProgramOrder: seed%4 == 0}
		for range 3 {
			p := builder.Build(before, Change{}, options)
			checkOverview(t, p, before)
			folded := slices.DeleteFunc(slices.Clone(p.Boxes), func(b display.Box) bool { return b.Kind != display.Folded })
			options.Folded[folded[random.IntN(len(folded))].Op] = false
		}
		for _, op := range program.Root().Find("tf.Tanh") {
			if random.IntN(1+int(seed%3)*40) == 0 {
				op.Replace(op.Operand(0))
			}
		}
		after := program.Freeze()
		change := Change{Before: before, Diff: history.Compare(before, after)}
		for range 3 {
			options.Reveal = 1 + uint32(random.IntN(int(before.MaxOpID())))
			p := builder.Build(after, change, options)
			checkOverview(t, p, after)
			if after.Find(ir.ID(options.Reveal)) != nil && !p.Draws(options.Reveal) {
				t.Fatalf("seed %d: op %d is not revealed", seed, options.Reveal)
			}
			for _, op := range change.Diff.Removed {
				if box := p.Find(uint32(op.ID)); box < 0 || p.Boxes[box].Mark == 0 {
					t.Fatalf("seed %d: nothing marks the removal of op %d", seed, op.ID)
				}
			}
		}
	}
}

func TestKeptNeighboursShareAPart(t *testing.T) {
	for _, text := range []string{residualNet(400, unnamed), randomFunction(rand.New(rand.NewPCG(3, 3)), "main", 3000)} {
		snapshot := load(t, strings.NewReplacer("net/", "net.", "/unit", ".", "/op", ".").Replace(text)).Freeze()
		isComputed := func(op *ir.Node) bool { return len(op.Operands) == 2 }
		ops := only(slices.Collect(snapshot.Root.Walk()), isComputed)
		for i := 100; i < len(ops)-1; i += 13 {
			kept := []uint32{uint32(ops[i].ID), uint32(ops[i+1].ID)}
			p := new(Builder).Build(snapshot, Change{}, Options{MostOps: mostOps, Keep: kept})
			if !p.Draws(kept[0]) || !p.Draws(kept[1]) {
				t.Fatalf("the ops %d are not both drawn", kept)
			}
			usesIt := slices.Contains(ops[i+1].Operands, ops[i].Results[0].ID)
			if usesIt && p.Boxes[p.Find(kept[0])].Parent != p.Boxes[p.Find(kept[1])].Parent {
				t.Fatalf("the ops %d lie in two parts", kept)
			}
		}
	}
}

func TestAFewChangesOpenTheirPart(t *testing.T) {
	program := load(t, residualNet(400, unnamed))
	before := program.Freeze()
	gone := program.Root().Find("tf.Sqrt")[234]
	gone.Replace(gone.Operand(0))
	after := program.Freeze()
	p := new(Builder).Build(after, Change{Before: before, Diff: history.Compare(before, after)}, Options{MostOps: mostOps})
	checkOverview(t, p, after)
	if !p.Draws(uint32(gone.ID())) || len(p.Boxes) > 400 {
		t.Errorf("among %d boxes, the ghost is box %d", len(p.Boxes), p.Find(uint32(gone.ID())))
	}
}

func TestManyChangesAreCountedOnTheirParts(t *testing.T) {
	program := load(t, residualNet(400, unnamed))
	before := program.Freeze()
	for _, op := range program.Root().Find("tf.Sqrt") {
		op.Replace(op.Operand(0))
	}
	after := program.Freeze()
	p := new(Builder).Build(after, Change{Before: before, Diff: history.Compare(before, after)}, Options{MostOps: mostOps})
	part := boxOf(p, "Layers 51–100")
	if got := p.Texts[part.Subtitle]; !strings.HasSuffix(got, "−50  ~50") || p.Find(part.Change) != p.Find(part.Op) {
		t.Errorf("the part says %q, and its first change is op %d", got, part.Change)
	}
}

func TestRepeatsAreFoundWhereTheyWerePlanted(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 2))
		var tokens []uint32
		var want []repeat
		unique := uint32(10)
		for range 1 + random.IntN(3) {
			unique++
			tokens = append(tokens, unique)
			unique++
			layer := []uint32{unique}
			for range random.IntN(30) {
				layer = append(layer, uint32(random.IntN(3)))
			}
			start := len(tokens)
			tokens = append(tokens, slices.Repeat(layer, 3+100/len(layer))...)
			want = append(want, repeat{start, len(tokens), len(layer)})
		}
		if got := findRepeats(tokens, 100); !slices.Equal(got, want) {
			t.Fatalf("seed %d: got %v, want %v", seed, got, want)
		}
	}
}
