package simulator

import (
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/passlens/passlens/web/protocol"
	"github.com/passlens/passlens/web/ui/session"
	w "github.com/passlens/passlens/web/ui/widget"
)

// ranked is the last ranking, which was asked for of a step of a revision of the plan.
type ranked struct {
	session.Result[[]protocol.OpError]
	step, revision int
}

// ShowQuantization opens the view that calibrates a float model, and ranks the ops of a quantized one.
func (p *Panel) ShowQuantization() {
	p.raise()
	p.view = quantizationView
}

func (p *Panel) quantization(inputs protocol.Inputs) g.Node {
	const hint = "Calibration runs this float model on samples to measure its ranges, and then quantizes it to int8. " +
		"Its passes take the place of those after this step."
	load := w.Small("Calibrate on a file of samples…", func() { p.s.Pick("data") },
		h.Title(`A .npy file with a stack of inputs, or a list of {"arguments": [...]}`))
	if !inputs.Quantized {
		return g.Group{
			w.Hint(hint),
			w.Div("actions spaced", load, w.Small("Calibrate on the present inputs", func() { p.calibrate(nil) })),
			w.Problem(p.refusal),
		}
	}
	isCurrent := p.ranked != nil && p.ranked.step == p.s.View().Step && p.ranked.revision == p.s.Revision()
	return g.Group{
		w.Div("actions spaced",
			w.Small("Rank the ops by their error", p.rank, w.DisabledIf(p.s.Simulating())),
			g.If(p.s.Plan().HasSamples(), load),
			w.Span("muted", source(p.s.Plan().Inputs, inputs))),
		w.Problem(p.refusal),
		g.Iff(isCurrent, p.rankingTable),
	}
}

func (p *Panel) calibrate(samples []byte) {
	request := protocol.Calibration{RunRequest: p.request(), Samples: samples}
	session.Exchange(p.s, protocol.PlanCalibration, request, nil, func(r session.Result[protocol.Calibrated]) {
		if p.refusal = r.Fault; r.Fault != nil {
			return
		}
		p.s.Calibrate(r.Value)
	})
}

func (p *Panel) rank() {
	request, revision := p.request(), p.s.Revision()
	p.refusal = nil
	session.Compute(p.s, protocol.RankErrors, request, func(r session.Result[[]protocol.OpError]) {
		p.ranked = &ranked{r, request.Step, revision}
	})
}

func (p *Panel) rankingTable() g.Node {
	if p.ranked.Fault != nil {
		return p.faultRow(p.ranked.Fault, p.ranked.step)
	}
	ops := p.ranked.Value
	head := func(label, title string) g.Node { return h.Span(h.Title(title), g.Text(label)) }
	row := func(i int) g.Node {
		op := ops[i]
		return w.Button("line", func() { p.s.ShowOp(op.Op) }, w.Current(op.Op == p.s.View().Op),
			h.Span(g.Text(op.Own)), h.Span(g.Text(op.Total)), w.Span("muted", op.Steps), w.Span("muted", op.Scale),
			w.Span("mono clip", op.Name), w.Span("muted clip", op.Note))
	}
	return w.Div("ranking",
		w.Div("line muted",
			head("Own error", "Against the same op in real numbers, on the same operands"),
			head("Total", "Against the float model, with the errors of all ops before it"),
			head("In steps", "The op's own error in steps of its scale; rounding alone gives 0.29"),
			head("Scale", "The step between two numbers of the result"),
			h.Span(g.Text("Op")), h.Span(g.Text("Name"))),
		p.lists.FirstFew("ranking", w.FewRows, len(ops), row))
}
