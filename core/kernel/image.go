package kernel

import (
	"math"
	"slices"

	"github.com/passlens/passlens/core/ir"
)

func init() {
	define(func(c *Call) *Tensor { return c.resize(c.bilinear) }, "ResizeBilinear")
	define(func(c *Call) *Tensor { return c.resize(c.nearest) }, "ResizeNearestNeighbor")
	define(func(c *Call) *Tensor { return c.resizeGrad(c.bilinear, c.Inputs[1].Shape[1:3]) }, "ResizeBilinearGrad")
	define(func(c *Call) *Tensor { return c.resizeGrad(c.nearest, c.ints(1)) }, "ResizeNearestNeighborGrad")
	define(spaceToDepth, "SpaceToDepth")
	define(depthToSpace, "DepthToSpace")
	define(spaceToBatch, "SpaceToBatchND")
	define(batchToSpace, "BatchToSpaceND")
	define(localResponse, "LRN")
}

// A sampler tells between which two of size pixels the one at an index of a resized axis lies, and how near to the second.
type sampler func(index, size, resized int64) (low, high int64, share float64)

// source returns the position, in pixels of the original, of a pixel of a resized axis.
func (c *Call) source(index, size, resized int64) float64 {
	scale := float32(size) / float32(resized)
	if c.flag("align_corners") && resized > 1 {
		scale = float32(size-1) / float32(resized-1)
	}
	return float64((float32(index) + float32(onlyIf(c.flag("half_pixel_centers"), 0.5))) * scale)
}

func (c *Call) bilinear(index, size, resized int64) (low, high int64, share float64) {
	at := c.source(index, size, resized) - onlyIf(c.flag("half_pixel_centers"), 0.5)
	return max(int64(math.Floor(at)), 0), min(int64(math.Ceil(at)), size-1), at - math.Floor(at)
}

func (c *Call) nearest(index, size, resized int64) (low, high int64, share float64) {
	at := min(int64(c.source(index, size, resized)+onlyIf(c.flag("align_corners"), 0.5)), size-1)
	return at, at, 0
}

// eachSample visits each pair of an element of an image and one of its resized form, with the weight that joins them.
func eachSample(sample sampler, image, resized []int64, visit func(from, to int64, weight float64)) {
	for pixel := range ir.Product(resized[:3]) {
		top, bottom, down := sample(pixel/resized[2]%resized[1], image[1], resized[1])
		left, right, across := sample(pixel%resized[2], image[2], resized[2])
		for corner, weight := range [4]float64{(1 - down) * (1 - across), (1 - down) * across, down * (1 - across), down * across} {
			row, column := [2]int64{top, bottom}[corner/2], [2]int64{left, right}[corner%2]
			from := (pixel/resized[2]/resized[1]*image[1]+row)*image[2] + column
			for channel := range image[3] * truth(weight != 0) {
				visit(from*image[3]+channel, pixel*image[3]+channel, weight)
			}
		}
	}
}

func (c *Call) resize(sample sampler) *Tensor {
	x, size := needRank(c.Inputs[0], 4), c.ints(1)
	result := c.zeros(ir.F64, x.Shape[0], size[0], size[1], x.Shape[3])
	eachSample(sample, x.Shape, result.Shape, func(from, to int64, weight float64) { result.Floats[to] += weight * x.At(from) })
	return c.cast(result, c.resultElem(0))
}

func (c *Call) resizeGrad(sample sampler, size []int64) *Tensor {
	g := needRank(c.floats(0), 4)
	result := c.zeros(c.resultElem(0), g.Shape[0], size[0], size[1], g.Shape[3])
	eachSample(sample, result.Shape, g.Shape, func(from, to int64, weight float64) { result.Floats[from] += weight * g.Floats[to] })
	return result
}

// regrouped views x in a finer shape, and transposes that.
func (c *Call) regrouped(x *Tensor, shape []int64, order ...int64) *Tensor {
	if ir.Product(shape) != x.Len() {
		fail("has a shape mismatch: %s cannot be cut into whole blocks", x.Type())
	}
	return c.transpose(x.reshaped(shape...), order...)
}

func spaceToDepth(c *Call) *Tensor {
	x, b := needRank(c.channelsLast(0), 4), c.Attrs.Get("block_size").Int()
	n, h, w, depth := x.Shape[0], x.Shape[1]/b, x.Shape[2]/b, x.Shape[3]
	return c.inDataFormat(c.regrouped(x, []int64{n, h, b, w, b, depth}, 0, 1, 3, 2, 4, 5).reshaped(n, h, w, b*b*depth))
}

func depthToSpace(c *Call) *Tensor {
	x, b := needRank(c.channelsLast(0), 4), c.Attrs.Get("block_size").Int()
	n, h, w, depth := x.Shape[0], x.Shape[1], x.Shape[2], x.Shape[3]/b/b
	return c.inDataFormat(c.regrouped(x, []int64{n, h, w, b, b, depth}, 0, 1, 3, 2, 4, 5).reshaped(n, h*b, w*b, depth))
}

// blockLayout relates a padded image to its batched form: cut into the shape fine, and transposed by order, it is that.
func blockLayout(padded, blocks []int64) (fine, order, batched []int64) {
	fine, batched = []int64{padded[0]}, withDim(padded, 0, padded[0]*ir.Product(blocks))
	var inner, outer []int64
	for i, block := range blocks {
		batched[i+1] /= block
		fine, outer, inner = append(fine, batched[i+1], block), append(outer, int64(2*i+1)), append(inner, int64(2*i+2))
	}
	return append(fine, ir.Product(padded[len(blocks)+1:])), slices.Concat(inner, []int64{0}, outer, []int64{int64(len(fine))}), batched
}

// margins returns where an image lies in its padded form, and how much larger that is along each axis.
func (c *Call) margins() (corner, extra []int64) {
	corner, extra = make([]int64, c.Inputs[0].rank()), make([]int64, c.Inputs[0].rank())
	for i, pair := 0, c.ints(2); i < len(pair)/2; i++ {
		corner[i+1], extra[i+1] = pair[2*i], pair[2*i]+pair[2*i+1]
	}
	return corner, extra
}

func spaceToBatch(c *Call) *Tensor {
	x := c.Inputs[0]
	corner, shape := c.margins()
	for axis, size := range x.Shape {
		shape[axis] += size
	}
	padded := c.zeros(x.Elem, shape...)
	whole(padded).box(corner, x.Shape).assign(whole(x))
	fine, order, batched := blockLayout(shape, c.ints(1))
	return c.regrouped(padded, fine, order...).reshaped(batched...)
}

func batchToSpace(c *Call) *Tensor {
	x, blocks := c.Inputs[0], c.ints(1)
	shape := withDim(x.Shape, 0, x.Shape[0]/ir.Product(blocks))
	for i, block := range blocks {
		shape[i+1] *= block
	}
	fine, order, _ := blockLayout(shape, blocks)
	padded := c.regrouped(x, ir.Map(order, func(axis int64) int64 { return fine[axis] }), inverse(order)...).reshaped(shape...)
	corner, size := c.margins()
	for axis := range size {
		size[axis] = shape[axis] - size[axis]
	}
	return c.copyOf(whole(padded).box(corner, size))
}

func localResponse(c *Call) *Tensor {
	x, radius := c.floats(0), int(c.Attrs.Get("depth_radius").IntOr(5))
	bias, alpha, beta, depth := c.floatAttr("bias", 1), c.floatAttr("alpha", 1), c.floatAttr("beta", 0.5), int(x.Shape[x.rank()-1])
	return c.byChannel(x, func(i, channel int) float64 {
		sum := 0.0
		for _, neighbor := range x.Floats[i-min(radius, channel) : i+min(radius+1, depth-channel)] {
			sum += neighbor * neighbor
		}
		return x.Floats[i] / math.Pow(bias+alpha*sum, beta)
	})
}
