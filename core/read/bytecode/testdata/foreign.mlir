func.func @main(%x: complex<f32>, %q: tensor<2x2x!quant.uniform<i8:f32:{0:1}, {{2.0}, {3.0}}>>) -> complex<f32> {
  %0 = complex.add %x, %x fastmath<nnan> : complex<f32>
  return %0 : complex<f32>
}
