//go:build !amd64 && !js

package simd

func findUnit() *unit { return nil }
