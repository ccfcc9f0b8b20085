//go:build js

// Package worker ties web/engine to web/browser/worker.ts.
package worker

import (
	"errors"
	"io"
	"syscall/js"

	"github.com/passlens/passlens/core/lean"
	"github.com/passlens/passlens/core/project"
	"github.com/passlens/passlens/core/read"
	"github.com/passlens/passlens/web/engine"
	"github.com/passlens/passlens/web/protocol"
)

// Start defines the functions that the worker calls.
func Start() {
	collector := new(collector)
	collector.keepPacing()
	var e engine.Engine
	js.Global().Set("passlensEngine", js.FuncOf(func(_ js.Value, arguments []js.Value) any {
		files := filesOf(arguments[2])
		method := arguments[0].String()
		var reply engine.Reply
		call := func() { reply = e.Call(method, []byte(arguments[1].String()), files) }
		if len(files) > 0 {
			collector.whileReading(call)
		} else {
			call()
		}
		if method == string(protocol.Follow) {
			collector.expected = 0
		} else if method == string(protocol.Open) && !reply.Failed {
			collector.expectTreeOf(e.InputBytes())
		}
		return map[string]any{
			"json": Array(reply.JSON), "bytes": Array(reply.Bytes), "failed": reply.Failed, "lacked": lean.Lacked(),
		}
	}))
	js.Global().Set("passlensWanted", js.FuncOf(func(_ js.Value, arguments []js.Value) any {
		return project.Wanted(arguments[0].String())
	}))
	js.Global().Set("passlensReadLater", js.FuncOf(func(_ js.Value, arguments []js.Value) any {
		return read.IsReadLater(arguments[0].String(), int64(arguments[1].Float()))
	}))
}

func filesOf(list js.Value) []project.File {
	files := make([]project.File, list.Length())
	for i := range files {
		file := list.Index(i)
		files[i].Name = file.Get("name").String()
		data := file.Get("data")
		if data.IsUndefined() {
			files[i].Large = io.NewSectionReader(inPlace{file}, 0, int64(file.Get("size").Float()))
			continue
		}
		files[i].Data = make([]byte, data.Length())
		js.CopyBytesToGo(files[i].Data, data)
	}
	return files
}

// inPlace is a file of web/browser/inplace.ts.
type inPlace struct{ file js.Value }

func (f inPlace) ReadAt(into []byte, offset int64) (int, error) {
	bytes := f.file.Call("read", offset, len(into))
	if bytes.Type() == js.TypeString {
		return 0, errors.New(bytes.String())
	}
	return js.CopyBytesToGo(into, bytes), nil
}

var uint8Array = js.Global().Get("Uint8Array")

// Array returns a copy of some bytes for JavaScript.
func Array(data []byte) js.Value {
	array := uint8Array.New(len(data))
	js.CopyBytesToJS(array, data)
	return array
}
