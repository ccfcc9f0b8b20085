func.func @main(%m: memref<?x4xf32> loc("m"), %n: i32) -> f32 {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %row = memref.subview %m[%c0, 0] [1, 4] [1, 1] : memref<?x4xf32> to memref<4xf32, strided<[1], offset: ?>>
  %x = memref.load %row[%c0] : memref<4xf32, strided<[1], offset: ?>> loc(callsite("load"("a.py":1:2 to :9) at "b.py":3:4 to 5:6))
  cf.br ^head(%n, %x : i32, f32)
^body:
  %less = arith.subi %i, %one overflow<nsw> : i32 loc(fused<"cse">["p", "q"])
  %square = arith.mulf %y, %y fastmath<nnan> : f32
  cf.br ^head(%less, %square : i32, f32)
^head(%i: i32, %y: f32):
  %done = arith.cmpi sle, %i, %one : i32
  cf.cond_br %done, ^exit(%y : f32), ^body
^exit(%z: f32):
  return %z : f32
}
"demo.graph"() ({
  %late = "demo.use"(%early) : (!demo.token) -> tensor<2x!quant.uniform<i8<-127:127>:f32:0, {0.5:1, 2.0}>>
  %early = "demo.start"() {
    numbers = [-3 : si8, 300 : i16, -5 : i100, 1.5 : bf16, 0.5 : f8E4M3FN, unit, @a::@b, "s" : i32, distinct[0]<1>],
    elements = [dense<[true, false, true]> : tensor<3xi1>, dense<["a", "bc"]> : tensor<2x!demo.string>, array<i16: 1, -2>,
      dense<(1.0, -2.0)> : tensor<complex<f32>>, sparse<[[0, 1], [2, 0]], [1.0, 2.0]> : tensor<3x2xf32>,
      dense_resource<"a blob"> : tensor<2xi16>],
    types = [none, tuple<i1, index>, (f64) -> (), tensor<*xf16>, tensor<?xf32, "e">, vector<[4]x2xf32>, memref<*xi8, 1>,
      !quant.uniform<u8:f32, 0.1:3>, !quant.any<i8:f32>, !quant.calibrated<f32<-1.0:2.0>>]
  } : () -> !demo.token
}, {}) : () -> ()
{-# dialect_resources: {builtin: {"a blob": "0x1000000001000200"}}, external_resources: {tool: {on: true, note: "n"}} #-}
