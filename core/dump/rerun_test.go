package dump

import (
	"slices"
	"testing"

	"github.com/passlens/passlens/core/read"
)

func TestTwoLogsOfOnePipelineAreKeptApart(t *testing.T) {
	log := func(name string, passes ...string) read.File {
		file := read.File{Name: name}
		for i, pass := range passes {
			file.Text += entry("After P ("+pass+")", module(function("f", i)))
		}
		return file
	}
	for _, c := range []struct {
		files []read.File
		want  []string
	}{
		{[]read.File{log("1.log", "a", "b"), log("2.log", "a", "c"), log("3.log", "a", "b")},
			[]string{"1.log", "2.log", "3.log"}},
		{[]read.File{log("1.log", "a", "b"), log("2.log", "c", "d")}, []string{"f"}},
		{[]read.File{log("1.mlir", "a"), log("2.mlir", "a")}, []string{"f"}},
	} {
		contents, err := contentsOf(read.Files(c.files...))
		if err != nil || !slices.Equal(contents.Names(), c.want) {
			t.Errorf("got the modules %v and %v, want %v", contents.Names(), err, c.want)
		}
	}
}
