package display

import (
	"slices"
	"testing"
)

func TestShortenKeepsWhatTellsPathsApart(t *testing.T) {
	for text, want := range map[string]string{
		"/job:localhost/replica:0/task:0/device:TPU:1":            "…ica:0/task:0/device:TPU:1",
		`device = "/job:localhost/replica:0/task:0/device:TPU:1"`: `device = "…0/device:TPU:1"`,
		"tf.TPUExecuteAndUpdateVariables":                         "tf.TPUExecuteAndUpdateVar…",
		"/device:CPU:0":                                           "/device:CPU:0",
	} {
		if got := Shorten(text, 26); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestARegionThatGrowsFromASliverHasNoNegativeSize(t *testing.T) {
	region := func(width float32) *Picture {
		box := Box{Rect: Rect{0, 0, width, 200}, Op: 1, Parent: -1, Kind: Open, Title: 1}
		return &Picture{Width: width, Height: 200, Boxes: []Box{box}, Texts: []string{"", "tf_device.cluster"}}
	}
	view := View{Zoom: 1, Width: 800, Height: 600}
	for tenths := range 10 {
		var list List
		region(400).DrawBetween(&list, region(2), view, view, float64(tenths)/10, Emphasis{})
		for code, arguments := range list.Instructions() {
			if code == OpRect && slices.Min(arguments[2:]) < 0 {
				t.Errorf("after %d tenths a rectangle is %v", tenths, arguments)
			}
		}
	}
}
