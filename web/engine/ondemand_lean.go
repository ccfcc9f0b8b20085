//go:build lean

package engine

import "github.com/passlens/passlens/core/lean"

func onDemand() []handler { return nil }

func unknown(string) error { return lean.Lack() }
