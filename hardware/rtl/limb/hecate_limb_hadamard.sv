// Collects four elements x, y, z, t, then gives, one a cycle and from the next cycle on,
// x+y+z+t, x+y-z-t, x-y+z-t and x-y-z+t. The tags leave in the order in which they came.
// The next four may enter meanwhile.
`default_nettype none

module hecate_limb_hadamard #(
    parameter int Limbs = 8,
    parameter int InBits = 23,
    localparam int OutBits = InBits + 2
) (
    input  wire logic                     clk_i,
    input  wire logic                     rst_ni,
    input  wire logic                     valid_i,
    input  wire logic [              4:0] tag_i,
    input  wire logic [ InBits*Limbs-1:0] limbs_i,
    output logic                          valid_o,
    output logic      [              4:0] tag_o,
    output logic      [OutBits*Limbs-1:0] limbs_o
);
  logic [1:0] taken_q, given_q;
  logic [14:0] tags_in_q;
  logic [19:0] tags_out_q;
  logic full;

  assign full  = valid_i && taken_q == 2'd3;
  assign tag_o = tags_out_q[4:0];

  always_ff @(posedge clk_i) begin
    if (valid_i) tags_in_q <= {tag_i, tags_in_q[14:5]};
    tags_out_q <= full ? {tag_i, tags_in_q} : tags_out_q >> 5;
    if (!rst_ni) begin
      taken_q <= '0;
      given_q <= '0;
      valid_o <= 1'b0;
    end else begin
      if (valid_i) taken_q <= taken_q + 2'd1;
      if (valid_o) given_q <= given_q + 2'd1;
      valid_o <= full || (valid_o && given_q != 2'd3);
    end
  end

  for (genvar i = 0; i < Limbs; i++) begin : gen_limb
    logic signed [InBits-1:0] limb, first_q, second_q, third_q, x_q, y_q, z_q, t_q;
    logic signed [InBits:0] left, right;

    assign limb = limbs_i[InBits*i+:InBits];
    always_ff @(posedge clk_i) begin
      if (valid_i) {first_q, second_q, third_q} <= {second_q, third_q, limb};
      if (full) {x_q, y_q, z_q, t_q} <= {first_q, second_q, third_q, limb};
    end

    hecate_add_or_subtract #(
        .Bits(InBits)
    ) u_left (
        .a_i(x_q),
        .b_i(y_q),
        .subtract_i(given_q[1]),
        .result_o(left)
    );
    hecate_add_or_subtract #(
        .Bits(InBits)
    ) u_right (
        .a_i(z_q),
        .b_i(t_q),
        .subtract_i(given_q[1]),
        .result_o(right)
    );
    hecate_add_or_subtract #(
        .Bits(InBits + 1)
    ) u_both (
        .a_i(left),
        .b_i(right),
        .subtract_i(given_q[0]),
        .result_o(limbs_o[OutBits*i+:OutBits])
    );
  end
endmodule

`default_nettype wire
