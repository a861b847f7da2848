// The paper's worked example, modulo 11: a 4-bit message goes through the look-up table, ElGamal
// encryption, decryption and the inverse table. The LFSR gives the private key and then the nonce.
// It protects nothing.
`default_nettype none

module hecate_worked_example #(
    parameter bit Ladder = 1'b0,
    parameter bit Karatsuba = 1'b1,
    parameter bit Pipelined = 1'b1
) (
    input  wire logic        clk_i,
    input  wire logic        rst_ni,
    input  wire logic        start_i,
    input  wire logic [ 3:0] message_i,      // held until done_o
    output logic             done_o,
    output logic      [ 2:0] private_key_o,
    output logic      [ 2:0] nonce_o,
    output logic      [15:0] ciphertext_o,   // {C1's x, C1's y, C2's x, C2's y}
    output logic      [ 3:0] message_o
);
  localparam logic [8:0] Command = 9'h004, Scalar = 9'h020;
  localparam logic [8:0] X1 = 9'h100, Y1 = 9'h120, X2 = 9'h140, Y2 = 9'h160;
  localparam logic [3:0] MultiplyBase = 4'd8, Encrypt = 4'd9, Decrypt = 4'd10;
  localparam logic [3:0] Finished = 4'd14, Idle = 4'd15;

  logic [3:0] step_q, data;
  logic [8:0] address;
  logic [7:0] point, plain_q;
  logic [2:0] random;
  logic writing, reading, found, written, read, accepted;
  logic [1:0] write_response, read_response;
  logic [31:0] read_data;

  // One bus access a step. The core refuses while it is busy, and then the step is tried again.
  always_comb begin
    writing = 1'b1;
    data = '0;
    case (step_q)
      4'd0, 4'd4: {address, data} = {Scalar, 1'b0, random};
      4'd1: {address, data} = {Command, MultiplyBase};
      4'd2: {address, data} = {X2, point[7:4]};
      4'd3: {address, data} = {Y2, point[3:0]};
      4'd5: {address, data} = {Command, Encrypt};
      4'd6, 4'd12: {address, writing} = {X1, 1'b0};
      4'd7, 4'd13: {address, writing} = {Y1, 1'b0};
      4'd8: {address, writing} = {X2, 1'b0};
      4'd9: {address, writing} = {Y2, 1'b0};
      4'd10: {address, data} = {Scalar, 1'b0, private_key_o};
      4'd11: {address, data} = {Command, Decrypt};
      default: {address, writing} = '0;
    endcase
  end

  assign reading = !writing && step_q < Finished;
  assign accepted = (written && write_response == '0) || (read && read_response == '0);
  assign done_o = step_q == Finished && found;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) step_q <= Idle;
    else if (start_i && step_q >= Finished) step_q <= '0;
    else if (accepted) step_q <= step_q + 4'd1;
    if (accepted && step_q == 4'd0) private_key_o <= random;
    if (accepted && step_q == 4'd4) nonce_o <= random;
    if (accepted && reading) begin
      plain_q <= {plain_q[3:0], read_data[3:0]};
      if (step_q < 4'd10) ciphertext_o <= {ciphertext_o[11:0], read_data[3:0]};
    end
  end

  hecate_lfsr u_lfsr (
      .clk_i,
      .rst_ni,
      .step_i (accepted && (step_q == 4'd0 || step_q == 4'd4)),
      .value_o(random)
  );

  hecate_message_table u_table (
      .message_i,
      .point_o(point),
      .point_i(plain_q),
      .message_o,
      .found_o(found)
  );

  logic [3:0] unused_outputs;
  logic unused_upper;
  assign unused_upper = ^read_data[31:4];

  hecate_kamaraj #(
      .Ladder(Ladder),
      .Karatsuba(Karatsuba),
      .Pipelined(Pipelined),
      .Width(4),
      .P(4'd11),
      .A(4'd1),
      .B(4'd2),
      .Gx(4'd2),
      .Gy(4'd1)
  ) u_core (
      .clk_i,
      .rst_ni,
      .wipe_i(1'b0),
      .irq_o(unused_outputs[0]),
      .s_axi_awaddr(address),
      .s_axi_awvalid(writing && !written),
      .s_axi_awready(unused_outputs[1]),
      .s_axi_wdata(32'(data)),
      .s_axi_wstrb(4'hf),
      .s_axi_wvalid(writing && !written),
      .s_axi_wready(unused_outputs[2]),
      .s_axi_bresp(write_response),
      .s_axi_bvalid(written),
      .s_axi_bready(1'b1),
      .s_axi_araddr(address),
      .s_axi_arvalid(reading && !read),
      .s_axi_arready(unused_outputs[3]),
      .s_axi_rdata(read_data),
      .s_axi_rresp(read_response),
      .s_axi_rvalid(read),
      .s_axi_rready(1'b1)
  );
endmodule

`default_nettype wire
