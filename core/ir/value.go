package ir

// Value is the result of an op or the argument of a block.
type Value struct {
	typ      *Type
	def      *Op
	block    *Block
	firstUse *operand
	loc      *Attr
	index    int32
	id       ID
}

// operand is an op's reference to a value, and a link in that value's list of uses. New uses go first, as in MLIR.
type operand struct {
	value *Value
	owner *Op
	next  *operand
	back  **operand
	index int32
}

func (o *operand) link(value *Value) {
	if o.back != nil {
		if *o.back = o.next; o.next != nil {
			o.next.back = o.back
		}
	}
	o.value, o.next, o.back = value, nil, nil
	if value == nil {
		return
	}
	if o.next = value.firstUse; o.next != nil {
		o.next.back = &o.next
	}
	value.firstUse, o.back = o, &value.firstUse
}

// Use is one operand of one op.
type Use struct {
	Op    *Op
	Index int
}

// Value returns the value that is used.
func (u Use) Value() *Value { return u.Op.Operand(u.Index) }

// Set makes the op use another value.
func (u Use) Set(value *Value) { u.Op.SetOperand(u.Index, value) }

// Placeholder returns a value that nothing defines, to stand in until its uses are replaced.
func Placeholder(t *Type) *Value { return &Value{typ: t} }

// ID returns the value's identity.
func (v *Value) ID() ID { return v.id }

// Type returns the type; that of a nil value is nil.
func (v *Value) Type() *Type {
	if v == nil {
		return nil
	}
	return v.typ
}

// SetType changes the type.
func (v *Value) SetType(t *Type) {
	if v.typ == t {
		return
	}
	v.typ = t
	if v.def != nil {
		v.def.notify(Modified)
	} else {
		v.block.Parent().notify(Modified)
	}
}

// Loc returns the loc(...) of a block argument, or nil.
func (v *Value) Loc() *Attr { return v.loc }

// SetLoc changes the location of a block argument.
func (v *Value) SetLoc(loc *Attr) {
	v.loc = loc
	v.block.Parent().notify(Modified)
}

// Def returns the op whose result v is, and nil for a block argument or a nil value.
func (v *Value) Def() *Op {
	if v == nil {
		return nil
	}
	return v.def
}

// IsArg reports whether v is a block argument.
func (v *Value) IsArg() bool { return v != nil && v.block != nil }

// Index returns v's place among its op's results or its block's arguments.
func (v *Value) Index() int { return int(v.index) }

// Block returns the block in which v is defined.
func (v *Value) Block() *Block {
	if v.def != nil {
		return v.def.block
	}
	return v.block
}

// Unused reports whether v has no uses.
func (v *Value) Unused() bool { return v.firstUse == nil }

// HasOneUse reports whether exactly one operand refers to v.
func (v *Value) HasOneUse() bool { return v.firstUse != nil && v.firstUse.next == nil }

// OnlyUser returns the op of v's one use, and nil if there are none or several.
func (v *Value) OnlyUser() *Op {
	if !v.HasOneUse() {
		return nil
	}
	return v.firstUse.owner
}

// Uses returns a copy of the list of uses, the newest first.
func (v *Value) Uses() []Use {
	var uses []Use
	for use := v.firstUse; use != nil; use = use.next {
		uses = append(uses, Use{use.owner, int(use.index)})
	}
	return uses
}

// Users returns the op of each use, the newest first; an op that uses v twice is there twice.
func (v *Value) Users() []*Op { return v.appendUsers(nil) }

func (v *Value) appendUsers(users []*Op) []*Op {
	for use := v.firstUse; use != nil; use = use.next {
		users = append(users, use.owner)
	}
	return users
}

// EachUse yields the uses, the newest first. It copies nothing, so the loop must change none of them.
func (v *Value) EachUse(yield func(Use) bool) {
	for use := v.firstUse; use != nil && yield(Use{use.owner, int(use.index)}); {
		use = use.next
	}
}

// AnyUse reports whether test holds for some use. It copies nothing and stops at the first.
func (v *Value) AnyUse(test func(Use) bool) bool {
	for use := v.firstUse; use != nil; use = use.next {
		if test(Use{use.owner, int(use.index)}) {
			return true
		}
	}
	return false
}

// ReplaceUses makes every user of v use another value.
func (v *Value) ReplaceUses(with *Value) {
	for v != with && v.firstUse != nil {
		v.firstUse.owner.SetOperand(int(v.firstUse.index), with)
	}
}

// ReplaceUsesIf redirects the uses for which test holds.
func (v *Value) ReplaceUsesIf(with *Value, test func(Use) bool) {
	for use := v.firstUse; use != nil && v != with; {
		this := Use{use.owner, int(use.index)}
		if use = use.next; test(this) {
			this.Set(with)
		}
	}
}

// ReplaceUsesExcept redirects every use but those of one op.
func (v *Value) ReplaceUsesExcept(with *Value, except *Op) {
	v.ReplaceUsesIf(with, func(use Use) bool { return use.Op != except })
}

// ReplaceUsesIn redirects the uses inside a region, at any depth.
func (v *Value) ReplaceUsesIn(region *Region, with *Value) {
	v.ReplaceUsesIf(with, func(use Use) bool { return region.Contains(use.Op) })
}

// TypesOf returns the type of each value.
func TypesOf(values []*Value) []*Type { return Map(values, (*Value).Type) }

// Values makes a list, to keep calls short.
func Values(values ...*Value) []*Value { return values }

// Types makes a list, to keep calls short.
func Types(types ...*Type) []*Type { return types }

// newValues makes values that have no types yet.
func newValues(count int, def *Op, block *Block) []*Value {
	if count == 0 {
		return nil
	}
	storage, values := make([]Value, count), make([]*Value, count)
	for i := range storage {
		values[i] = &storage[i]
		storage[i].def, storage[i].block, storage[i].index = def, block, int32(i)
	}
	return values
}

// withoutValues returns a new list less those that drop picks by their old index, and renumbers the rest.
func withoutValues(values []*Value, drop func(int) bool) []*Value {
	dropped := make([]bool, len(values))
	for i := range values {
		dropped[i] = drop(i)
	}
	var kept []*Value
	for i, value := range values {
		if dropped[i] {
			value.def, value.block = nil, nil
		} else {
			value.index = int32(len(kept))
			kept = append(kept, value)
		}
	}
	return kept[:len(kept):len(kept)]
}
