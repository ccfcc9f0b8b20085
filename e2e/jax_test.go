package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
)

func TestFollowADotGeneralIntoItsFusion(t *testing.T) {
	t.Parallel()
	const qkv = `jnp.einsum("btd,dshe->sbhte", x, w_qkv)`
	p := open(t, "#example=jax_transformer&step=0")
	p.search("sbhte/dot_general", "dot")
	p.expect(inspector, "dot_general", qkv)
	p.press(kb.End)
	p.expect(inspector+" .kin", "of the input became", "fusion")
	p.expect(inspector, qkv)
	p.expect(".crumbs", "fusion", "dot")
	p.click(step, "dot-library-rewriter")
	p.expect("#steps .group", "HLO passes through layout assignment")
	p.loadAxe()
	p.audit("an XLA dump")

	p.load(eval[string](p, `() => location.href`))
	p.expect(inspector, qkv)
	exported, err := os.ReadFile(p.download("jax_transformer.33.hlo", func() { p.command("Export this step as MLIR or HLO") }))
	p.check(err)
	if text := string(exported); !strings.HasPrefix(text, "HloModule") || !strings.Contains(text, "StackFrames") {
		t.Errorf("the export begins with %.200s", text)
	}
}

func TestFindThePythonLineOfACollective(t *testing.T) {
	t.Parallel()
	p := open(t, "#example=jax_sharded&step=0")
	p.click(step, "cpu-all-reduce-combiner")
	p.click("#dock [role=tab]", "Collectives")
	p.click("#dock .transfer", "all-gather")
	p.expect("#dock .origin", "spmd-partitioning", "jax_examples.py:")
	p.expect(inspector, "all-gather", "hidden = jax.nn.relu(x @ w_up)")
}
