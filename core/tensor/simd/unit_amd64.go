package simd

import (
	"golang.org/x/sys/cpu"

	"github.com/passlens/passlens/core/tensor/simd/code"
)

//go:noescape
func runAVX2(kernel code.Kernel, arguments *code.Arguments)

var avx2 = &unit{lanes: code.AVX2Lanes, run: func(kernel code.Kernel, arguments code.Arguments) bool {
	runAVX2(kernel, &arguments)
	return hasMetNaN(&arguments)
}}

func findUnit() *unit {
	if cpu.X86.HasAVX2 {
		return avx2
	}
	return nil
}
