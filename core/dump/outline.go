package dump

import (
	"hash/maphash"
	"slices"
	"strings"
)

// part is the text of an op that a pass can run on, with the ops of that kind inside it. Parts do not change once a
// state has them, so states share them. A part without a record stands for an op of which only inner ones are known.
type part struct {
	piece
	key
	inner []*part
	// slots are the stretches of the text that the inner parts stand for. Parts beyond them were added at the end.
	slots []extent
	// spliced is set if inner parts come from other records.
	spliced bool
	// rank orders the parts inside one that has no record.
	rank int
	// breaks counts the lines of the record's text before it.
	breaks int

	digests [2]uint64 // of its own text: exact, and without mnemonics
	words   *words
}

// key tells an op from its siblings.
type key struct {
	label
	nth int
}

// label is what an op keeps while passes run on it. Its kind is the end of its name, as a dialect may be left out.
type label struct{ kind, defines string }

func labelOf(op, symbol string) label { return label{op[strings.LastIndexByte(op, '.')+1:], symbol} }

// address leads from the program to an op. That of the program is empty.
type address []key

func (a address) holds(other address) bool {
	return len(a) <= len(other) && slices.Equal(a, other[:len(a)])
}

// outline returns the record's op. A file of several ops gives a module around them.
func (r *record) outline() *part {
	if r.root != nil {
		return r.root
	}
	r.root = &part{key: key{label: labelOf(r.op, r.symbol)}}
	if r.hash == 0 {
		r.text() // that of an op that was cut out is not made until now
	}
	if !r.cutOff && !isFunction(r.op) {
		top := (&outliner{record: r}).read()
		if len(top) == 1 && (r.op != "" || top[0].kind == "module") {
			r.root = top[0]
		} else {
			r.root.adopt(top)
		}
	}
	r.root.piece = piece{r, extent{0, r.size}}
	return r.root
}

func (p *part) adopt(inner []*part) {
	seen := map[label]int{}
	for _, child := range inner {
		child.nth = seen[child.label]
		seen[child.label]++
		p.inner, p.slots = append(p.inner, child), append(p.slots, child.extent)
	}
}

// slot returns the stretch of the text that the i-th inner part stands for.
func (p *part) slot(i int) extent {
	if i < len(p.slots) {
		return p.slots[i]
	}
	closing := p.start + strings.LastIndex(p.String(), "\n}") + 1
	if len(p.slots) > 0 {
		closing = max(closing, p.slots[len(p.slots)-1].end)
	}
	return extent{closing, closing}
}

// outliner finds ops by their indentation, without parsing them.
type outliner struct {
	*record
	open []openOp
	// breaks counts the lines before the present one.
	breaks int
}

type openOp struct {
	first                 string
	start, breaks, indent int
	inner                 []*part
	// opaque is set where no pass can run inside, and hasValues where inner ops may use values of this one.
	opaque, hasValues bool
}

func (o *outliner) read() []*part {
	o.open = []openOp{{indent: -1}}
	offset := 0
	for line := range strings.Lines(o.text()) {
		at := extent{offset, offset + len(line)}
		offset = at.end
		content := strings.TrimLeft(line, " ")
		indent := len(line) - len(content)
		if last := &o.open[len(o.open)-1]; !last.opaque || indent <= last.indent {
			o.readLine(strings.TrimSpace(content), indent, at)
		}
		o.breaks++
	}
	// In text that is not laid out as MLIR prints it, the end of an op may go unseen.
	for len(o.open) > 1 {
		o.close("", offset)
	}
	return o.open[0].inner
}

func (o *outliner) readLine(content string, indent int, at extent) {
	const deepest = 64
	last := &o.open[len(o.open)-1]
	opens := strings.HasSuffix(content, "{")
	switch {
	case content == "":
	case content[0] == '}':
		if indent == last.indent && !opens {
			o.close(content, at.end)
		}
	case content[0] == '%' || content[0] == '^':
		last.hasValues = true
	case opensOp(content):
		name, _ := opName(content)
		opaque := isFunction(name) || len(o.open) > deepest
		hasValues := strings.Contains(content, "%")
		o.open = append(o.open, openOp{content, at.start, o.breaks, indent, nil, opaque, hasValues})
		if !opens {
			o.close("", at.end)
		}
	}
}

func (o *outliner) close(last string, end int) {
	op := o.open[len(o.open)-1]
	o.open = o.open[:len(o.open)-1]
	name, _ := opName(op.first)
	p := &part{piece: piece{o.record, extent{op.start, end}}, breaks: op.breaks}
	p.label = labelOf(intern(name), intern(symbolBetween(op.first, last)))
	if op.hasValues {
		mayUseThem := func(inner *part) bool { return !isFunction(inner.kind) && inner.kind != "module" }
		op.inner = slices.DeleteFunc(op.inner, mayUseThem)
	}
	p.adopt(op.inner)
	parent := &o.open[len(o.open)-1]
	parent.inner = append(parent.inner, p)
}

// walk visits the parts inside p. The address is only good during the visit.
func (p *part) walk(from address, visit func(*part, address)) {
	for _, inner := range p.inner {
		at := append(from, inner.key)
		visit(inner, at)
		inner.walk(at, visit)
	}
}

// find returns the part at an address below p, or nil.
func (p *part) find(at address) *part {
	for _, k := range at {
		i := slices.IndexFunc(p.inner, func(inner *part) bool { return inner.key == k })
		if i < 0 {
			return nil
		}
		p = p.inner[i]
	}
	return p
}

// same reports whether two parts are the same IR, however each was printed.
func (p *part) same(other *part) bool {
	switch {
	case p == other:
		return true
	case p.record == nil || other.record == nil:
		return false
	case p.isPrint() && other.isPrint() && p.whole == other.whole:
		return p.sameText(&other.printed)
	}
	return slices.EqualFunc(p.inner, other.inner, (*part).same) && p.sameOwnText(other)
}

// isPrint reports whether the part is just what the compiler printed under a banner. It prints one IR in only one way.
func (p *part) isPrint() bool {
	return !p.spliced && p.module == nil && p.extent == extent{0, p.size}
}

func (p *part) sameOwnText(other *part) bool {
	if p.digest(false) == other.digest(false) {
		return true
	}
	return p.hadAliases() != other.hadAliases() && p.digest(true) == other.digest(true)
}

func (r *record) hadAliases() bool {
	return r.hasAliases || r.module != nil && r.module.hadAliases()
}

var seed = maphash.MakeSeed()

// digest hashes the text that is no inner part's.
func (p *part) digest(lenient bool) uint64 {
	known := &p.digests[0]
	if lenient {
		known = &p.digests[1]
	}
	if *known != 0 {
		return *known
	}
	var own strings.Builder
	done, whole := p.start, p.text()
	for _, slot := range p.slots {
		own.WriteString(whole[done:slot.start])
		done = slot.end
	}
	own.WriteString(whole[done:p.end])
	text := plain(own.String(), p.definedAliases())
	if lenient {
		text = mnemonic.ReplaceAllString(text, "<")
	}
	*known = maphash.String(seed, text)
	return *known
}
