// All of a core but its program and its arithmetic: the bus and its register map
// (docs/hardware.md), the scalar, the sequencer and the register file.
//
// The bus reaches registers 0 to 7 alone, and only between commands. The scalar cannot be read.
`default_nettype none

module hecate_engine #(
    parameter logic [31:0] Identity = '0,
    parameter int Words = 8,  // 32-bit words in a field element
    parameter int LimbBits = 18,  // stored bits for each 16 on the bus
    parameter int ScalarBits = 256,
    localparam int Bits = 2 * Words * LimbBits
) (
    input  wire logic            clk_i,
    input  wire logic            rst_ni,
    input  wire logic            wipe_i,
    output logic                 irq_o,
    // The bus.
    input  wire logic [     8:0] s_axi_awaddr,
    input  wire logic            s_axi_awvalid,
    output logic                 s_axi_awready,
    input  wire logic [    31:0] s_axi_wdata,
    input  wire logic [     3:0] s_axi_wstrb,
    input  wire logic            s_axi_wvalid,
    output logic                 s_axi_wready,
    output logic      [     1:0] s_axi_bresp,
    output logic                 s_axi_bvalid,
    input  wire logic            s_axi_bready,
    input  wire logic [     8:0] s_axi_araddr,
    input  wire logic            s_axi_arvalid,
    output logic                 s_axi_arready,
    output logic      [    31:0] s_axi_rdata,
    output logic      [     1:0] s_axi_rresp,
    output logic                 s_axi_rvalid,
    input  wire logic            s_axi_rready,
    // The program and its constants.
    output logic      [     9:0] fetch_o,
    input  wire logic [    20:0] instruction_i,
    output logic      [     5:0] constant_o,
    input  wire logic [Bits-1:0] constant_i,
    // The arithmetic unit.
    output logic                 unit_rst_no,
    output logic                 issue_o,
    output logic      [     3:0] op_o,
    output logic      [     1:0] test_o,
    output logic      [     4:0] d_o,
    output logic      [Bits-1:0] a_o,
    output logic      [Bits-1:0] b_o,
    input  wire logic            ready_i,
    input  wire logic            flag_i,
    input  wire logic            flag_valid_i,
    input  wire logic            result_valid_i,
    input  wire logic [     4:0] result_d_i,
    input  wire logic [Bits-1:0] result_i
);
  localparam logic [6:0] WordIdentity = 7'd0;
  localparam logic [6:0] WordCommand = 7'd1;
  localparam logic [6:0] WordStatus = 7'd2;
  localparam logic [6:0] WordCycles = 7'd3;
  localparam logic [6:0] WordWipe = 7'd4;

  localparam int IndexBits = $clog2(ScalarBits);
  localparam int ScalarWord = IndexBits < 5 ? 2 ** IndexBits : 32;
  localparam logic [255:0] ScalarMask = ~({256{1'b1}} << ScalarBits);

  logic write, writable, readable;
  logic [6:0] word;
  logic [31:0] write_data, read_data;
  logic [2**IndexBits-1:0] scalar_q;
  logic [23:0] cycles_q;
  logic [3:0] command_q;
  logic start_q, awaited_q;
  logic running, busy, at_scalar, at_operand, fits_scalar, write_command, b_is_constant;
  logic [2:0] error;
  logic [4:0] a, b, bus_register;
  logic [Bits-1:0] b_register, bus_element;
  logic [Words-1:0] write_word;
  logic [255:0] operand;

  assign busy = running || start_q || !unit_rst_no;
  assign irq_o = awaited_q && !busy;
  assign at_scalar = word[6:3] == 4'd1;
  assign at_operand = word[6] && 32'(word[2:0]) < Words;
  assign fits_scalar = (write_data & ~ScalarMask[32*word[2:0]+:32]) == '0;
  assign bus_register = {2'd0, word[5:3]};
  assign write_command = write && word == WordCommand;

  always_comb begin
    read_data = operand[32*word[2:0]+:32];
    readable  = 1'b1;
    writable  = 1'b0;
    case (word)
      WordIdentity: read_data = Identity;
      WordCycles: read_data = 32'(cycles_q);
      WordStatus: begin
        read_data = {25'd0, error, 2'd0, irq_o, busy};
        writable  = 1'b1;
      end
      WordCommand: begin
        readable = 1'b0;
        writable = !busy && write_data[31:4] == '0 && write_data[3:0] != '0;
      end
      WordWipe: begin
        readable = 1'b0;
        writable = 1'b1;
      end
      default: begin
        readable = !busy && at_operand;
        writable = !busy && (at_operand || (at_scalar && fits_scalar));
      end
    endcase
  end

  // A wipe resets all but the bus: it ends any command, and the program then clears the rest.
  always_ff @(posedge clk_i) begin
    unit_rst_no <= rst_ni && !wipe_i && !(write && word == WordWipe);
    if (!unit_rst_no) begin
      scalar_q  <= '0;
      cycles_q  <= '0;
      command_q <= '0;
      start_q   <= 1'b0;
      awaited_q <= 1'b0;
    end else begin
      for (int w = 0; w < (2 ** IndexBits) / ScalarWord; w++) begin
        if (write && at_scalar && word[2:0] == 3'(w)) begin
          scalar_q[ScalarWord*w+:ScalarWord] <= ScalarWord'(write_data & ScalarMask[32*w+:32]);
        end
      end
      start_q <= write_command;
      if (write_command) begin
        command_q <= write_data[3:0];
        cycles_q  <= '0;
        awaited_q <= 1'b1;
      end
      if (running) cycles_q <= cycles_q + 24'd1;
      if (write && word == WordStatus && irq_o) awaited_q <= 1'b0;
    end
  end

  for (genvar limb = 0; limb < 16; limb++) begin : gen_limb
    if (limb < 2 * Words) begin : gen_present
      assign bus_element[limb*LimbBits+:LimbBits] = LimbBits'(write_data[limb%2*16+:16]);
      assign operand[16*limb+:16] = a_o[limb*LimbBits+:16];
    end else begin : gen_absent
      assign operand[16*limb+:16] = '0;
    end
  end
  for (genvar w = 0; w < Words; w++) begin : gen_write
    assign write_word[w] = result_valid_i || (write && at_operand && word[2:0] == 3'(w));
  end

  assign test_o = constant_o[1:0];
  assign b_o = b_is_constant ? constant_i : b_register;

  hecate_axi_lite u_bus (
      .write_o(write),
      .word_o(word),
      .write_data_o(write_data),
      .read_data_i(read_data),
      .writable_i(writable),
      .readable_i(readable),
      .*
  );

  hecate_sequencer #(
      .IndexBits(IndexBits)
  ) u_sequencer (
      .clk_i,
      .rst_ni(unit_rst_no),
      .start_i(start_q),
      .command_i(command_q),
      .scalar_i(scalar_q),
      .busy_o(running),
      .error_o(error),
      .fetch_o,
      .instruction_i,
      .issue_o,
      .op_o,
      .d_o,
      .a_o(a),
      .b_o(b),
      .b_is_constant_o(b_is_constant),
      .constant_o,
      .ready_i,
      .flag_i,
      .flag_valid_i,
      .write_i(result_valid_i),
      .write_d_i(result_d_i)
  );

  hecate_register_file #(
      .Words(Words),
      .WordBits(2 * LimbBits)
  ) u_registers (
      .clk_i,
      .write_i(write_word),
      .d_i(result_valid_i ? result_d_i : bus_register),
      .d_data_i(result_valid_i ? result_i : bus_element),
      .a_i(running ? a : bus_register),
      .a_data_o(a_o),
      .b_i(b),
      .b_data_o(b_register)
  );
endmodule

`default_nettype wire
