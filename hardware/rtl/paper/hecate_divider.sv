// a / b modulo the odd prime P, as a signed number from -P to P; 0 if b is 0.
//
// The paper's Euclid needs a long division at every step. This is its binary plus-minus form (Brent
// and Kung; Takagi), a step a cycle. It keeps u b = x a and v b = y a while it drives x to 0, which
// leaves y = 1 or -1. The time depends on b.
`default_nettype none

module hecate_divider #(
    parameter int Width = 256,
    parameter logic [Width-1:0] P = Width'(-256'h1_0000_03d1)
) (
    input  wire logic             clk_i,
    input  wire logic             rst_ni,
    input  wire logic             start_i,
    input  wire logic [Width-1:0] a_i,
    input  wire logic [Width-1:0] b_i,
    output logic                  done_o,
    output logic      [  Width:0] quotient_o
);
  localparam int SumBits = Width + 3;
  localparam int LeadBits = $clog2(Width) + 3;
  localparam logic [SumBits-1:0] Once = SumBits'(P);

  logic [Width:0] x_q, y_q, u_q, v_q;  // signed
  logic [LeadBits-1:0] lead_q;  // signed: about how many bits x has more than y
  logic running_q;

  // An odd x takes y or -y, whichever makes it a multiple of 4. The same is done to u, with the
  // multiple of P that lets it be divided too.
  logic odd, subtract, halve, swap;
  logic [1:0] residue;
  logic [SumBits-1:0] y_term, v_term, multiple, x_sum, u_sum;
  assign odd = x_q[0];
  assign subtract = odd && x_q[1] == y_q[1];
  assign halve = x_q[1:0] == 2'b10;
  assign swap = odd && lead_q[LeadBits-1];
  assign y_term = !odd ? '0 : subtract ? ~{{2{y_q[Width]}}, y_q} : {{2{y_q[Width]}}, y_q};
  assign v_term = !odd ? '0 : subtract ? ~{{2{v_q[Width]}}, v_q} : {{2{v_q[Width]}}, v_q};
  assign residue = u_q[1:0] + v_term[1:0] + {1'b0, subtract};

  always_comb begin
    if (halve) multiple = residue[0] ? Once : '0;
    else if (residue[0]) multiple = residue[1] == P[1] ? -Once : Once;
    else multiple = residue[1] ? Once << 1 : '0;
  end

  assign x_sum = {{2{x_q[Width]}}, x_q} + y_term + SumBits'(subtract);
  assign u_sum = {{2{u_q[Width]}}, u_q} + v_term + multiple + SumBits'(subtract);
  assign done_o = running_q && x_q == '0;
  assign quotient_o = (v_q ^ {(Width + 1) {y_q[Width]}}) + (Width + 1)'(y_q[Width]);

  logic unused_zeros;
  assign unused_zeros = x_sum[0] ^ u_sum[0];

  always_ff @(posedge clk_i) begin
    running_q <= rst_ni && (start_i || (running_q && !done_o));
    if (start_i) begin
      {x_q, y_q, u_q, v_q} <= {1'b0, b_i, 1'b0, P, 1'b0, a_i, {(Width + 1) {1'b0}}};
      lead_q <= '0;
    end else if (running_q) begin
      x_q <= halve ? x_sum[Width+1:1] : x_sum[Width+2:2];
      u_q <= halve ? u_sum[Width+1:1] : u_sum[Width+2:2];
      if (swap) {y_q, v_q} <= {x_q, u_q};
      lead_q <= swap ? ~lead_q : lead_q - (x_q[1:0] == 2'b00 ? LeadBits'(2) : LeadBits'(1));
    end
  end
endmodule

`default_nettype wire
