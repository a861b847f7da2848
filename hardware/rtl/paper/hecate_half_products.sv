// The products of two numbers' halves, four cycles each: a0 b0, a1 b1, and then either
// (a0 + a1)(b0 + b1), which is Karatsuba's method, or a0 b1 and a1 b0.
//
// The pipeline puts registers after the choice of operands, the multiplication and the sum.
`default_nettype none

module hecate_half_products #(
    parameter int Width = 256,  // even
    parameter bit Karatsuba = 1'b1,
    parameter bit Pipelined = 1'b1
) (
    input  wire logic             clk_i,
    input  wire logic             rst_ni,
    input  wire logic             start_i,
    input  wire logic [Width-1:0] a_i,
    input  wire logic [Width-1:0] b_i,
    output logic                  valid_o,
    output logic      [      1:0] part_o,
    output logic      [  Width:0] product_o  // modulo 2^(Width + 1), which the middle term fits
);
  localparam int Half = Width / 2;
  localparam int Bits = Karatsuba ? Half + 1 : Half;
  localparam int Digit = (Bits + 3) / 4;
  localparam logic [3:0] LastStep = Karatsuba ? 4'd11 : 4'd15;

  logic [Half-1:0] a0_q, a1_q, b0_q, b1_q;
  logic [Bits-1:0] a_sum_q, b_sum_q, x, x_chosen;
  logic [4*Digit-1:0] y;
  logic [Digit-1:0] digit_chosen;
  logic [3:0] step_q, step_chosen, step_multiplied;  // {part, digit}
  logic running_q, chosen, multiplied;

  always_ff @(posedge clk_i) begin
    if (start_i) {a1_q, a0_q, b1_q, b0_q} <= {a_i, b_i};
    if (running_q) begin
      a_sum_q <= Bits'(a0_q) + Bits'(a1_q);
      b_sum_q <= Bits'(b0_q) + Bits'(b1_q);
    end
    running_q <= rst_ni && (start_i || (running_q && step_q != LastStep));
    step_q <= running_q ? step_q + 4'd1 : '0;
  end

  always_comb begin
    x = step_q[2] ? Bits'(a1_q) : Bits'(a0_q);
    y = step_q[2] ^ (step_q[3] && !Karatsuba) ? (4 * Digit)'(b1_q) : (4 * Digit)'(b0_q);
    if (Karatsuba && step_q[3]) begin
      x = a_sum_q;
      y = (4 * Digit)'(b_sum_q);
    end
  end

  logic [Digit-1:0] digit;
  always_comb begin
    case (step_q[1:0])
      2'd0: digit = y[0+:Digit];
      2'd1: digit = y[Digit+:Digit];
      2'd2: digit = y[2*Digit+:Digit];
      default: digit = y[3*Digit+:Digit];
    endcase
  end

  hecate_stage #(
      .Bits(4 + Bits + Digit),
      .Registered(Pipelined)
  ) u_chosen (
      .clk_i,
      .rst_ni,
      .valid_i(running_q),
      .data_i ({step_q, x, digit}),
      .valid_o(chosen),
      .data_o ({step_chosen, x_chosen, digit_chosen})
  );

  logic [Bits+Digit-1:0] row, row_multiplied, sum;
  logic [Bits-1:0] upper_q;
  logic [3*Digit-1:0] lower_q;

  hecate_tiled_product #(
      .ABits(Bits),
      .BBits(Digit)
  ) u_product (
      .a_i(x_chosen),
      .b_i(digit_chosen),
      .product_o(row)
  );

  hecate_stage #(
      .Bits(4 + Bits + Digit),
      .Registered(Pipelined)
  ) u_multiplied (
      .clk_i,
      .rst_ni,
      .valid_i(chosen),
      .data_i ({step_chosen, row}),
      .valid_o(multiplied),
      .data_o ({step_multiplied, row_multiplied})
  );

  assign sum = row_multiplied + (Bits + Digit)'(upper_q);
  always_ff @(posedge clk_i) begin
    upper_q <= multiplied && step_multiplied[1:0] != 2'd3 ? sum[Digit+:Bits] : '0;
    if (multiplied) lower_q <= {sum[Digit-1:0], lower_q[3*Digit-1:Digit]};
  end

  hecate_stage #(
      .Bits(Width + 3),
      .Registered(Pipelined)
  ) u_summed (
      .clk_i,
      .rst_ni,
      .valid_i(multiplied && step_multiplied[1:0] == 2'd3),
      .data_i ({step_multiplied[3:2], (Width + 1)'({sum, lower_q})}),
      .valid_o,
      .data_o ({part_o, product_o})
  );
endmodule

`default_nettype wire
