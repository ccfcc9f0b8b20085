package literal

import (
	"fmt"
	"strings"
	"testing"

	"github.com/passlens/passlens/core/ir"
)

func npy(header, data string) []byte {
	return fmt.Appendf(nil, "\x93NUMPY\x01\x00%c\x00%s%s", len(header), header, data)
}

func TestNPY(t *testing.T) {
	for _, c := range []struct {
		to                       *ir.Type
		descr, order, dims, data string
		want                     string
	}{
		{ir.Tensor(ir.I32, 2, 3), "|i1", "True", "2, 3", "\x01\x04\x02\x05\x03\x06", "[[1,2,3],[4,5,6]]"},
		{ir.Tensor(ir.I32, 1), ">i2", "False", "1,", "\x01\x02", "[258]"},
		{ir.Tensor(ir.BF16, 2), "<V2", "False", "2,", "\xc0\x3f\x00\xc0", "[1.5,-2]"},
		{ir.Tensor(ir.I8, 1), "<i2", "False", "1,", "\x2c\x01", "300"},
		{ir.Tensor(ir.I16, 2), "<i2", "False", "2,", "\x01", "its header announces"},
		{ir.Tensor(ir.UI8, 1), "|i1", "False", "1,", "\xff", "-1"},
		{ir.Tensor(ir.F16, 1), "<f4", "False", "1,", "\x00\x00\x00\x4f", "e+09"},
	} {
		header := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }", c.descr, c.order, c.dims)
		tensor, err := ParseNPY(c.to, npy(header, c.data))
		if fits := strings.HasPrefix(c.want, "["); fits != (err == nil) {
			t.Errorf("%s as %s: got the error %v", header, c.to, err)
		} else if fits && string(JSON(tensor)) != c.want || !fits && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s as %s: got %+v and %v, want %s", header, c.to, tensor, err, c.want)
		}
	}
}
