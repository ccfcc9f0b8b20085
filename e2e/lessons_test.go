package e2e

import (
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"golang.org/x/tools/txtar"

	"github.com/passlens/passlens/assets"
)

// A solution does what a task asks.
type solution func(p *page)

func answer(text string) solution { return func(p *page) { p.fill("#lesson input", text) } }
func choice(text string) solution { return func(p *page) { p.click("#lesson label", text) } }
func goTo(pass string) solution   { return func(p *page) { p.click(step, pass) } }

func selectBy(query, name string) solution { return func(p *page) { p.search(query, name) } }
func selection(name string) solution       { return selectBy("op:"+name, name) }

// script tries the wrong scripts that the archive has for a page, and then writes the right one.
func script(title string) solution {
	return func(p *page) {
		archive, err := txtar.ParseFile("../assets/testdata/solutions.txtar")
		p.check(err)
		var right string
		for _, file := range archive.Files {
			if file.Name == title {
				right = string(file.Data)
			} else if refusal, isWrong := strings.CutPrefix(file.Name, title+": "); isWrong {
				p.writeScript(string(file.Data))
				p.click("#lesson .task button", "Check")
				p.expect("#lesson .problem", refusal)
			}
		}
		p.writeScript(right)
	}
}

func fromScript(button string) solution {
	return func(p *page) { p.click(scriptFoot+" button", button) }
}

func askWhyNot(reason, chosen string) solution {
	return func(p *page) {
		p.press("w")
		p.expect(inspector, reason)
		choice(chosen)(p)
	}
}

var solutions = map[string][]solution{
	"ssa": {selection("arith.addi"), choice("%flipped"), choice("^body"), choice("A later turn"),
		func(p *page) {
			p.expect("#status", "the path entry → ^keep → ^done avoids ^flip")
			p.press("t")
			p.fill(editor, strings.Replace(eval[string](p, `() => all("#editor")[0].shadowRoot.querySelector(".cm-content").innerText`),
				"addi %flipped", "addi %size", 1))
		}},
	"folding": {fromScript("Step through"), script("folding: Write a rule"), script("folding: Compute the result"),
		script("folding: Mind the edges"), choice("%i")},
	"dead-code": {selection("arith.maxsi"), script("dead-code: Walk and erase"),
		script("dead-code: One death causes another"), script("dead-code: Effects")},
	"loops": {selection("arith.maxsi"), script("loops: Hoist"), script("loops: What must stay"),
		askWhyNot("%state", "carried from turn")},
	"lowering":      {answer("1"), askWhyNot("tensor.extract", "reads the old"), answer("24"), answer("3")},
	"wrong-rewrite": {fromScript("Show"), choice("negative and odd"), script("wrong-rewrite: Mend it")},
	"1-ops": {selection("tf.MatMul"), answer("tensor<2x4xf32>"),
		func(p *page) { p.click(editor+" span", `"tf_device.launch"`) },
		func(p *page) { p.editAttr("device", `"/device:TPU:0"`) }},
	"2-patterns": {
		func(p *page) { p.press("i"); p.click(step, "multiply by rsqrt") },
		choice("6"),
		func(p *page) {
			p.click(inspector+" button", "Why not?")
			p.expect(inspector+" .decline", "no earlier op has the same operands")
			choice("No earlier op")(p)
		},
		func(p *page) { p.click(inspector+" button", "Remove note"); p.expect(passes, "cse −2") }},
	"3-clusters": {answer("2"), func(p *page) { p.click(inspector+" .history button", "tf-canonicalize-compile") }, selection("tf_device.cluster"), answer("5")},
	"4-variables": {
		func(p *page) { p.press("b"); p.write("tf.AssignVariableOp"); p.press(kb.Enter) },
		answer("3"), selection("tf.TPUExecuteAndUpdateVariables"),
		func(p *page) { p.press("r"); p.expect("#dock", "1.013"); answer("1.01")(p) }},
	"5-outside": {selection("tf.Cumsum"), choice("0_args"), selectBy("recv_key=channel_1_retvals", "tf._XlaHostComputeMlir"), choice("Transfers")},
	"6-sharding": {answer("4"), selectBy("op:tf.Split 6x4xf32", "tf.Split"),
		func(p *page) { p.press(kb.End); p.selectOp("tf.MatMul") },
		func(p *page) {
			p.press("r")
			p.expect("#dock .stats", "4 × v5e", "MXU use under 0.01%")
			choice("Under 1%")(p)
		}},
	"7-quantization": {answer("0.0235"), answer("-128"), choice("i32"),
		func(p *page) { p.press("r"); p.expect(inspector, "shift -7"); answer("-7")(p) }},
	"8-miscompile": {goTo("my-simplify-math"),
		func(p *page) { p.click("#dock [role=tab]", "Simulator"); p.click("#dock button", "Check all steps") },
		choice("swaps")},
}

// Each task is first tried as the page stands, or with a wrong answer, and must then fail.
func TestCompleteEveryLesson(t *testing.T) {
	t.Parallel()
	files, err := fs.Glob(assets.Lessons(), "*.md")
	if err != nil || len(files) != len(solutions) || len(files) != len(assets.Course) {
		t.Fatalf("%d lessons have %d solutions (%v)", len(files), len(solutions), err)
	}
	p := open(t, "#example=cse")
	p.click("#bar button", "Learn")
	p.click(".menu button", "1. SSA")
	for _, name := range assets.Course {
		for i, solve := range solutions[name] {
			t.Logf("%s, task %d", name, i+1)
			p.until("the lesson's page", func() bool { return strings.Contains(p.address(), "lesson="+name) })
			if p.count("#lesson [type=radio]") > 0 {
				p.click("#lesson label:first-of-type", "") // never the right one
			} else if p.count("#lesson input") > 0 {
				answer("77")(p)
			}
			p.click("#lesson .task button", "Check")
			p.expect("#lesson .problem", "Not yet")
			p.click("#bar h1", "") // keys are for the page again
			solve(p)
			p.click("#lesson .task button", "Check")
			p.expect("#lesson .task", "Right.")
			if i == len(solutions[name])-1 {
				p.expect("#lesson", "Lesson complete")
			}
			p.press(kb.Enter)
		}
	}
	p.until("the last lesson to close", func() bool { return p.text("#lesson") == "" })
}

const teachersLesson = "\uFEFF---\r\npasslens-lesson: 1\r\n---\r\n# " + markup + "\r\n## One\r\n" + markup + " **bold** [link](javascript:alert(1)) ![](icon.svg)\r\n" +
	"```program p.mlir\r\n" + program + "```\r\n## Two\r\n```task\r\nask: How many? " + markup + "\r\ncount: op:tf.Sin\r\n```\r\n"

func TestALessonFromAFile(t *testing.T) {
	t.Parallel()
	p := open(t, "#example=cse")
	p.drop(writeFile(t, filepath.Join(t.TempDir(), "bad.md"), strings.Replace(teachersLesson, "count:", "cuont:", 1)))
	p.expect("#notice", "Line 19", "expected one of")
	p.drop(writeFile(t, filepath.Join(t.TempDir(), "mine.md"), teachersLesson))
	p.expect("#lesson h2", markup)
	p.expect("#lesson .markdown", markup+" bold [link]")
	p.expect("#bar", "p.mlir")
	if p.count("#lesson img, #lesson [href^=javascript]") > 0 {
		t.Error("markup of the lesson became part of the page")
	}
	p.click("#lesson button", "Next")
	p.load(p.address())
	answer("1")(p)
	p.press(kb.Enter)
	p.expect("#lesson", markup, "Lesson complete")
}

func TestALearnersScriptOutlastsAPageAboutAnotherProgram(t *testing.T) {
	t.Parallel()
	p := open(t, "#lesson=folding&page=4")
	p.writeScript("# my own")
	p.click("#lesson button", "Next")
	p.expect("#bar", "stubborn.mlir")
	p.click("#lesson .dot", "Page 4")
	p.expect(scriptText, "# my own")
	p.load(p.address())
	p.expect(scriptText, "# my own")
	p.click("#lesson button", "Reset")
	p.expect(scriptText, "add zero")
}

func TestTheDoorToLearningLeadsToArithmetic(t *testing.T) {
	t.Parallel()
	p := open(t, "")
	p.expect(".doors", "Open my compiler's output", "Explore an example")
	p.click(".doors button", "Learn")
	p.expect("#lesson", "SSA, blocks and dominance")
	p.until("the doors to close", func() bool { return p.count(".doors") == 0 })
}

func TestTheTourComesOnTheFirstVisit(t *testing.T) {
	t.Parallel()
	p := open(t, "")
	p.click(".doors button", "Explore an example")
	p.expect(currentStep, "tf-tpu-cluster-formation")
	for range 3 {
		p.click(".tour button", "Next")
	}
	p.expect(inspector+" h2", "tf.MatMul")
	p.expect("#dock", "result 0")
	p.load(siteURL)
	if p.count(".tour, .doors") > 0 {
		t.Error("the tour came again")
	}
}
