package native

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

// What a program prints is recorded as its numbers. Words and punctuation are left out, as a lowering may change them.
const printLabel = "print"

var printedTypes = map[string]*ir.Type{
	"F16": ir.F16, "BF16": ir.BF16, "F32": ir.F32, "F64": ir.F64,
	"I8": ir.I8, "I16": ir.I16, "I32": ir.I32, "I64": ir.I64, "Ind": ir.Index,
}

func (l library) addPrinting() {
	for _, name := range strings.Fields("printOpen() printClose() printComma() printNewline() printString(p)") {
		l[name] = procedure(func(*opspec.Call) error { return nil })
	}
	l["printF32(f)"], l["printF64(f)"] = printing(ir.F32), printing(ir.F64)
	l["printF16(i)"], l["printBF16(i)"] = printingBits(ir.F16), printingBits(ir.BF16)
	l["printI64(i)"], l["printU64(i)"] = printing(ir.I64), printing(ir.I64)
	l["printf(p...)i"] = printFormatted
	for suffix, elem := range printedTypes {
		l.addMemRefPrinter("printMemref"+suffix, elem)
	}
	l["puts(p)"], l["puts(p)i"] = procedure(noteMessage), procedure(noteMessage)
	// The clock stands still, so that a program which times itself prints the same in every run.
	l["rtclock()f"] = procedure(func(*opspec.Call) error { return nil })
	l["abort()"] = procedure(abort)
}

func record(c *opspec.Call, t *ir.Type, v value) error {
	return c.Machine.Record(printLabel, interp.TensorOf(t, v))
}

func printing(t *ir.Type) function {
	return procedure(func(c *opspec.Call) error { return record(c, t, c.In[0]) })
}

// printingBits is for a float that is passed as an integer.
func printingBits(t *ir.Type) function {
	return procedure(func(c *opspec.Call) error {
		return record(c, t, interp.Float(t, t.FloatFromBits(interp.Unsigned(ir.I16, c.In[0]))))
	})
}

// addMemRefPrinter adds a function as it is called before lowering, after it, and through its C interface.
func (l library) addMemRefPrinter(name string, elem *ir.Type) {
	add := func(signature string, argument func(c *opspec.Call) (*interp.Buffer, error)) {
		l[signature] = procedure(func(c *opspec.Call) error {
			buffer, err := argument(c)
			if err != nil {
				return err
			}
			contents, err := buffer.Contents(c.Machine)
			if err != nil {
				return err
			}
			return c.Machine.Record(printLabel, contents)
		})
	}
	l[name+"(t)"] = procedure(func(c *opspec.Call) error { return record(c, nil, c.In[0]) })
	add(name+"(m)", func(c *opspec.Call) (*interp.Buffer, error) {
		if buffer, isBuffer := c.In[0].Object.(*interp.Buffer); isBuffer {
			return buffer, nil
		}
		return nil, errors.New("prints something that is no buffer")
	})
	add(name+"(ip)", func(c *opspec.Call) (*interp.Buffer, error) {
		return FromUnranked(interp.SpaceOf(c), c.Machine, c.In, elem)
	})
	add("_mlir_ciface_"+name+"(p)", func(c *opspec.Call) (*interp.Buffer, error) {
		return unrankedAt(c, c.In[0], elem)
	})
}

var conversion = regexp.MustCompile(`%[^a-zA-Z%]*[hlLjzt]*[a-zA-Z%]`)

// printFormatted records the numbers that the format names. It does not count characters, and gives 0.
func printFormatted(c *opspec.Call, types []*ir.Type) (value, error) {
	format, err := stringAt(c, c.In[0])
	if err != nil {
		return value{}, err
	}
	next := 1
	for _, spec := range conversion.FindAllString(format, -1) {
		if spec == "%%" {
			continue
		}
		next += strings.Count(spec, "*")
		if next >= len(types) {
			return value{}, fmt.Errorf("has no argument for the %s in its format", spec)
		}
		if t := types[next]; interp.IsScalar(t) && tensor.Holds(t) {
			if err := record(c, t, c.In[next]); err != nil {
				return value{}, err
			}
		}
		next++
	}
	return value{}, nil
}

var character, _ = interp.ElementFor(ir.I8)

func stringAt(c *opspec.Call, pointer value) (string, error) {
	memory, at, err := interp.SpaceOf(c).At(pointer.Bits)
	if err != nil {
		return "", err
	}
	var text []byte
	for ; ; at++ {
		next, err := memory.Load(c.Machine, at, character)
		if err != nil || next.Bits == 0 {
			return string(text), err
		}
		text = append(text, byte(next.Bits))
	}
}

// message is the last line that the program put out. A lowered assertion says with it why it aborts.
type message struct{ text string }

func (*message) Type() *ir.Type { return ir.None }

func lastMessage(c *opspec.Call) *message {
	return c.Machine.Global("native message", func() opspec.Object { return &message{} }).(*message)
}

func noteMessage(c *opspec.Call) (err error) {
	lastMessage(c).text, err = stringAt(c, c.In[0])
	return err
}

func abort(c *opspec.Call) error {
	if text := strings.TrimSpace(lastMessage(c).text); text != "" {
		return fmt.Errorf("aborts the program: %s", text)
	}
	return errors.New("aborts the program")
}
