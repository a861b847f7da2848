// Folds a product's 31 columns into 16 limbs by 2^256 = 2^32 + 977, in one cycle.
//
// Columns are below 2^36.4 in size. A round of carries leaves 32 digits below 2^20.5, and a limb is
// at most two of them times 977 and three more: below 2^31.5.
`default_nettype none

module hecate_fold_secp256k1 (
    input  wire logic             clk_i,
    input  wire logic [38*31-1:0] columns_i,
    output logic      [33*16-1:0] limbs_o
);
  for (genvar k = 0; k < 32; k++) begin : gen_digit
    logic signed [21:0] digit;
    if (k == 0) begin : gen_bottom
      assign digit = 22'(columns_i[15:0]);
    end else if (k == 31) begin : gen_top
      assign digit = columns_i[38*k-1-:22];
    end else begin : gen_middle
      assign digit = 22'(columns_i[38*k+:16]) + columns_i[38*k-1-:22];
    end
  end

  for (genvar i = 0; i < 16; i++) begin : gen_limb
    // `high` has the weight 2^(256 + 16 i). Digits 30 and 31 times 2^32 pass 2^256 again.
    logic signed [22:0] high;
    logic [32:0] scaled, shifted;
    if (i < 2) begin : gen_twice
      assign high = 23'(gen_digit[16+i].digit) + 23'(gen_digit[30+i].digit);
      assign shifted = '0;
    end else begin : gen_once
      assign high = 23'(gen_digit[16+i].digit);
      assign shifted = 33'(gen_limb[i-2].high);
    end

    hecate_times_constant #(
        .InBits  (23),
        .OutBits (33),
        .Constant(64'd977)
    ) u_scale (
        .x_i(high),
        .product_o(scaled)
    );

    always_ff @(posedge clk_i) limbs_o[33*i+:33] <= 33'(gen_digit[i].digit) + shifted + scaled;
  end
endmodule

`default_nettype wire
