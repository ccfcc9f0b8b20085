func.func @main(%a: memref<128x128xf32>, %b: memref<128x128xf32>, %c: memref<128x128xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 128 : index
  scf.for %i = %c0 to %n step %c1 {
    scf.for %j = %c0 to %n step %c1 {
      scf.for %k = %c0 to %n step %c1 {
        %x = memref.load %a[%i, %k] : memref<128x128xf32>
        %y = memref.load %b[%k, %j] : memref<128x128xf32>
        %old = memref.load %c[%i, %j] : memref<128x128xf32>
        %p = arith.mulf %x, %y : f32
        %new = arith.addf %old, %p : f32
        memref.store %new, %c[%i, %j] : memref<128x128xf32>
      }
    }
  }
  return
}
