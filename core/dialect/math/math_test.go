package maths_test

import (
	"testing"

	"github.com/passlens/passlens/core/catalog"
	"github.com/passlens/passlens/core/dialect/dialecttest"
)

func TestMain(m *testing.M) {
	catalog.Install()
	m.Run()
}

func TestPrograms(t *testing.T) { dialecttest.Programs(t, "testdata/programs.txtar") }
