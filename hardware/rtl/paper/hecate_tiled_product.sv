// a b, unsigned and combinational, from tiles of 24 by 17 bits that each fit one DSP block.
//
// Every other tile in a row can stand side by side, so a row adds only two terms to the sum. Left
// to cut a wide product itself, yosys 0.23 chains the adders and leaves DSP cascades unconnected.
`default_nettype none

module hecate_tiled_product #(
    parameter int ABits = 129,
    parameter int BBits = 33
) (
    input  wire logic [      ABits-1:0] a_i,
    input  wire logic [      BBits-1:0] b_i,
    output logic      [ABits+BBits-1:0] product_o
);
  localparam int Bits = ABits + BBits;
  localparam int Pairs = (ABits + 47) / 48;
  localparam int Rows = (BBits + 16) / 17;

  logic [48*Pairs-1:0] a;
  logic [17*Rows-1:0] b;
  assign a = (48 * Pairs)'(a_i);
  assign b = (17 * Rows)'(b_i);

  for (genvar t = 0; t < 2 * Rows; t++) begin : gen_term
    localparam int Row = t / 2;
    localparam int Offset = t % 2 * 24;
    logic [48*Pairs-1:0] tiles;
    logic [Bits-1:0] term, sum;
    logic unused_upper;

    for (genvar p = 0; p < Pairs; p++) begin : gen_tile
      assign tiles[48*p+:48] = a[48*p+Offset+:24] * b[17*Row+:17];
    end
    assign term = Bits'(tiles) << Offset + 17 * Row;
    assign unused_upper = ^(tiles >> Bits);
    if (t == 0) begin : gen_first
      assign sum = term;
    end else begin : gen_later
      assign sum = gen_term[t-1].sum + term;
    end
  end

  assign product_o = gen_term[2*Rows-1].sum;
endmodule

`default_nettype wire
