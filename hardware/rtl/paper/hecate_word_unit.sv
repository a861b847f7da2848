// The paper's field arithmetic, on whole words that are always below P.
//
// Each operation leaves a number from -P to 2P - 1, and one shared step then brings it into range.
`default_nettype none

module hecate_word_unit #(
    parameter int Width = 256,
    parameter logic [Width-1:0] P = Width'(-256'h1_0000_03d1),  // its top bit is set
    parameter bit Karatsuba = 1'b1,
    parameter bit Pipelined = 1'b1,
    localparam int Bits = (Width + 31) / 32 * 32
) (
    input  wire logic            clk_i,
    input  wire logic            rst_ni,
    input  wire logic            issue_i,
    input  wire logic [     3:0] op_i,
    input  wire logic [     1:0] test_i,
    input  wire logic [     4:0] d_i,
    input  wire logic [Bits-1:0] a_i,
    input  wire logic [Bits-1:0] b_i,
    output logic                 ready_o,
    output logic                 flag_o,
    output logic                 flag_valid_o,
    output logic                 result_valid_o,
    output logic      [     4:0] result_d_o,
    output logic      [Bits-1:0] result_o
);
  localparam logic [Width+1:0] Modulus = {2'b00, P};

  logic [Width-1:0] a, b, product;
  logic [Width:0] quotient;
  logic [Width+1:0] sum, raw_q, shifted;
  logic multiply, divide, test, multiplied, divided, negative, unused_upper;

  assign a = Width'(a_i);
  assign b = Width'(b_i);
  assign unused_upper = ^(b_i >> Width);
  assign multiply = issue_i && op_i == hecate_pkg::OpMul;
  assign divide = issue_i && op_i == hecate_pkg::OpDiv;
  assign test = issue_i && op_i == hecate_pkg::OpTest;

  hecate_add_or_subtract #(
      .Bits(Width + 1)
  ) u_adder (
      .a_i(op_i == hecate_pkg::OpLoad ? '0 : {1'b0, a}),
      .b_i({1'b0, b}),
      .subtract_i(op_i == hecate_pkg::OpSub),
      .result_o(sum)
  );

  hecate_word_multiplier #(
      .Width(Width),
      .P(P),
      .Karatsuba(Karatsuba),
      .Pipelined(Pipelined)
  ) u_multiplier (
      .clk_i,
      .rst_ni,
      .start_i(multiply),
      .a_i(a),
      .b_i(b),
      .done_o(multiplied),
      .product_o(product)
  );

  hecate_divider #(
      .Width(Width),
      .P(P)
  ) u_divider (
      .clk_i,
      .rst_ni,
      .start_i(divide),
      .a_i(a),
      .b_i(b),
      .done_o(divided),
      .quotient_o(quotient)
  );

  assign negative = raw_q[Width+1];
  assign shifted = raw_q + (negative ? Modulus : -Modulus);
  assign result_o = shifted[Width+1] ? Bits'(raw_q[Width-1:0]) : Bits'(shifted[Width-1:0]);
  assign flag_valid_o = 1'b1;

  always_ff @(posedge clk_i) begin
    raw_q <= multiplied ? {2'b00, product} : divided ? {quotient[Width], quotient} : sum;
    if (ready_o) result_d_o <= d_i;
    if (test) flag_o <= test_i == hecate_pkg::TestZero ? a == '0 : a_i >= Bits'(P);
    ready_o <= !rst_ni || multiplied || divided || (ready_o && !multiply && !divide);
    result_valid_o <= rst_ni && (multiplied || divided || (issue_i && op_i <= hecate_pkg::OpLoad));
  end
endmodule

`default_nettype wire
