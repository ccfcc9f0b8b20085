package bytecode

import (
	"slices"
	"strings"

	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/syntax"
)

// upgrade returns the name and the attributes that a portable op has in StableHLO. An op of a version that is not
// known stays as it is.
func (r *opReader) upgrade(name string, properties *ir.Attr, attrs ir.Attrs) (string, ir.Attrs, bool) {
	versioned, isPortable := strings.CutPrefix(name, portableDialect+".")
	if !isPortable || layouts()[name] == nil || properties.Get(syntax.UndecodedAttr) != nil {
		return "", nil, false
	}
	short := versioned[:strings.LastIndex(versioned, "_v")]
	name = "stablehlo." + short
	if short == "func" || short == "call" || short == "return" && r.region.owner.Is("func.func") {
		name = "func." + short
	}
	u := upgrader{r.cursor, ir.MakeAttrs(slices.Concat(properties.Entries(), attrs)...)}
	own := layouts()[portableDialect+"."+versioned][0].fields
	u.dropDefaults(short, own)
	u.gather(short)
	for _, f := range own {
		u.attrs = u.attrs.With(f.name, u.converted(name, f.name))
	}
	return name, u.attrs, true
}

// upgrader changes the attributes of one op.
type upgrader struct {
	*cursor
	attrs ir.Attrs
}

func isEmpty(a *ir.Attr) bool { return a.Len() == 0 && a.Str() == "" && len(a.Entries()) == 0 }

func isFalse(a *ir.Attr) bool { return !a.Bool() }

func isSplatOf(value int64) func(*ir.Attr) bool {
	return func(a *ir.Attr) bool { return a.IsSplat() && a.Kind() == ir.DenseAttr && a.IntAt(0) == value }
}

func isSpelt(text string) func(*ir.Attr) bool {
	return func(a *ir.Attr) bool { return a.String() == text }
}

func hasDefaultPrecisions(a *ir.Attr) bool {
	return !slices.ContainsFunc(a.Elems(), func(p *ir.Attr) bool { return p.Str() != "#stablehlo<precision DEFAULT>" })
}

// defaults tell the values that StableHLO leaves out, and the portable form may not. A key is the name of an attribute,
// or OP.NAME where only one op has that default.
var defaults = map[string]func(*ir.Attr) bool{
	"sym_visibility": isEmpty, "arg_attrs": isEmpty, "res_attrs": isEmpty,
	"use_global_device_ids": isFalse, "is_host_transfer": isFalse, "has_side_effect": isFalse,
	"indices_are_sorted": isFalse, "unique_indices": isFalse, "is_stable": isFalse, "cholesky.lower": isFalse,
	"backend_config": isEmpty, "called_computations": isEmpty, "output_operand_aliases": isEmpty,
	"known_expanding_dimensions": isEmpty, "known_nonexpanding_dimensions": isEmpty,
	"infeed_config": isEmpty, "outfeed_config": isEmpty, "layout": isEmpty,
	"send.source_target_pairs": isEmpty, "recv.source_target_pairs": isEmpty,
	"composite_attributes": isEmpty, "composite.version": isFalse,
	"window_strides": isSplatOf(1), "lhs_dilation": isSplatOf(1), "rhs_dilation": isSplatOf(1),
	"base_dilations": isSplatOf(1), "window_dilations": isSplatOf(1),
	"padding": isSplatOf(0), "window_reversal": isSplatOf(0),
	"precision_config": hasDefaultPrecisions,
	"compare_type":     isSpelt("#stablehlo<comparison_type NOTYPE>"),
	"api_version":      isSpelt("1 : i32"),
	"sort.dimension":   isSpelt("-1 : i64"),
	"result_accuracy":  isSpelt("#stablehlo.result_accuracy<mode = #stablehlo.result_accuracy_mode<DEFAULT>>"),
	// The first version had this beside the operand that says the same.
	"dynamic_conv.padding": func(*ir.Attr) bool { return true },
}

func (u *upgrader) dropDefaults(op string, own []field) {
	for _, f := range own {
		isDefault := defaults[op+"."+f.name]
		if isDefault == nil {
			isDefault = defaults[f.name]
		}
		if isDefault != nil && isDefault(u.attrs.Get(f.name)) {
			u.attrs = u.attrs.Without(f.name)
		}
	}
	if op == "custom_call" && isEmpty(u.attrs.Get("operand_layouts")) && isEmpty(u.attrs.Get("result_layouts")) {
		u.attrs = u.attrs.Without("operand_layouts", "result_layouts")
	}
}

// gather makes one attribute of those that the portable form has for its fields.
func (u *upgrader) gather(op string) {
	switch op {
	case "convolution", "dynamic_conv":
		u.join("dimension_numbers", convNumbers)
	case "gather", "dynamic_gather":
		u.join("dimension_numbers", gatherNumbers)
	case "scatter":
		u.join("scatter_dimension_numbers", scatterNumbers)
	case "dot_general":
		u.join("dot_dimension_numbers", dotNumbers)
		accumulation := u.attrs.Get("accumulation_type")
		if u.join("algorithm", dotAlgorithm); accumulation == nil || accumulation.Type() == ir.None {
			u.attrs = u.attrs.Without("algorithm")
		}
	case "send", "recv":
		u.joinChannel(u.attrs.Get("channel_type").Int())
		u.attrs = u.attrs.Without("channel_type")
	case "all_gather", "all_reduce", "all_to_all", "collective_broadcast", "collective_permute", "reduce_scatter":
		if u.attrs.Get("channel_id").Bool() {
			u.joinChannel(0)
		}
		u.attrs = u.attrs.Without("channel_id")
	}
}

func (u *upgrader) joinChannel(kind int64) {
	text := "#stablehlo.channel_handle<handle = " + spellInt(u.attrs.Get("channel_id").Int())
	handle := ir.Opaque(text+", type = "+spellInt(kind)+">", nil)
	u.attrs = u.attrs.Without("channel_id").With("channel_handle", handle)
}

// join fills each `name = $gap` of a template with the attribute of that name, which it removes.
func (u *upgrader) join(name, template string) {
	words := strings.Fields(strings.ReplaceAll(template, "$dialect", "stablehlo"))
	for i := 2; i < len(words); i++ {
		if words[i-1] != "=" {
			continue
		}
		fieldName := words[i-2][strings.IndexByte(words[i-2], '<')+1:]
		kind, rest := words[i][:len(words[i])-1], words[i][len(words[i])-1:]
		value := u.attrs.Get(fieldName)
		if words[i] = value.Bare() + rest; kind == "$ints" {
			words[i] = "[" + spellInts(u.ints(value)) + "]" + rest
		}
		u.attrs = u.attrs.Without(fieldName)
	}
	u.attrs = u.attrs.With(name, parsed(u.cursor, strings.Join(words, " "), syntax.ParseAttr))
}

// ints returns the numbers of a list with an item for each of some dimensions.
func (u *upgrader) ints(list *ir.Attr) []int64 {
	if list != nil && (list.Kind() != ir.DenseAttr || list.Len() > syntax.MaxNesting) {
		u.fail("expected at most %d numbers, one for each dimension", syntax.MaxNesting)
	}
	return list.Ints()
}

// converted returns an attribute as the kind that the op has it in StableHLO, or nil.
func (u *upgrader) converted(op, name string) *ir.Attr {
	value := u.attrs.Get(name)
	symbol := func(a *ir.Attr) *ir.Attr { return ir.Symbol(a.Str()) }
	switch {
	case value == nil:
		return nil
	case name == "callee" || name == "decomposition":
		return symbol(value)
	case name == "called_computations":
		return ir.Array(ir.Map(value.Elems(), symbol)...)
	case name == "use_global_device_ids":
		return ir.Unit
	}
	if spec := opspec.Find(op); spec != nil && spec.Attr(name) != nil && spec.Attr(name).IsDenseArray() {
		return ir.DenseArray(spec.Attr(name).Number, u.ints(value)...)
	}
	return value
}
