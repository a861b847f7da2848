// Brings an element into [0, p), p = 2^Width - Wrap, a limb a cycle and in constant time.
//
// Each of four passes propagates carries, and what leaves the top enters the next pass times Wrap.
// After two, the value w is in [0, 2^Width). The third adds Wrap, which overflows exactly if
// w >= p; if it did not, the fourth takes Wrap off again.
`default_nettype none

module hecate_limb_normalizer #(
    parameter int Width = 256,
    parameter logic [63:0] Wrap = 64'h1_0000_03d1,
    localparam int Limbs = (Width + 15) / 16
) (
    input  wire logic                clk_i,
    input  wire logic                rst_ni,
    input  wire logic                start_i,
    input  wire logic [18*Limbs-1:0] limbs_i,
    output logic                     busy_o,
    output logic                     done_o,     // the last busy cycle; the outputs hold in it
    output logic      [18*Limbs-1:0] limbs_o,
    output logic                     zero_o,
    output logic                     reduced_o   // some pass overflowed
);
  localparam int TopBits = Width - 16 * (Limbs - 1);
  localparam int CarryBits = Wrap[32] ? 36 : 20;

  logic [4:0] step_q;
  logic [1:0] pass_q;
  logic signed [CarryBits-1:0] carry_q, sum;
  logic [CarryBits-1:0] wrapped;
  logic [15:0] digit;
  logic [3:0] bias;
  logic top, between;

  assign top = step_q == 5'(Limbs - 1);
  assign between = step_q == 5'(Limbs);
  assign done_o = between && pass_q == 2'd3;
  assign sum = carry_q + CarryBits'($signed(limbs_o[17:0]));
  assign digit = top ? 16'(sum[TopBits-1:0]) : sum[15:0];
  assign bias = pass_q == 2'd1 ? 4'd1 : pass_q == 2'd2 ? -4'd1 : 4'd0;

  hecate_times_constant #(
      .InBits  (4),
      .OutBits (CarryBits),
      .Constant(Wrap)
  ) u_wrap (
      .x_i(carry_q[3:0] + bias),
      .product_o(wrapped)
  );

  always_ff @(posedge clk_i) begin
    if (!busy_o) begin
      limbs_o <= limbs_i;
      carry_q <= '0;
      reduced_o <= 1'b0;
      zero_o <= 1'b1;
    end else if (between) begin
      carry_q <= wrapped;
      reduced_o <= reduced_o || carry_q[3:0] != '0;
      zero_o <= 1'b1;
    end else begin
      limbs_o <= {2'b00, digit, limbs_o[18*Limbs-1:18]};
      carry_q <= top ? sum >>> TopBits : sum >>> 16;
      zero_o  <= zero_o && digit == '0;
    end

    if (!rst_ni) begin
      busy_o <= 1'b0;
      step_q <= '0;
      pass_q <= '0;
    end else if (busy_o) begin
      busy_o <= !done_o;
      step_q <= between ? '0 : step_q + 5'd1;
      if (between) pass_q <= pass_q + 2'd1;
    end else begin
      busy_o <= start_i;
    end
  end
endmodule

`default_nettype wire
