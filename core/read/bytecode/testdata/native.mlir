func.func @main(%p: !llvm.ptr, %i: i64, %j: index) {
  %0 = llvm.add %i, %i overflow<nsw, nuw> : i64
  %1 = llvm.getelementptr inbounds %p[%0] : (!llvm.ptr, i64) -> !llvm.ptr, f32
  %2 = affine.linearize_index disjoint [%j, %j] by (2, 4) : index
  "demo.unregistered"() <{kind = 3}> {other} : () -> ()
  return
}
