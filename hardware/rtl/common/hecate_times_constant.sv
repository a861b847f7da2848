// x times a sparse constant, by shifts and additions (its non-adjacent form), so as to use no DSP.
// x is signed; the product is taken modulo 2^OutBits.
`default_nettype none

module hecate_times_constant #(
    parameter int InBits = 22,
    parameter int OutBits = 33,
    parameter logic [63:0] Constant = 64'd977  // below 2^62
) (
    input  wire logic [ InBits-1:0] x_i,
    output logic      [OutBits-1:0] product_o
);
  localparam logic [63:0] Thrice = 64'd3 * Constant;
  localparam logic [63:0] Plus = (Thrice & ~Constant) >> 1;
  localparam logic [63:0] Minus = (Constant & ~Thrice) >> 1;

  logic [OutBits-1:0] x;
  assign x = OutBits'($signed(x_i));

  always_comb begin
    product_o = '0;
    for (int i = 63; i >= 0; i--) begin
      if (Plus[i]) product_o = product_o + (x << i);
      if (Minus[i]) product_o = product_o - (x << i);
    end
  end
endmodule

`default_nettype wire
