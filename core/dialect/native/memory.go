package native

import (
	"errors"
	"fmt"
	"math/bits"

	"github.com/passlens/passlens/core/interp"
	"github.com/passlens/passlens/core/ir"
	"github.com/passlens/passlens/core/opspec"
	"github.com/passlens/passlens/core/tensor"
)

func (l library) addMemory() {
	for _, name := range []string{"malloc(i)p", "aligned_alloc(ii)p"} {
		l[name] = allocate
	}
	l["_mlir_memref_to_llvm_alloc(i)p"], l["_mlir_memref_to_llvm_aligned_alloc(ii)p"] = allocate, allocate
	l["free(p)"], l["_mlir_memref_to_llvm_free(p)"] = procedure(free), procedure(free)
	l["calloc(ii)p"] = allocateZeros
	l["memcpy(ppi)p"], l["memmove(ppi)p"] = givingFirst(Copy), givingFirst(Copy)
	l["memset(pii)p"] = givingFirst(Set)
	l["memrefCopy(ipp)"] = procedure(copyMemRef)
}

// allocate takes the size from the last argument. Every allocation is aligned as well as a program can ask.
func allocate(c *opspec.Call, _ []*ir.Type) (value, error) {
	memory, err := interp.SpaceOf(c).Allocate(interp.Heap, c.In[len(c.In)-1].Int())
	if err != nil {
		return value{}, err
	}
	return value{Bits: memory.Address()}, nil
}

func allocateZeros(c *opspec.Call, _ []*ir.Type) (value, error) {
	overflow, size := bits.Mul64(c.In[0].Bits, c.In[1].Bits)
	if overflow != 0 {
		return value{}, fmt.Errorf("asks for %d times %d bytes", c.In[0].Int(), c.In[1].Int())
	}
	memory, err := interp.SpaceOf(c).Allocate(interp.Heap, int64(size))
	if err != nil {
		return value{}, err
	}
	return value{Bits: memory.Address()}, memory.Set(0, memory.Size(), 0)
}

func free(c *opspec.Call) error {
	if c.In[0].Bits == 0 {
		return nil
	}
	memory, at, err := interp.SpaceOf(c).At(c.In[0].Bits)
	switch {
	case err != nil:
		return err
	case at != 0:
		return errors.New("frees a pointer that is not the start of an allocation")
	}
	return memory.Free()
}

// byteFunc is Copy or Set.
type byteFunc func(space *interp.Space, to, from opspec.Value, size int64) error

func givingFirst(run byteFunc) function {
	return func(c *opspec.Call, _ []*ir.Type) (value, error) {
		return c.In[0], run(interp.SpaceOf(c), c.In[0], c.In[1], c.In[2].Int())
	}
}

// Copy is memmove.
func Copy(space *interp.Space, to, from opspec.Value, size int64) error {
	if size == 0 {
		return nil
	}
	target, at, err := space.At(to.Bits)
	if err != nil {
		return err
	}
	source, sourceAt, err := space.At(from.Bits)
	if err != nil {
		return err
	}
	return target.Copy(at, source, sourceAt, size)
}

// Set is memset.
func Set(space *interp.Space, to, filler opspec.Value, size int64) error {
	if size == 0 {
		return nil
	}
	target, at, err := space.At(to.Bits)
	if err != nil {
		return err
	}
	return target.Set(at, size, byte(filler.Bits))
}

// copyMemRef gets the size of an element, and pointers to the unranked source and target.
func copyMemRef(c *opspec.Call) error {
	size := c.In[0].Int()
	if size <= 0 || size > c.MaxElements || size&(size-1) != 0 {
		return tensor.Unsupported(fmt.Sprintf("has no kernel for elements of %d bytes", size))
	}
	bytes := ir.Vector(ir.I8, size)
	source, err := unrankedAt(c, c.In[1], bytes)
	if err != nil {
		return err
	}
	target, err := unrankedAt(c, c.In[2], bytes)
	if err != nil {
		return err
	}
	return target.Copy(source)
}
