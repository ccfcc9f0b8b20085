package memref_test

import (
	"testing"

	"github.com/passlens/passlens/core/catalog"
	"github.com/passlens/passlens/core/dialect/dialecttest"
)

func TestMain(m *testing.M) {
	catalog.Install()
	m.Run()
}

func TestForms(t *testing.T) { dialecttest.Forms(t, "testdata/forms.txtar") }

func TestPrograms(t *testing.T) { dialecttest.Programs(t, "testdata/programs.txtar") }
