// Programs that need a machine. Each gives case.results, as worked out from the specifications.

module attributes {case.name = "a reducer that uses a value from outside", case.results = [dense<12> : tensor<i32>]} {
  func.func @main() -> tensor<i32> {
    %x = stablehlo.iota dim = 0 : tensor<3xi32>
    %one = stablehlo.constant dense<1> : tensor<i32>
    %two = stablehlo.add %one, %one : tensor<i32>
    %0 = stablehlo.reduce(%x init: %one) across dimensions = [0] : (tensor<3xi32>, tensor<i32>) -> tensor<i32>
     reducer(%a: tensor<i32>, %b: tensor<i32>) {
      %1 = stablehlo.multiply %a, %two : tensor<i32>
      %2 = stablehlo.add %1, %b : tensor<i32>
      stablehlo.return %2 : tensor<i32>
    }
    return %0 : tensor<i32>
  }
}

module attributes {case.name = "tuples, tokens, branches and futures", case.results = [dense<-3> : tensor<i32>]} {
  func.func @main() -> tensor<i32> {
    %token = stablehlo.create_token : !stablehlo.token
    %three = stablehlo.constant dense<3> : tensor<i32>
    %pair = stablehlo.tuple %token, %three : tuple<!stablehlo.token, tensor<i32>>
    %x = stablehlo.get_tuple_element %pair[1] : (tuple<!stablehlo.token, tensor<i32>>) -> tensor<i32>
    %0 = "stablehlo.case"(%x) ({
      stablehlo.return %x : tensor<i32>
    }, {
      %1 = stablehlo.negate %x : tensor<i32>
      stablehlo.return %1 : tensor<i32>
    }) : (tensor<i32>) -> tensor<i32>
    %future = "stablehlo.async_start"(%0) ({
    ^bb0(%y: tensor<i32>):
      stablehlo.return %y : tensor<i32>
    }) : (tensor<i32>) -> !stablehlo.future<tensor<i32>>
    %2 = "stablehlo.async_done"(%future) : (!stablehlo.future<tensor<i32>>) -> tensor<i32>
    return %2 : tensor<i32>
  }
}

module attributes {
  case.name = "a scan from the end", case.results = [dense<[3, 3, 2]> : tensor<3xi32>, dense<3> : tensor<i32>]
} {
  func.func @main() -> (tensor<3xi32>, tensor<i32>) {
    %x = stablehlo.iota dim = 0 : tensor<3xi32>
    %zero = stablehlo.constant dense<0> : tensor<i32>
    %0:2 = chlo.scan(%x) inits (%zero) dimension=0 attributes {is_reverse = true} {
    ^bb0(%input: tensor<i32>, %carry: tensor<i32>):
      %1 = stablehlo.add %input, %carry : tensor<i32>
      stablehlo.return %1, %1 : tensor<i32>, tensor<i32>
    } : (tensor<3xi32>, tensor<i32>) -> (tensor<3xi32>, tensor<i32>)
    return %0#0, %0#1 : tensor<3xi32>, tensor<i32>
  }
}

!half = !quant.uniform<i8:f32, 0.5:-3>
!whole = !quant.uniform<u8:f32, 1.0:10>
module attributes {case.name = "quantized numbers", case.results = [dense<[4.0, 2.0]> : tensor<2xf32>]} {
  func.func @main() -> tensor<2xf32> {
    %x = stablehlo.constant() <{value = dense<[0, 1]> : tensor<2xi8>}> : () -> tensor<2x!half>
    %0 = stablehlo.multiply %x, %x : (tensor<2x!half>, tensor<2x!half>) -> tensor<2x!whole>
    %1 = stablehlo.reverse %0, dims = [0] : tensor<2x!whole>
    %2 = stablehlo.uniform_dequantize %1 : (tensor<2x!whole>) -> tensor<2xf32>
    return %2 : tensor<2xf32>
  }
}

module attributes {case.name = "uniform numbers stay below their bound", case.results = [dense<1.0> : tensor<64xbf16>]} {
  func.func @main() -> tensor<64xbf16> {
    %a = stablehlo.constant dense<1.0> : tensor<bf16>
    %b = stablehlo.constant dense<1.0078125> : tensor<bf16>
    %shape = stablehlo.constant dense<64> : tensor<1xi64>
    %0 = stablehlo.rng %a, %b, %shape, distribution = UNIFORM : (tensor<bf16>, tensor<bf16>, tensor<1xi64>) -> tensor<64xbf16>
    return %0 : tensor<64xbf16>
  }
}
