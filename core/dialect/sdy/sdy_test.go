package sdy_test

import (
	"os"
	"testing"

	"github.com/passlens/passlens/core/catalog"
	"github.com/passlens/passlens/core/dialect/dialecttest"
)

func TestMain(m *testing.M) {
	catalog.Install()
	os.Exit(m.Run())
}

func TestForms(t *testing.T) { dialecttest.Forms(t, "testdata/forms.txtar") }
