package tflite_test

import (
	"testing"

	"github.com/passlens/passlens/core/catalog"
)

func TestMain(m *testing.M) {
	catalog.Install()
	m.Run()
}
