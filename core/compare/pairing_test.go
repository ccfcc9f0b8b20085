package compare

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/passlens/passlens/core/history"
)

const branching = `#map = affine_map<(d0) -> (d0 + 1)>
#map1 = affine_map<(d0) -> (d0 * 2)>
func.func @f(%a: index, %c: i1) -> index {
  %0 = affine.apply #map(%a)
  %1 = affine.apply #map1(%0)
  my.loop %i = %a {where = loc("a.py":1:1)} {
    my.use %i, #map1 : index
  }
  cf.cond_br %c, ^bb1, ^bb2
^bb1:
  return %0 : index
^bb2:
  return %1 : index
}
my.func @g(%x: f32) {
  my.end %x
}
`

// marks returns the counts of added, removed, modified and moved ops, and the marked lines.
func marks(t *testing.T, from, to string) (counts [4]int, lines []string) {
	t.Helper()
	a, b := parse(t, from), parse(t, to)
	isSame := fingerprintOf(a).whole == fingerprintOf(b).whole
	a = Pair(a, b).Renumber(a)
	diff := history.Compare(a, b)
	if isSame != diff.Empty() {
		t.Errorf("the fingerprints are the same: %v, but the diff is empty: %v\n%s", isSame, diff.Empty(), to)
	}
	for _, line := range Lines(List(a), List(b), diff) {
		if line.Mark != "" {
			lines = append(lines, string(line.Mark))
		}
	}
	return [4]int{len(diff.Added), len(diff.Removed), len(diff.Modified), len(diff.Moved)}, lines
}

func TestOnlyWhatDiffersIsMarked(t *testing.T) {
	for _, c := range []struct {
		what   string
		edits  []string
		counts [4]int
		lines  string
	}{
		{"values", []string{"%0", "%1", "%1", "%0", "%a", "%arg", "%i", "%j", "%x", "%y"}, [4]int{}, ""},
		{"blocks", []string{"^bb1", "^bb2", "^bb2", "^bb1"}, [4]int{}, ""},
		{"aliases", []string{"#map1", "#map", "#map", "#other"}, [4]int{}, ""},
		{"locations", []string{"a.py", "b.py", "(%0)", `(%0) loc("x":1:2)`, "%x: f32", `%x: f32 loc("x":3:4)`}, [4]int{}, ""},
		{"an operand", []string{"return %0", "return %a"}, [4]int{0, 0, 1, 0}, "changed"},
		{"successors", []string{"^bb1, ^bb2", "^bb2, ^bb1"}, [4]int{0, 0, 1, 0}, "changed"},
		{"a map", []string{"d0 + 1", "d0 + 2"}, [4]int{0, 0, 1, 0}, "removed added changed"},
		{"an op", []string{"  %0 =", "  %0 = arith.addi %a, %a : index\n  %7 =", "(%0)", "(%7)", "return %0", "return %7"},
			[4]int{1, 0, 0, 0}, "added"},
		{"a block", []string{"^bb1:", "^bb1:\n  cf.br ^bb2\n^bb2:", "^bb2", "^bb3"}, [4]int{1, 0, 2, 0}, "changed added added"},
	} {
		counts, lines := marks(t, branching, strings.NewReplacer(c.edits...).Replace(branching))
		if counts != c.counts || strings.Join(lines, " ") != c.lines {
			t.Errorf("%s: got %v and the lines %v, want %v and %q", c.what, counts, lines, c.counts, c.lines)
		}
	}
}

// A new tile size makes the first slice say what the second said. They are told apart by their operands.
func TestAChangedOpIsNotTakenForItsNeighbour(t *testing.T) {
	slicing := func(k int) string {
		return fmt.Sprintf(`func.func @f(%%a: tensor<16x32xf32>, %%b: tensor<32x16xf32>) {
  %%0 = tensor.extract_slice %%a[0, 0] [4, %[1]d] [1, 1] : tensor<16x32xf32> to tensor<4x%[1]dxf32>
  %%1 = tensor.extract_slice %%b[0, 0] [%[1]d, 8] [1, 1] : tensor<32x16xf32> to tensor<%[1]dx8xf32>
  "my.use"(%%0, %%1) : (tensor<4x%[1]dxf32>, tensor<%[1]dx8xf32>) -> ()
  return
}`, k)
	}
	if counts, _ := marks(t, slicing(4), slicing(8)); counts != [4]int{0, 0, 2, 0} {
		t.Errorf("got %v, want the two slices modified", counts)
	}
}

func TestAFewEditsMarkAFewOps(t *testing.T) {
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		op := func(result string, before int) string {
			operand := func() int { return max(0, before-random.IntN(5)) }
			return fmt.Sprintf(`%%%s = "my.op%d"(%%v%d, %%v%d) {n = %d} : (i32, i32) -> i32`,
				result, random.IntN(3), operand(), operand(), random.IntN(3))
		}
		var ops []string
		for i := range 20 + random.IntN(1500) {
			ops = append(ops, op(fmt.Sprint("v", i+1), i))
		}
		edited, edits := slices.Clone(ops), 1+random.IntN(4)
		for i := range edits {
			at := random.IntN(len(ops))
			if random.IntN(2) == 0 {
				edited[at] = strings.Replace(edited[at], "n = ", "n = 1", 1)
			} else {
				edited[at] += "\n" + op(fmt.Sprint("new", i), at+1)
			}
		}
		function := func(ops []string) string {
			return "func.func @f(%v0: i32) {\n" + strings.Join(ops, "\n") + "\nreturn\n}"
		}
		if counts, lines := marks(t, function(ops), function(edited)); len(lines) > edits || counts[1]+counts[3] > 0 {
			t.Errorf("seed %d: %d edits mark %v and %d lines", seed, edits, counts, len(lines))
		}
	}
}
