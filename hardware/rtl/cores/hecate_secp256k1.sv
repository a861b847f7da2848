// The constant-time secp256k1 core. docs/hardware.md has its commands and registers.
`default_nettype none

module hecate_secp256k1 #(
    parameter int Rows = 8  // 1, 2, 4 or 8: the multiplier has 16 DSP blocks in each
) (
    input  wire logic        clk_i,
    input  wire logic        rst_ni,
    input  wire logic        wipe_i,
    output logic             irq_o,
    input  wire logic [ 8:0] s_axi_awaddr,
    input  wire logic        s_axi_awvalid,
    output logic             s_axi_awready,
    input  wire logic [31:0] s_axi_wdata,
    input  wire logic [ 3:0] s_axi_wstrb,
    input  wire logic        s_axi_wvalid,
    output logic             s_axi_wready,
    output logic      [ 1:0] s_axi_bresp,
    output logic             s_axi_bvalid,
    input  wire logic        s_axi_bready,
    input  wire logic [ 8:0] s_axi_araddr,
    input  wire logic        s_axi_arvalid,
    output logic             s_axi_arready,
    output logic      [31:0] s_axi_rdata,
    output logic      [ 1:0] s_axi_rresp,
    output logic             s_axi_rvalid,
    input  wire logic        s_axi_rready
);
  localparam int Limbs = 16;
  localparam int Bits = 18 * Limbs;

  logic [9:0] fetch;
  logic [20:0] instruction;
  logic [5:0] constant_index;
  logic [Bits-1:0] constant, a, b, result;
  logic [3:0] op;
  logic [1:0] test;
  logic [4:0] d, result_d;
  logic unit_rst_n, issue, ready, flag, flag_valid, result_valid;
  logic [16*Limbs-1:0] value;

  hecate_secp256k1_rom u_rom (
      .index_i(constant_index),
      .value_o(value),
      .address_i(fetch),
      .word_o(instruction)
  );

  for (genvar i = 0; i < Limbs; i++) begin : gen_limb
    assign constant[18*i+:18] = {2'b00, value[16*i+:16]};
  end

  hecate_engine #(
      .Identity(32'h4845_0201),
      .Words(Limbs / 2),
      .LimbBits(18),
      .ScalarBits(256)
  ) u_engine (
      .fetch_o(fetch),
      .instruction_i(instruction),
      .constant_o(constant_index),
      .constant_i(constant),
      .unit_rst_no(unit_rst_n),
      .issue_o(issue),
      .op_o(op),
      .test_o(test),
      .d_o(d),
      .a_o(a),
      .b_o(b),
      .ready_i(ready),
      .flag_i(flag),
      .flag_valid_i(flag_valid),
      .result_valid_i(result_valid),
      .result_d_i(result_d),
      .result_i(result),
      .*
  );

  hecate_limb_unit #(
      .Width(256),
      .Rows (Rows)
  ) u_unit (
      .clk_i,
      .rst_ni(unit_rst_n),
      .issue_i(issue),
      .op_i(op),
      .test_i(test),
      .d_i(d),
      .a_i(a),
      .b_i(b),
      .ready_o(ready),
      .flag_o(flag),
      .flag_valid_o(flag_valid),
      .result_valid_o(result_valid),
      .result_d_o(result_d),
      .result_o(result)
  );
endmodule

`default_nettype wire
