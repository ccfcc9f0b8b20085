package vector_test

import (
	"testing"

	"github.com/passlens/passlens/core/catalog"
	"github.com/passlens/passlens/core/dialect/array/arraytest"
)

func TestMain(m *testing.M) {
	catalog.Install()
	m.Run()
}

func TestForms(t *testing.T) { arraytest.Forms(t, "testdata/forms.txtar") }

func TestMangledForms(t *testing.T) { arraytest.Mangled(t, "testdata/forms.txtar") }

func TestPrograms(t *testing.T) { arraytest.Programs(t, "testdata/programs.txtar") }
