// The instruction set that all cores share. `microcode/isa.py` reads these values.
//
// An instruction is {operation[3:0], d[4:0], a[4:0], b[6:0]}. `d` and `a` name registers; `b` names
// a register or, with its top bit set, a constant. Control instructions keep a condition in `d`,
// and an address, a count or an error code in {a, b}.
`default_nettype none

package hecate_pkg;
  // Each core uses a part of the set.
  // verilator lint_off UNUSEDPARAM
  localparam logic [3:0] OpAdd = 4'd0;  // d = a + b
  localparam logic [3:0] OpSub = 4'd1;  // d = a - b
  localparam logic [3:0] OpLoad = 4'd2;  // d = b
  localparam logic [3:0] OpSelect = 4'd3;  // d = flag ? a : b; the sequencer makes it a load
  localparam logic [3:0] OpMul = 4'd4;  // d = a b
  localparam logic [3:0] OpMulHadamard = 4'd5;  // in fours: the transform of the four products
  localparam logic [3:0] OpDiv = 4'd6;  // d = a / b, or 0 if b = 0
  localparam logic [3:0] OpNormalize = 4'd7;  // d = a, in [0, p) as the bus shows it
  localparam logic [3:0] OpTest = 4'd8;  // flag = the test in b[1:0], of a
  localparam logic [3:0] OpJump = 4'd9;
  localparam logic [3:0] OpCall = 4'd10;
  localparam logic [3:0] OpReturn = 4'd11;
  localparam logic [3:0] OpCount = 4'd12;  // set the loop counter
  localparam logic [3:0] OpTopBit = 4'd13;  // say which bit of the scalar comes first
  localparam logic [3:0] OpNextBit = 4'd14;  // take the next lower bit and jump, if there is one
  localparam logic [3:0] OpStop = 4'd15;  // report the error code if the condition holds

  localparam logic [1:0] TestZero = 2'd0;  // a = 0 mod p
  localparam logic [1:0] TestTooLarge = 2'd1;  // a, as the bus wrote it, is p or more
  localparam logic [1:0] TestOdd = 2'd2;  // a mod p is odd

  localparam logic [2:0] IfAlways = 3'd0;
  localparam logic [2:0] IfBit = 3'd1;  // the scalar's current bit is set
  localparam logic [2:0] IfCount = 3'd2;  // the loop counter is not zero; it counts down
  localparam logic [2:0] IfFlag = 3'd4;
  localparam logic [2:0] IfNotFlag = 3'd5;
  // verilator lint_on UNUSEDPARAM
endpackage

`default_nettype wire
