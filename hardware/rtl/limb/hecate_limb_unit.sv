// The fast cores' arithmetic, modulo 2^127 - 1 or secp256k1's prime. No timing depends on data.
//
// An element is a sum of signed 18-bit limbs at every 16th bit, so no carry chain is longer than a
// column. Every result passes one last round of carries, after which a limb lies between -2^12 and
// 2^16 + 2^12: any result may be any operand, and nothing is compared with p until it leaves.
`default_nettype none

module hecate_limb_unit #(
    parameter int Width = 256,  // 256, or 127, which also has the Hadamard transform
    parameter int Rows = 8,
    localparam int Limbs = (Width + 15) / 16
) (
    input  wire logic                clk_i,
    input  wire logic                rst_ni,
    input  wire logic                issue_i,
    input  wire logic [         3:0] op_i,
    input  wire logic [         1:0] test_i,
    input  wire logic [         4:0] d_i,
    input  wire logic [18*Limbs-1:0] a_i,
    input  wire logic [18*Limbs-1:0] b_i,
    output logic                     ready_o,
    output logic                     flag_o,
    output logic                     flag_valid_o,
    output logic                     result_valid_o,
    output logic      [         4:0] result_d_o,
    output logic      [18*Limbs-1:0] result_o
);
  localparam bit Mersenne = Width == 127;
  localparam logic [63:0] Wrap = Mersenne ? 64'd1 : 64'h1_0000_03d1;
  // Signed bits in a limb: once folded, once carried, and before the last round of carries.
  localparam int FoldedBits = Mersenne ? 38 : 33;
  localparam int ProductBits = Mersenne ? 23 : 27;
  localparam int LooseBits = Mersenne ? 25 : 27;
  // Cycles from a multiplication's issue until `product` shows it.
  localparam int Delay = Limbs / Rows + (Mersenne ? 3 : 4);

  logic is_plain, is_transformed, is_product, is_normal, is_sum, is_copy;
  assign is_plain = op_i == hecate_pkg::OpMul;
  assign is_transformed = Mersenne && op_i == hecate_pkg::OpMulHadamard;
  assign is_product = is_plain || is_transformed;
  assign is_normal = op_i >= hecate_pkg::OpNormalize;
  assign is_sum = !is_product && !is_normal;
  assign is_copy = op_i == hecate_pkg::OpLoad || op_i == hecate_pkg::OpSelect;

  // What reaches the end of the multiplier i cycles from now, and whether loose_q is taken then.
  logic [Delay-1:0] plain_q, transformed_q;
  logic [5*Delay-1:0] product_d_q;
  logic [Delay+3:0] reserved_q;
  logic [1:0] quarter_q;
  logic multiplier_ready, normalizing;

  assign ready_o = !normalizing && !(is_sum && reserved_q[0])
      && !(is_product && !multiplier_ready) && !(is_plain && reserved_q[Delay]);

  always_ff @(posedge clk_i) begin
    product_d_q <= {d_i, product_d_q[5*Delay-1:5]};
    if (!rst_ni) begin
      plain_q <= '0;
      transformed_q <= '0;
      reserved_q <= '0;
      quarter_q <= '0;
    end else begin
      plain_q <= {issue_i && is_plain, plain_q[Delay-1:1]};
      transformed_q <= {issue_i && is_transformed, transformed_q[Delay-1:1]};
      reserved_q <= reserved_q >> 1;
      if (issue_i && is_plain) reserved_q[Delay-1] <= 1'b1;
      if (issue_i && is_transformed) begin
        quarter_q <= quarter_q + 2'd1;
        if (quarter_q == 2'd3) reserved_q[Delay+:4] <= '1;
      end
    end
  end

  logic [38*(2*Limbs-1)-1:0] columns;
  logic [FoldedBits*Limbs-1:0] folded;
  logic [ProductBits*Limbs-1:0] product;
  logic [LooseBits*Limbs-1:0] transform, loose_q;
  logic transform_valid;
  logic [4:0] transform_d;

  hecate_limb_multiplier #(
      .Limbs(Limbs),
      .Rows (Rows)
  ) u_multiplier (
      .clk_i,
      .rst_ni,
      .start_i  (issue_i && is_product),
      .ready_o  (multiplier_ready),
      .a_i,
      .b_i,
      .columns_o(columns)
  );

  hecate_limb_carry #(
      .Width(Width),
      .Wrap(Wrap),
      .InBits(FoldedBits),
      .OutBits(ProductBits)
  ) u_product_carry (
      .limbs_i(folded),
      .limbs_o(product)
  );

  if (Mersenne) begin : gen_mersenne
    // 2^128 = 2.
    for (genvar i = 0; i < Limbs - 1; i++) begin : gen_fold
      assign folded[38*i+:38] = columns[38*i+:38] + (columns[38*(i+Limbs)+:38] << 1);
    end
    assign folded[38*(Limbs-1)+:38] = columns[38*(Limbs-1)+:38];

    hecate_limb_hadamard #(
        .Limbs (Limbs),
        .InBits(ProductBits)
    ) u_hadamard (
        .clk_i,
        .rst_ni,
        .valid_i(transformed_q[0]),
        .tag_i  (product_d_q[4:0]),
        .limbs_i(product),
        .valid_o(transform_valid),
        .tag_o  (transform_d),
        .limbs_o(transform)
    );
  end else begin : gen_secp256k1
    hecate_fold_secp256k1 u_fold (
        .clk_i,
        .columns_i(columns),
        .limbs_o  (folded)
    );
    assign transform_valid = transformed_q[0];
    assign transform_d = '0;
    assign transform = '0;
  end

  // The normalizer takes longer than any product, and stops all issue: it finds loose_q free.
  logic [18*Limbs-1:0] normal;
  logic normal_done, normal_zero, normal_reduced;
  logic testing_q;
  logic [1:0] test_q;
  logic [4:0] normal_d_q;

  hecate_limb_normalizer #(
      .Width(Width),
      .Wrap (Wrap)
  ) u_normalizer (
      .clk_i,
      .rst_ni,
      .start_i  (issue_i && is_normal),
      .limbs_i  (a_i),
      .busy_o   (normalizing),
      .done_o   (normal_done),
      .limbs_o  (normal),
      .zero_o   (normal_zero),
      .reduced_o(normal_reduced)
  );

  assign flag_valid_o = !normalizing;

  always_ff @(posedge clk_i) begin
    if (!normalizing) {testing_q, test_q, normal_d_q} <= {op_i == hecate_pkg::OpTest, test_i, d_i};
    if (normal_done && testing_q) begin
      case (test_q)
        hecate_pkg::TestZero: flag_o <= normal_zero;
        hecate_pkg::TestTooLarge: flag_o <= normal_reduced;
        default: flag_o <= normal[0];
      endcase
    end
    result_d_o <= plain_q[0] ? product_d_q[4:0] : transform_valid ? transform_d
        : normal_done ? normal_d_q : d_i;
    result_valid_o <= rst_ni
        && (reserved_q[0] || (issue_i && is_sum) || (normal_done && !testing_q));
  end

  for (genvar i = 0; i < Limbs; i++) begin : gen_limb
    logic signed [18:0] sum;

    hecate_add_or_subtract #(
        .Bits(18)
    ) u_adder (
        .a_i(is_copy ? '0 : a_i[18*i+:18]),
        .b_i(b_i[18*i+:18]),
        .subtract_i(op_i == hecate_pkg::OpSub),
        .result_o(sum)
    );

    logic signed [ProductBits-1:0] product_limb;
    logic [LooseBits-1:0] loose_d;
    assign product_limb = product[ProductBits*i+:ProductBits];
    always_comb begin
      if (plain_q[0]) loose_d = LooseBits'(product_limb);
      else if (transform_valid) loose_d = transform[LooseBits*i+:LooseBits];
      else if (normal_done) loose_d = LooseBits'(normal[18*i+:18]);
      else loose_d = LooseBits'(sum);
    end
    always_ff @(posedge clk_i) loose_q[LooseBits*i+:LooseBits] <= loose_d;
  end

  hecate_limb_carry #(
      .Width(Width),
      .Wrap(Wrap),
      .InBits(LooseBits),
      .OutBits(18)
  ) u_last_carry (
      .limbs_i(loose_q),
      .limbs_o(result_o)
  );
endmodule

`default_nettype wire
