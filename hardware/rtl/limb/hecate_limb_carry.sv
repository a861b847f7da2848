// One round of carries, all limbs at once: each keeps its low 16 bits and takes the rest of the
// limb below. What leaves the top comes back times Wrap, which keeps the value mod 2^Width - Wrap.
`default_nettype none

module hecate_limb_carry #(
    parameter int Width = 256,
    parameter logic [63:0] Wrap = 64'h1_0000_03d1,  // below 2^16, or that plus 2^32
    parameter int InBits = 27,
    parameter int OutBits = 18,
    localparam int Limbs = (Width + 15) / 16
) (
    input  wire logic [ InBits*Limbs-1:0] limbs_i,
    output logic      [OutBits*Limbs-1:0] limbs_o
);
  localparam int TopBits = Width - 16 * (Limbs - 1);

  logic signed [InBits-TopBits-1:0] overflow;
  logic [OutBits-1:0] wrapped;
  assign overflow = limbs_i[InBits*Limbs-1-:InBits-TopBits];

  hecate_times_constant #(
      .InBits  (InBits - TopBits),
      .OutBits (OutBits),
      .Constant(64'(Wrap[15:0]))
  ) u_wrap (
      .x_i(overflow),
      .product_o(wrapped)
  );

  for (genvar i = 0; i < Limbs; i++) begin : gen_limb
    localparam int Kept = i == Limbs - 1 ? TopBits : 16;
    logic [OutBits-1:0] carry;
    if (i == 0) begin : gen_wrapped
      assign carry = wrapped;
    end else begin : gen_carried
      logic signed [InBits-17:0] below;
      assign below = limbs_i[InBits*i-1-:InBits-16];
      assign carry = i == 2 && Wrap[32] ? OutBits'(below) + OutBits'(overflow) : OutBits'(below);
    end
    assign limbs_o[OutBits*i+:OutBits] = OutBits'(limbs_i[InBits*i+:Kept]) + carry;
  end
endmodule

`default_nettype wire
