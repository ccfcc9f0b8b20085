package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// pick chooses the option of a select element, whose list is no part of the page.
func (p *page) pick(label, option string) {
	p.Helper()
	selector := `select[aria-label^="` + label + `"]`
	p.find(selector, "")
	eval[bool](p, `(selector, option) => {
		const [select] = all(selector);
		select.value = option;
		return select.dispatchEvent(new Event("input", { bubbles: true }));
	}`, selector, option)
	p.settle()
}

func (p *page) command(words string) {
	p.Helper()
	p.press("k", chromedp.ModifierCtrl)
	p.write(words)
	p.press(kb.Enter)
}

func TestWhyNotAndUsersSeeThroughIslands(t *testing.T) {
	t.Parallel()
	p := open(t, "#example=mlp_train")
	p.selectOp("tf.MatMul")
	p.expect(inspector, "to tf.BiasAdd")
	p.click(inspector+" button", "Why not?")
	p.pick("Pass to ask", "tf-executor-graph-pruning")
	p.expect(inspector, "fetch depends on it", "with the options of step 3")
	p.pick("Pass to ask", "tf-fused-kernel-matcher")
	p.expect(inspector+" .decline", "an island of its own")
}

func TestWhyNotOnADumpSaysWhoAnswers(t *testing.T) {
	t.Parallel()
	p := open(t, "#example=cse")
	log := banner("Before", "CSE", "cse") + program + banner("After", "CSE", "cse") + program
	p.drop(writeFile(t, filepath.Join(t.TempDir(), "run.log"), log))
	p.expect("#bar", "run.log")
	p.selectOp("tf.Cos")
	p.click(inspector+" button", "Why not?")
	p.expect(inspector, "Passlens's own pass", "no earlier op has the same operands")
}

func TestRunUntilAnAttributeOfANewOp(t *testing.T) {
	t.Parallel()
	p := open(t, "#example=mlp_train")
	p.press("b")
	p.write("device_var_reads_indices")
	eval[bool](p, `() => Boolean(all("dialog select")[0].value = "attribute")`)
	p.press(kb.Enter)
	p.expect(inspector+" h2", "tf.TPUExecuteAndUpdateVariables")
	p.expect(inspector+" [data-attr=device_var_reads_indices]", "set by tf-tpu-merge-variables-with-execute")
}

func TestTheSelectionFollowsAnOpIntoTheCompiledProgram(t *testing.T) {
	t.Parallel()
	p := open(t, "#example=mlp_train")
	p.click(step, "tf-tpu-sharding-identification")
	p.selectOp("tf.Relu")
	p.expect(inspector+" .history", "derived from it: tf.Relu")
	p.click(step, "tf-tpu-merge-variables-with-execute")
	p.expect(".crumbs", "_TPUCompileMlir", "tf.Relu")
	p.expect(inspector+" h2", "tf.Relu")
	p.click(step, "tf-tpu-sharding-identification")
	p.expect(inspector+" .actions", "Bypass")
}

func TestSearchAndLongListsOfUsers(t *testing.T) {
	t.Parallel()
	uses := strings.Repeat(`"x.use"(%0) : (tensor<2xf32>) -> ()`+"\n", 19) + `"x.last"(%0) : (tensor<2xf32>) -> ()`
	dead := `%9 = "tf.Neg"(%x) : (tensor<2xf32>) -> tensor<2xf32> loc("train.py":16:1)`
	p := openText(t, strings.Replace(program, "return", uses+"\n"+dead+"\nreturn", 1), "cse")
	p.click(step, "input")
	p.search("%0", "tf.Abs")
	p.click(inspector+" button", "and 15 more")
	p.click(inspector+" .link", "x.last")
	p.expect(inspector+" h2", "x.last")
	p.click(step, "cse")
	p.search("train.py:16 2×f32", "tf.Neg")
	p.expect(inspector+" .title", "removed")
}

func TestComparingWithALaterStepSaysSo(t *testing.T) {
	t.Parallel()
	p := open(t, "#example=cse")
	p.click(step, "input")
	p.click("#stage-bar button", "Compare")
	p.click(".menu button", "cse")
	p.expect(".banner", "The marks run backwards, from the later step 1")
}

func TestCommandsFindUnchangedStepsAndPassExamples(t *testing.T) {
	t.Parallel()
	p := open(t, "#example=mlp_train")
	p.command("step tf-tpu-validate-inputs")
	p.expect(inspector, "tf-tpu-validate-inputs", "This pass changed nothing")
	p.command("example tf-gpu-op-fusion")
	p.expect(step, "tf-gpu-op-fusion")
}

func TestOldResultsSayThatTheyAreOld(t *testing.T) {
	t.Parallel()
	p := openText(t, program, "")
	p.click("#bar button", "Run")
	p.pick("Precision", "f32")
	p.expect("#dock .doubt", "Out of date: this is in bf16, not f32")
	p.pick("Precision", "bf16")
	if p.count("#dock .doubt") > 0 {
		t.Error("the run is called out of date under its own settings")
	}
	p.pick("TPU", "v4")
	p.click("#dock [role=tab]", "Chip")
	p.expect("#dock .doubt", "this is for v5e, not v4")

	p.click("#dock button", "Check all steps")
	p.click("#dock [role=tab]", "Inputs")
	p.click("#dock button", "New random inputs")
	p.click("#dock [role=tab]", "Results")
	p.expect("#dock .doubt", "check is out of date: the inputs have changed")

	p.click("#dock button", "Run")
	p.click("#stage-bar [role=tab]", "Text")
	p.click(editor, "")
	p.write("} (")
	p.expect("#dock .doubt", "the input has a parse error")
	p.click("#bar button", "Export")
	p.download("mine.0.mlir", func() { p.click(".menu button", "as MLIR") })
	p.expect(".toast", "last text that parsed")
}

func TestLoadAllInputsAndListALargeResult(t *testing.T) {
	t.Parallel()
	p := openText(t, strings.ReplaceAll(program, "2xf32", "600xf32"), "")
	p.click("#dock [role=tab]", "Simulator")
	p.click("#dock [role=tab]", "Inputs")
	p.click("#dock button", "Load all")
	zeros := "[" + strings.Repeat("0,", 599) + "0]"
	file := writeFile(t, filepath.Join(t.TempDir(), "all.json"), `{"arguments": [`+zeros+","+zeros+"]}")
	p.do(chromedp.SetUploadFiles(chromedp.CSS("#data-picker"), []string{file}))
	p.expect("#dock", "Your own inputs")

	p.click("#dock button", "Run")
	p.click("#dock summary", "result 0")
	p.click("#dock button", "List the elements")
	p.click("#dock button", "Later")
	p.expect("#dock", "513 to 600 of 600", "[592] 1 1")
	exported, err := os.ReadFile(p.download("mine.0.result-0.json", func() { p.click("#dock button", "Export as JSON") }))
	p.check(err)
	if want := strings.ReplaceAll(zeros, "0", "1") + "\n"; string(exported) != want {
		t.Errorf("exported %s, want 600 ones", exported)
	}
}

func TestTheChipViewShowsOneCoresShare(t *testing.T) {
	p := open(t, "#example=sharded_matmul")
	p.click(step, "symbol-dce")
	p.openChipView()
	p.search("op:MatMul", "tf.MatMul")
	p.expectInChip("One of 2 cores")
}

func TestVerdictsSayWhatTheyRestOn(t *testing.T) {
	t.Parallel()
	p := openText(t, program, "")
	p.click("#dock [role=tab]", "Simulator")
	p.click("#dock [role=tab]", "Inputs")
	p.click("#dock button", "Set argument 0")
	p.fill("#dock .row-form input", "[0, 0]")
	p.press(kb.Enter)
	p.expect("#dock", "1 input of your own; the others are random")
	p.selectOp("tf.Abs")
	p.click(inspector+" button", "Insert after")
	p.write("tf.Square")
	p.press(kb.Enter)
	p.click("#dock button", "Check all steps")
	p.expect("#dock", "Different: step 1", "arguments that the check made up")
	p.click("#dock button", "Use them as inputs")
	p.click("#dock button", "Check all steps")
	p.expect("#dock", "Seen on the arguments under Inputs")

	p = openText(t, strings.Replace(program, "tf.Sin", "tf.Unheard", 1), "tf-simple-device-assignment")
	p.click("#dock [role=tab]", "Simulator")
	p.click("#dock button", "Check all steps")
	p.expect("#dock", "Inconclusive", "'tf.Unheard' op has no kernel")
}
