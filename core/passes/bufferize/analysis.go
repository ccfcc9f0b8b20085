package bufferize

import (
	"slices"
	"strconv"

	"github.com/passlens/passlens/core/dialect/funcs"
	"github.com/passlens/passlens/core/ir"
)

// analysis decides which tensor operands under one op stay in place.
type analysis struct {
	*bufferizer
	*order
	root *ir.Op
	// skipped says that each write gets a copy, without a look at the reads.
	skipped bool
	inPlace map[ir.Use]bool
	copies  []plannedCopy

	buffers     map[*ir.Value]*buffer
	sameAs      map[*ir.Value]*ir.Value
	definitions map[*ir.Value][]*ir.Value
	readValues  map[*ir.Value]bool
	branchesTo  map[*ir.Region]map[*ir.Value][]alias

	shelves map[shelf][]ir.Use
	// writesEnding has the writes in place by the time at which their op ends.
	writesEnding map[int][]ir.Use
}

func (z *bufferizer) newAnalysis(root *ir.Op) *analysis {
	isFiltered := root.Is(funcs.Func) && slices.Contains(z.List("no-analysis-func-filter"), funcs.Name(root))
	return &analysis{
		bufferizer: z, order: orderOf(root), root: root, skipped: z.Bool("copy-before-write") || isFiltered,
		inPlace: map[ir.Use]bool{}, buffers: map[*ir.Value]*buffer{}, sameAs: map[*ir.Value]*ir.Value{},
		definitions: map[*ir.Value][]*ir.Value{}, readValues: map[*ir.Value]bool{},
		branchesTo: map[*ir.Region]map[*ir.Value][]alias{},
		shelves:    map[shelf][]ir.Use{}, writesEnding: map[int][]ir.Use{},
	}
}

func (a *analysis) run() error {
	ops := slices.DeleteFunc(slices.Collect(a.root.WalkPost()), func(op *ir.Op) bool { return !hasTensors(op) })
	var uses, pinned []ir.Use
	decided := slices.Clone(ops)
	if a.String("analysis-heuristic") == "bottom-up" {
		slices.Reverse(decided)
	}
	for _, op := range decided {
		if m := a.modelOf(op); m != nil && m.pinned {
			pinned = append(pinned, tensorUses(op)...)
		} else {
			uses = append(uses, tensorUses(op)...)
		}
	}
	if a.skipped {
		a.copyEachWrite(slices.Concat(uses, pinned))
		a.copies = a.planCopies()
		return nil
	}
	for _, call := range a.root.Find(funcs.Call) {
		a.joinTwins(call)
	}
	if err := a.checkInput(ops, pinned); err != nil {
		return err
	}
	for _, use := range uses {
		a.decide(use)
	}
	if err := a.conclude(ops); err != nil {
		return err
	}
	a.copies = a.planCopies()
	if a.root.Is(funcs.Func) {
		a.summaries[a.root] = a.summarize(a.root)
	}
	return nil
}

func (a *analysis) copyEachWrite(uses []ir.Use) {
	for _, use := range uses {
		a.inPlace[use] = use.Op.Is(toBuffer) || a.accessOf(use)&writes == 0
		if !a.inPlace[use] && a.modelOf(use.Op) != nil {
			a.explain(use, "the analysis is switched off, so that each write gets one")
		}
	}
}

// checkInput refuses what no choice of copies can make right, and keeps the pinned operands in place.
func (a *analysis) checkInput(ops []*ir.Op, pinned []ir.Use) error {
	for _, op := range ops {
		if op.Is(toTensor) && a.isAllowed(op) && !op.HasAttr("restrict") && !op.Unused() {
			return op.Errorf("needs `restrict`, the promise that no other tensor is made of the same memory")
		}
	}
	for _, use := range pinned {
		if found := a.obstacleTo(use); found != nil {
			return use.Op.Errorf("must use the buffer of operand #%d itself, yet %s", use.Index, a.tell(use, found))
		}
		a.keepInPlace(use)
	}
	return nil
}

func (a *analysis) decide(use ir.Use) {
	found := a.obstacleTo(use)
	if found == nil {
		a.keepInPlace(use)
	}
	switch {
	case a.OnDecline == nil || a.modelOf(use.Op) == nil:
	case found != nil:
		a.explain(use, a.tell(use, found))
	case a.accessOf(use)&writes != 0:
		const text = "operand #%d needs none, and is overwritten in place: nothing reads its old contents afterwards"
		a.Decline(use.Op, "make a copy", text, use.Index)
	}
}

// conclude finds the tensors that are exactly one buffer, and holds the ops to what they need of that.
func (a *analysis) conclude(ops []*ir.Op) error {
	for _, op := range ops {
		m := a.modelOf(op)
		if m == nil {
			continue
		}
		for _, result := range op.Results() {
			if isTensor(result) {
				a.findSame(result)
			}
		}
		if m.check == nil {
			continue
		}
		if err := m.check(a, op); err != nil {
			return err
		}
	}
	return nil
}

// annotate writes the decisions into attributes, under MLIR's names.
func (a *analysis) annotate() {
	for op := range a.root.WalkPost() {
		uses := tensorUses(op)
		if len(uses) == 0 {
			continue
		}
		words := slices.Repeat([]string{"none"}, op.NumOperands())
		for _, use := range uses {
			words[use.Index] = strconv.FormatBool(a.inPlace[use])
		}
		a.Rewrite("note the decisions", op)
		op.SetAttr("__inplace_operands_attr__", ir.StringArray(words...))
	}
	if s := a.summaries[a.root]; s != nil {
		a.Rewrite("note what the function does to its arguments", a.root)
		s.annotate(a.root)
	}
}
