package affine

import (
	"strconv"
	"strings"
)

// Namer spells a dimension or a symbol.
type Namer func(name *Expr) string

func positional(name *Expr) string {
	if name.Kind == Symbol {
		return "s" + strconv.FormatInt(name.Value, 10)
	}
	return "d" + strconv.FormatInt(name.Value, 10)
}

var operators = [...]string{Mul: " * ", Mod: " mod ", FloorDiv: " floordiv ", CeilDiv: " ceildiv "}

// String returns e as MLIR prints it.
func (e *Expr) String() string { return e.Spell(positional) }

// Spell is String with other names.
func (e *Expr) Spell(name Namer) string {
	w := writer{name: name}
	w.expr(e)
	return w.String()
}

type writer struct {
	strings.Builder
	name Namer
}

func (w *writer) expr(e *Expr) {
	switch {
	case e.Kind == Constant:
		w.WriteString(strconv.FormatInt(e.Value, 10))
	case e.Kind < Add:
		w.WriteString(w.name(e))
	case e.Kind == Add:
		w.expr(e.Left)
		w.addend(e.Right)
	case e.Kind == Mul && e.Right.Is(-1):
		w.WriteString("-")
		w.enclosed(e.Left)
	default:
		w.enclosed(e.Left)
		w.WriteString(operators[e.Kind])
		w.enclosed(e.Right)
	}
}

func (w *writer) enclosed(e *Expr) {
	if e.Kind < Add {
		w.expr(e)
		return
	}
	w.WriteString("(")
	w.expr(e)
	w.WriteString(")")
}

// addend writes what is added, and a negative one as a subtraction.
func (w *writer) addend(e *Expr) {
	term, factor := e.term()
	switch {
	case factor == -1 && term.Kind == Add:
		w.WriteString(" - ")
		w.enclosed(term)
	case factor == -1:
		w.WriteString(" - ")
		w.expr(term)
	case factor < -1:
		w.WriteString(" - ")
		w.enclosed(term)
		w.WriteString(" * " + strconv.FormatInt(-factor, 10))
	case e.Kind == Constant && e.Value < 0:
		w.WriteString(" - " + strconv.FormatInt(-e.Value, 10))
	default:
		w.WriteString(" + ")
		w.expr(e)
	}
}

func list(count int, item func(i int) string) string {
	items := make([]string, count)
	for i := range items {
		items[i] = item(i)
	}
	return strings.Join(items, ", ")
}

// Domain returns `(d0, d1)[s0]`.
func (m Map) Domain() string {
	text := "(" + list(m.Dims, func(i int) string { return Dim(i).String() }) + ")"
	if m.Symbols > 0 {
		text += "[" + list(m.Symbols, func(i int) string { return Sym(i).String() }) + "]"
	}
	return text
}

// String returns `(d0)[s0] -> (d0 + s0)`.
func (m Map) String() string {
	return m.Domain() + " -> (" + list(len(m.Results), func(i int) string { return m.Results[i].String() }) + ")"
}

// Constraint spells one, as `d0 - 1 >= 0`, with these names or, for nil, the usual ones.
func (s Set) Constraint(i int, name Namer) string {
	if name == nil {
		name = positional
	}
	if s.IsEquality[i] {
		return s.Results[i].Spell(name) + " == 0"
	}
	return s.Results[i].Spell(name) + " >= 0"
}

// String returns `(d0) : (d0 - 1 >= 0)`.
func (s Set) String() string {
	return s.Domain() + " : (" + list(len(s.Results), func(i int) string { return s.Constraint(i, nil) }) + ")"
}
