func.func @scale(%a: i32) -> i32 {
  %two = arith.constant 2 : i32
  %three = arith.constant 3 : i32
  %x = arith.addi %a, %two : i32
  %y = arith.addi %x, %three : i32
  %z = arith.muli %y, %a : i32
  return %z : i32
}
func.func @square(%a: i32) -> i32 {
  %x = arith.muli %a, %a : i32
  return %x : i32
}
