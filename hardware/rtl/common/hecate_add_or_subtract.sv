// a + b or a - b, signed, on a single carry chain: the spare low bit brings the carry in.
`default_nettype none

module hecate_add_or_subtract #(
    parameter int Bits = 18
) (
    input  wire logic [Bits-1:0] a_i,
    input  wire logic [Bits-1:0] b_i,
    input  wire logic            subtract_i,
    output logic      [  Bits:0] result_o
);
  logic unused_low;
  assign {result_o, unused_low} =
      {a_i[Bits-1], a_i, 1'b1} + ({b_i[Bits-1], b_i, 1'b0} ^ {(Bits + 2) {subtract_i}});
endmodule

`default_nettype wire
