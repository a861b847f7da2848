// The product of two numbers as polynomials in 2^16: 2 Limbs - 1 column sums, with no carries.
//
// Each cycle multiplies all of `a` by Rows limbs of `b`, on Limbs x Rows signed 18-bit multipliers.
// A product may start every Limbs / Rows cycles, and shows for one cycle, Limbs / Rows + 3 cycles
// after its start. Limbs are below 1.125 x 2^16 in size, so a column of 16 fits 38 signed bits.
`default_nettype none

module hecate_limb_multiplier #(
    parameter int Limbs = 16,
    parameter int Rows  = 8
) (
    input  wire logic                      clk_i,
    input  wire logic                      rst_ni,
    input  wire logic                      start_i,
    output logic                           ready_o,
    input  wire logic [      18*Limbs-1:0] a_i,
    input  wire logic [      18*Limbs-1:0] b_i,
    output logic      [38*(2*Limbs-1)-1:0] columns_o
);
  localparam int Passes = Limbs / Rows;
  // Products summed in one cycle, by a cascade of the DSP blocks' own adders where there is one.
  localparam int Chain = Rows < 4 ? Rows : 4;
  localparam int Chains = Rows / Chain;

  if (Rows != 1 && Rows != 2 && Rows != 4 && Rows != 8) begin : gen_bad_rows
    $error("Rows must be 1, 2, 4 or 8");
  end

  logic [18*Limbs-1:0] a_q, b_q;
  logic [4:0] passes_left_q;
  logic [2:0] first_q;  // follows a first pass down the pipeline

  assign ready_o = Passes == 1 || passes_left_q == '0;

  always_ff @(posedge clk_i) begin
    if (ready_o) a_q <= a_i;
    b_q <= ready_o ? b_i : b_q >> 18 * Rows;
    first_q <= {first_q[1:0], ready_o};
    if (!rst_ni) passes_left_q <= '0;
    else if (start_i) passes_left_q <= 5'(Passes - 1);
    else if (!ready_o) passes_left_q <= passes_left_q - 5'd1;
  end

  for (genvar k = 0; k < 2 * Limbs - 1; k++) begin : gen_column
    // The columns move down by Rows at each pass, and the new rows enter at the top.
    localparam int Place = k - (Limbs - Rows);
    logic signed [37:0] earlier, column_q;

    if (k + Rows > 2 * Limbs - 2) begin : gen_top
      assign earlier = '0;
    end else begin : gen_shifted
      assign earlier = Passes == 1 || (Place >= 0 && first_q[2]) ? '0 : columns_o[38*(k+Rows)+:38];
    end

    for (genvar c = 0; c < Chains; c++) begin : gen_chain
      logic signed [35:0] chain_q;
      logic signed [37:0] total;

      for (genvar r = 0; r < Chain; r++) begin : gen_row
        localparam int Row = c * Chain + r;
        localparam int Limb = Place - Row;
        logic signed [35:0] sum;

        if (Limb < 0 || Limb >= Limbs) begin : gen_outside
          if (r == 0) begin : gen_empty
            assign sum = '0;
          end else begin : gen_kept
            assign sum = gen_row[r-1].sum;
          end
        end else begin : gen_product
          logic signed [35:0] product_q;
          always_ff @(posedge clk_i) begin
            product_q <= $signed(a_q[18*Limb+:18]) * $signed(b_q[18*Row+:18]);
          end
          if (r == 0) begin : gen_first
            assign sum = product_q;
          end else begin : gen_later
            assign sum = product_q + gen_row[r-1].sum;
          end
        end
      end

      always_ff @(posedge clk_i) chain_q <= gen_row[Chain-1].sum;
      if (c == 0) begin : gen_first
        assign total = earlier + 38'(chain_q);
      end else begin : gen_later
        assign total = gen_chain[c-1].total + 38'(chain_q);
      end
    end

    always_ff @(posedge clk_i) column_q <= gen_chain[Chains-1].total;
    assign columns_o[38*k+:38] = column_q;
  end
endmodule

`default_nettype wire
