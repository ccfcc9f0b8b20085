// Package tensor holds tensors in typed buffers, and the mathematics on them. It knows no op and no attribute: a
// dialect reads those, and calls the methods of Math with plain Go values.
//
// Each element is stored as its type says: an f32 as a float32, a ui8 as a uint8, a bf16 as its 16 bits, a quantized
// number as its integer. What only moves elements copies their bytes, so it keeps the payload of a NaN. Arithmetic
// widens elements to 64 bits, computes there, and rounds or wraps once as it stores the result. For +, −, ×, ÷ and
// the square root that gives the very bits of the narrow operation. A sum is more exact than on any device, whose order
// of additions is its own. Matrix products and convolutions of up to 32 bits are summed in 32, by package simd, in an
// order that is the same on every machine.
//
// A function that cannot give a result calls Fail, which unwinds to the nearest Try or Recover.
package tensor
