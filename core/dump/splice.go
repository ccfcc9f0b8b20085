package dump

import (
	"slices"
	"strings"
)

// outline finds the symbols that a module holds, also in modules inside it. These may use a name again.
func (r *record) outline() map[string][]extent {
	if r.symbols != nil {
		return r.symbols
	}
	r.symbols = map[string][]extent{}
	add := func(symbol string, at extent) {
		if symbol != "" {
			r.symbols[symbol] = append(r.symbols[symbol], at)
		}
	}
	type opened struct {
		line          string
		start, indent int
	}
	var open []opened
	offset := 0
	for line := range strings.Lines(r.text) {
		start, content := offset, strings.TrimLeft(line, " ")
		offset += len(line)
		indent, last := len(line)-len(content), len(open)-1
		content = strings.TrimSpace(content)
		switch opens := strings.HasSuffix(content, "{"); {
		case indent == 0 || content == "":
		case last >= 0 && indent == open[last].indent && content[0] == '}' && !opens:
			add(symbolBetween(open[last].line, content), extent{open[last].start, offset})
			open = open[:last]
		case content[0] == '%' || content[0] == '}' || last >= 0 && isFunction(open[last].line):
		case opens:
			open = append(open, opened{content, start, indent})
		default:
			add(symbolOf(content), extent{start, offset})
		}
	}
	return r.symbols
}

func count(outline map[string][]extent) (symbols int) {
	for _, places := range outline {
		symbols += len(places)
	}
	return symbols
}

func (s *state) symbolCount() (symbols int) {
	for _, f := range s.functions {
		symbols += 1 + count(f.inner())
	}
	return symbols
}

// placeOf returns the part of a module that a function takes the place of, or the zero extent. Of several with its
// name, that is the one with its signature.
func (r *record) placeOf(function *record) extent {
	places := r.outline()[function.on]
	if len(places) == 0 {
		return extent{}
	}
	nth := function.nth
	if len(places) > 1 && function.module == nil {
		nth = slices.IndexFunc(places, func(at extent) bool { return signature(r.text[at.start:]) == signature(function.text) })
	}
	return places[min(max(nth, 0), len(places)-1)]
}

// signature returns the first line of an op, up to any location, which a module prints as an alias.
func signature(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text[:min(len(text), 1<<12)]), "\n")
	line, _, _ = strings.Cut(line, " loc(")
	return strings.TrimSpace(line)
}

// functionsOf cuts from each module what its pass ran on, with the aliases written out.
func functionsOf(records []*record) (functions []*record) {
	for _, r := range records {
		if !r.whole || len(r.outline()[r.on]) == 0 {
			functions = append(functions, r)
			continue
		}
		for nth, at := range r.outline()[r.on] {
			text := r.text[at.start:at.end]
			indent := text[:len(text)-len(strings.TrimLeft(text, " "))]
			text = strings.ReplaceAll(text[len(indent):], "\n"+indent, "\n")
			functions = append(functions, &record{banner: r.banner, file: r.file, line: r.line + strings.Count(r.text[:at.start], "\n"),
				text: aliasesOf(r.text).expand(text, 0), diagnostics: r.diagnostics, module: r, nth: nth})
		}
	}
	return functions
}

// markInnerModules finds the records of named modules that lie inside another, and so are no whole programs.
func markInnerModules(records []*record) {
	var outer *record
	visit := func(r *record) {
		if !r.whole {
			return
		}
		if r.symbol != "" && outer != nil && outer.symbol != r.symbol && len(outer.outline()[r.symbol]) > 0 {
			r.whole, r.on = false, r.symbol
		} else if outer == nil || r.symbol == "" || outer.symbol != "" {
			outer = r
		}
	}
	for _, r := range records {
		visit(r)
	}
	for _, r := range slices.Backward(records) {
		visit(r)
	}
}

// spliced finds a state's functions by what they replace, and by the symbols that they hold.
type spliced struct {
	byPlace map[slot]int
	holding map[string]int
}

type slot struct {
	symbol string
	at     extent
}

func (s *state) slotOf(function *record) slot {
	if s.module == nil {
		return slot{symbol: function.on}
	}
	return slot{function.on, s.module.placeOf(function)}
}

func (s *state) put(i int, r *record) {
	s.functions[i], s.index.byPlace[s.slotOf(r)] = r, i
	for symbol := range r.inner() {
		s.index.holding[symbol] = i
	}
}

// inner is the outline of a record that is no function, such as a GPU module.
func (r *record) inner() map[string][]extent {
	if isFunction(signature(r.text)) {
		return nil
	}
	return r.outline()
}

// holds says whether a function belongs inside a record that has one of its name.
func (s *state) holds(outer, function *record) bool {
	around, at := s.slotOf(outer).at, s.slotOf(function).at
	return outer != function && len(outer.inner()[function.on]) > 0 && (at == extent{} || around.start < at.start && at.end <= around.end)
}

// splice adds a function, or an op that holds functions, in place of its earlier text.
func (s *state) splice(r *record) {
	if s.index == nil {
		s.index = &spliced{map[slot]int{}, map[string]int{}}
		for i, f := range s.functions {
			s.put(i, f)
		}
	}
	if i, known := s.index.byPlace[s.slotOf(r)]; known && len(r.inner()) == 0 {
		s.put(i, r)
	} else if i, held := s.index.holding[r.on]; held && !r.cutOff && s.holds(s.functions[i], r) {
		s.put(i, s.functions[i].with(r))
	} else if len(r.inner()) == 0 {
		s.functions = append(s.functions, nil)
		s.put(len(s.functions)-1, r)
	} else {
		own := s.slotOf(r)
		replaced := func(f *record) bool { return s.slotOf(f) == own || s.holds(r, f) }
		s.functions, s.index = append(slices.DeleteFunc(s.functions, replaced), r), nil
	}
}

// with returns a record in which a function that it holds has a new text.
func (r *record) with(function *record) *record {
	at := r.placeOf(function)
	old := r.text[at.start:at.end]
	indent := old[:len(old)-len(strings.TrimLeft(old, " "))]
	text := indent + strings.ReplaceAll(strings.TrimSpace(function.text), "\n", "\n"+indent) + "\n"
	return &record{banner: r.banner, file: function.file, line: function.line - strings.Count(r.text[:at.start], "\n"),
		text: r.text[:at.start] + text + r.text[at.end:], module: r.module, nth: r.nth}
}
