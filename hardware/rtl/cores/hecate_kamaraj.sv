// The processor of Kamaraj (2024), for y^2 = x^3 + A x + B modulo P: by default, secp256k1.
// Its time depends on the scalar, so it must hold no real secret: use hecate_secp256k1 for that.
//
// The paper's "binary" sets neither Ladder nor Karatsuba, and its "Montgomery" sets Ladder alone.
`default_nettype none

module hecate_kamaraj #(
    parameter bit Ladder = 1'b0,
    parameter bit Karatsuba = 1'b1,
    parameter bit Pipelined = 1'b1,
    parameter int Width = 256,  // of P and of scalars: even, from 4 to 256
    parameter logic [Width-1:0] P = Width'(-256'h1_0000_03d1),  // within 2^62 of 2^Width
    parameter logic [Width-1:0] A = '0,
    parameter logic [Width-1:0] B = Width'(7),  // not 0, since (0, 0) stands for infinity
    parameter logic [Width-1:0] Gx =
        Width'(256'h79be667ef9dcbbac55a06295ce870b07029bfcdb2dce28d959f2815b16f81798),
    parameter logic [Width-1:0] Gy =
        Width'(256'h483ada7726a3c4655da4fbfc0e1108a8fd17b448a68554199c47d08ffb10d4b8)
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
  localparam int Words = (Width + 31) / 32;
  localparam int Bits = 32 * Words;
  localparam logic [Width-1:0] Wrap = -P;

  if (Width < 4 || Width > 256 || Width % 2 != 0) begin : gen_bad_width
    $error("Width must be even, from 4 to 256");
  end
  if (!P[0] || !P[Width-1] || Wrap >> 62 != 0) begin : gen_bad_prime
    $error("P must be an odd prime of Width bits, within 2^62 of 2^Width");
  end
  if (B == 0 || A >= P || B >= P) begin : gen_bad_curve
    $error("A and B must be below P, and B not 0");
  end

  logic [9:0] fetch;
  logic [20:0] instruction;
  logic [5:0] constant_index;
  logic [Bits-1:0] constant, a, b, result;
  logic [3:0] op;
  logic [1:0] test;
  logic [4:0] d, result_d;
  logic unit_rst_n, issue, ready, flag, flag_valid, result_valid;

  hecate_kamaraj_rom u_rom (
      .address_i(fetch),
      .word_o(instruction)
  );

  // In the order of microcode/paper.py.
  always_comb begin
    case (constant_index)
      6'd1: constant = Bits'(1);
      6'd2: constant = Bits'(A);
      6'd3: constant = Bits'(B);
      6'd4: constant = Bits'(Gx);
      6'd5: constant = Bits'(Gy);
      6'd6: constant = Bits'(Ladder);
      default: constant = '0;
    endcase
  end

  hecate_engine #(
      .Identity(32'h4845_0101),
      .Words(Words),
      .LimbBits(16),
      .ScalarBits(Width)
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

  hecate_word_unit #(
      .Width(Width),
      .P(P),
      .Karatsuba(Karatsuba),
      .Pipelined(Pipelined)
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
