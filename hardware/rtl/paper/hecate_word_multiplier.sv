// a b modulo P, below 2^Width but not always below P.
//
// It joins the halves' products, then folds the upper word down by 2^Width = 2^Width - P until
// none is left: two or three times for secp256k1, and the number depends on the data.
`default_nettype none

module hecate_word_multiplier #(
    parameter int Width = 256,
    parameter logic [Width-1:0] P = Width'(-256'h1_0000_03d1),  // within 2^62 of 2^Width
    parameter bit Karatsuba = 1'b1,
    parameter bit Pipelined = 1'b1
) (
    input  wire logic             clk_i,
    input  wire logic             rst_ni,
    input  wire logic             start_i,
    input  wire logic [Width-1:0] a_i,
    input  wire logic [Width-1:0] b_i,
    output logic                  done_o,
    output logic      [Width-1:0] product_o
);
  localparam int Half = Width / 2;
  localparam logic [Width-1:0] MinusP = -P;
  localparam logic [63:0] Wrap = 64'(MinusP);
  localparam int FoldBits = Width + $clog2(Wrap + 1) + 1;

  logic [Width:0] half_product, middle_q, low_q;
  logic [Width-1:0] high_q;
  logic [FoldBits-1:0] wrapped, folded;
  logic [1:0] part;
  logic valid, subtract, unused_low, joining_q, folding_q;
  logic [Width:0] middle_d;

  hecate_half_products #(
      .Width(Width),
      .Karatsuba(Karatsuba),
      .Pipelined(Pipelined)
  ) u_halves (
      .clk_i,
      .rst_ni,
      .start_i,
      .a_i,
      .b_i,
      .valid_o(valid),
      .part_o(part),
      .product_o(half_product)
  );

  hecate_times_constant #(
      .InBits  (Width + 1),
      .OutBits (FoldBits),
      .Constant(Wrap)
  ) u_wrap (
      .x_i({1'b0, high_q}),
      .product_o(wrapped)
  );

  assign subtract = Karatsuba && !part[1];
  assign {middle_d, unused_low} =
      {middle_q, 1'b1} + ({half_product, 1'b0} ^ {(Width + 2) {subtract}});
  assign folded = wrapped + FoldBits'(low_q);
  assign done_o = folding_q && high_q == '0 && !low_q[Width];
  assign product_o = low_q[Width-1:0];

  always_ff @(posedge clk_i) begin
    if (start_i) middle_q <= '0;
    else if (valid && (Karatsuba || part[1])) middle_q <= middle_d;

    if (joining_q) begin
      low_q[Width:Half] <= low_q[Width:Half] + {1'b0, middle_q[Half-1:0]};
      high_q <= high_q + Width'(middle_q[Width:Half]);
    end else if (folding_q) begin
      low_q  <= {1'b0, folded[Width-1:0]};
      high_q <= Width'(folded[FoldBits-1:Width]);
    end else if (valid) begin
      if (part == 2'd0) low_q <= {1'b0, half_product[Width-1:0]};
      if (part == 2'd1) high_q <= half_product[Width-1:0];
    end

    joining_q <= rst_ni && valid && part == (Karatsuba ? 2'd2 : 2'd3);
    folding_q <= rst_ni && (joining_q || (folding_q && !done_o));
  end
endmodule

`default_nettype wire
