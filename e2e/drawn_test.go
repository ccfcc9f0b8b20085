package e2e

import (
	"math"
	"path/filepath"
	"testing"
)

const loop = `func.func @count(%limit: i32) -> i32 {
  %one = arith.constant 1 : i32
  cf.br ^again(%one : i32)
^again(%i: i32):
  %next = arith.addi %i, %one : i32
  %more = arith.cmpi slt, %next, %limit : i32
  cf.cond_br %more, ^again(%next : i32), ^done
^done:
  return %next : i32
}
`

// lines returns the corners of each line of the next frame.
func (p *page) lines() [][]point {
	p.Helper()
	p.settle()
	return eval[[][]point](p, `async () => {
		const [canvas] = all("#graph");
		const context = canvas.getContext("2d");
		const lines = [];
		for (const name of ["moveTo", "lineTo", "bezierCurveTo"]) {
			const draw = context[name];
			context[name] = (...numbers) => {
				if (name === "moveTo") lines.push([]);
				lines.at(-1).push({ X: numbers.at(-2), Y: numbers.at(-1) });
				draw.apply(context, numbers);
			};
		}
		canvas.dispatchEvent(new WheelEvent("wheel"));
		while (lines.length === 0) await new Promise(requestAnimationFrame);
		return lines;
	}`)
}

// doublesBack says whether a line goes some way and returns on the same track, which looks like a line from nowhere.
func doublesBack(line []point) bool {
	for i := 2; i < len(line); i++ {
		a, b, c := line[i-2], line[i-1], line[i]
		upright := math.Abs(a.X-b.X) < 1 && math.Abs(b.X-c.X) < 1
		if upright && (b.Y-a.Y)*(c.Y-b.Y) < -4 {
			return true
		}
	}
	return false
}

func TestALoopsBackEdgeGoesUpInOneLine(t *testing.T) {
	p := openProgram(t, loop, "")
	height := p.caption("cond_br").Y - p.caption("addi").Y
	backEdges := 0
	for _, line := range p.lines() {
		if doublesBack(line) {
			t.Errorf("a line has a spur: %v", line)
		}
		if line[0].Y-line[len(line)-1].Y > height {
			backEdges++
		}
	}
	if backEdges == 0 {
		t.Error("no line leads from the branch up to the start of its block")
	}
}

func TestAnArgumentHasOneNameInTheGraphAndTheInspector(t *testing.T) {
	p := openProgram(t, loop, "")
	p.clickCaption("cmpi")
	p.caption("%limit")
	p.expect(inspector+" .ssa", "%limit")
	p.clickCaption("addi")
	p.caption("%i")
	p.expect(inspector, "%i i32 lhs from argument 0 of ^again")
}

func TestErrorColoursKeepToTheChosenInputsAfterACheck(t *testing.T) {
	t.Parallel()
	p := open(t, "#example=quantized_cnn")
	legend := func() string {
		p.click(step, "tfl-post-quantize")
		return p.text("[aria-label=Legend]")
	}
	p.click("#stage-bar button", "View")
	p.click(".menu button", "Quantization error")
	p.click(".backdrop", "")
	p.click("#dock [role=tab]", "Simulator")
	p.click("#dock [role=tab]", "Inputs")
	own := legend()
	p.until("random inputs that give other colours", func() bool {
		p.click("#dock button", "New random inputs")
		return legend() != own
	})
	chosen := legend()
	p.click("#dock button", "Check all steps")
	if after := legend(); after != chosen {
		t.Errorf("the legend went from %q to %q; the example's inputs give %q", chosen, after, own)
	}
}

func TestDropInputsOnThePage(t *testing.T) {
	t.Parallel()
	p := openText(t, program, "")
	p.drop(writeFile(t, filepath.Join(t.TempDir(), "few.json"), `{"arguments": [[1, 2]]}`))
	p.expect("#dock .problem", "takes 2 arguments")
	p.drop(writeFile(t, filepath.Join(t.TempDir(), "all.json"), "{\n  \"arguments\": [[0, 0], [0, 0]]}"))
	p.expect("#dock", "Your own inputs")
	p.expect("#bar", "mine.mlir")
	p.click("#dock button", "Run")
	p.expect("#dock summary", "result 0 tensor<2xf32> 1")
}
