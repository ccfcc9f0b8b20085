package read

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

const liteHead, savedHead = "\x1c\x00\x00\x00TFL3", "\x08\x01\x12\x05"

func TestFormatsThatAreNotReadAreNamed(t *testing.T) {
	for want, file := range map[string]File{
		".export(":         {Name: "m.keras", Text: "PK\x03\x04"},
		"Keras model (":    {Name: "m.zip", Text: "PK\x03\x04 metadata.json{\"keras_version\": \"3.9\"}"},
		"HDF5":             {Name: "m.h5", Text: "\x89HDF\r\n\x1a\n"},
		"iree-import-onnx": {Name: "m.onnx", Text: "\x08\x0a\x12\x07pytorch"},
		"PyTorch":          {Name: "m.pt", Text: "PK\x03\x04 archive/data.pkl"},
		"GGUF":             {Name: "m.gguf", Text: "GGUF\x03\x00"},
		"safetensors":      {Name: "m", Text: "\x40\x00\x00\x00\x00\x00\x00\x00{\"w\":"},
	} {
		if _, err := Files(file); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q in it", file.Name, err, want)
		}
	}
}

func TestWhichFilesOfAFolderAreTaken(t *testing.T) {
	// Variables may begin as compressed files and texts in UTF-16 do.
	variables := map[string]string{"variables/variables.index": "\xff\xfeab", "variables/variables.data-0": "\x1f\x8bc"}
	saved := map[string]string{"saved_model.pb": savedHead, "notes.txt": "notes", "fingerprint.pb": "\x08"}
	for name, text := range variables {
		saved[name] = text
	}
	for _, c := range []struct {
		folder     map[string]string
		passedOver []string
	}{
		{saved, nil},
		{map[string]string{"a.tflite": liteHead, "b.tflite": liteHead}, nil},
		{map[string]string{"a.tflite": liteHead, "input.mlir": "module {}"}, []string{"a.tflite"}},
	} {
		folder := fstest.MapFS{}
		for name, text := range c.folder {
			folder[name] = &fstest.MapFile{Data: []byte(text)}
		}
		bundle, err := Folder(folder)
		if err != nil || !slices.Equal(bundle.PassedOver, c.passedOver) {
			t.Fatalf("passed over %v, want %v: %v", bundle.PassedOver, c.passedOver, err)
		}
		for _, file := range bundle.Files {
			if file.Text != c.folder[file.Name] {
				t.Errorf("%s has become %q", file.Name, file.Text)
			}
		}
	}
}
