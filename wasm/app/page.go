//go:build js

package main

import (
	"encoding/json"
	"runtime/debug"
	"strings"
	"syscall/js"
	"unsafe"

	"github.com/passlens/passlens/wasm/worker"
	"github.com/passlens/passlens/web/scene/display"
	"github.com/passlens/passlens/web/ui"
	"github.com/passlens/passlens/web/ui/host"
)

// startPage ties web/ui to the host that web/browser/main.ts defines.
func startPage(page js.Value) {
	// A collection stops the page, and the heap is small.
	debug.SetGCPercent(400)
	app := ui.New(browser{page})
	js.Global().Set("passlensEvent", js.FuncOf(func(_ js.Value, arguments []js.Value) any {
		var event host.Event
		return json.Unmarshal([]byte(arguments[0].String()), &event) == nil && app.Handle(event)
	}))
}

type browser struct{ page js.Value }

func (b browser) Send(method string, request, bytes []byte, done func(host.Reply)) {
	if done == nil {
		b.page.Call("send", method, string(request), worker.Array(bytes))
		return
	}
	var callback js.Func
	callback = js.FuncOf(func(_ js.Value, arguments []js.Value) any {
		callback.Release()
		if reply := arguments[0]; reply.IsNull() {
			done(host.Reply{})
		} else {
			data := make([]byte, reply.Get("bytes").Length())
			js.CopyBytesToGo(data, reply.Get("bytes"))
			text := []byte(reply.Get("json").String())
			done(host.Reply{JSON: text, Bytes: data, Failed: reply.Get("failed").Bool()})
		}
		return nil
	})
	b.page.Call("send", method, string(request), worker.Array(bytes), callback)
}

// Paint joins the strings, since each value that crosses to JavaScript costs a call.
func (b browser) Paint(list *display.List) {
	codes := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(list.Codes))), 4*len(list.Codes))
	var texts strings.Builder
	for _, text := range list.Strings {
		texts.WriteString(strings.ReplaceAll(text, "\x00", "?") + "\x00")
	}
	b.page.Call("paint", worker.Array(codes), texts.String())
}
