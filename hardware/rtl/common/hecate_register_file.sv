// 32 field elements, with two combinational read ports and one write port that can write single
// words. It is written so that FPGA tools infer distributed RAM.
`default_nettype none

module hecate_register_file #(
    parameter int Words = 8,
    parameter int WordBits = 36
) (
    input  wire logic                      clk_i,
    input  wire logic [         Words-1:0] write_i,
    input  wire logic [               4:0] d_i,
    input  wire logic [Words*WordBits-1:0] d_data_i,
    input  wire logic [               4:0] a_i,
    output logic      [Words*WordBits-1:0] a_data_o,
    input  wire logic [               4:0] b_i,
    output logic      [Words*WordBits-1:0] b_data_o
);
  for (genvar w = 0; w < Words; w++) begin : gen_word
    logic [WordBits-1:0] memory_q[32];
    always_ff @(posedge clk_i) if (write_i[w]) memory_q[d_i] <= d_data_i[w*WordBits+:WordBits];
    assign a_data_o[w*WordBits+:WordBits] = memory_q[a_i];
    assign b_data_o[w*WordBits+:WordBits] = memory_q[b_i];
  end
endmodule

`default_nettype wire
