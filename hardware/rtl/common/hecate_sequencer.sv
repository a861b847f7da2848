// Steps through the microcode, issuing at most one field operation a cycle, in order.
//
// A scoreboard holds an instruction back until its registers have been written, so one program is
// right for every arithmetic unit, whatever its latency. Reset starts the program at address 0,
// which wipes the core.
//
// The scalar is read from the top, and a set bit exchanges the names of registers 24-27 and 28-31:
// that is a ladder's swap. It happens only when nothing is in flight, so no stall depends on it.
`default_nettype none

module hecate_sequencer #(
    parameter int IndexBits = 8  // the scalar has 2^IndexBits bits
) (
    input  wire logic                    clk_i,
    input  wire logic                    rst_ni,
    input  wire logic                    start_i,
    input  wire logic [             3:0] command_i,
    input  wire logic [2**IndexBits-1:0] scalar_i,
    output logic                         busy_o,
    output logic      [             2:0] error_o,
    // The program: a combinational look-up.
    output logic      [             9:0] fetch_o,
    input  wire logic [            20:0] instruction_i,
    // The arithmetic unit.
    output logic                         issue_o,
    output logic      [             3:0] op_o,
    output logic      [             4:0] d_o,
    output logic      [             4:0] a_o,
    output logic      [             4:0] b_o,
    output logic                         b_is_constant_o,
    output logic      [             5:0] constant_o,
    input  wire logic                    ready_i,
    input  wire logic                    flag_i,
    input  wire logic                    flag_valid_i,
    input  wire logic                    write_i,
    input  wire logic [             4:0] write_d_i
);
  logic [20:0] instruction_q;
  logic [9:0] following_q;  // the address after that of instruction_q
  logic [39:0] stack_q;  // four return addresses
  logic [6:0] count_q;
  logic [31:0] pending_q;  // registers whose new value is still in flight
  logic [IndexBits:0] index_q;  // of the bit that will be taken next; negative after the last
  logic bit_q;

  function automatic logic [4:0] renamed(input logic [4:0] name, input logic swap);
    renamed = {name[4:3], name[2] ^ (swap && name[4:3] == 2'b11), name[1:0]};
  endfunction

  logic [9:0] target;
  logic [4:0] b;
  logic [2:0] condition;
  logic select_a, bits_left;
  assign op_o = instruction_q[20:17];
  assign d_o = renamed(instruction_q[16:12], bit_q);
  assign a_o = renamed(instruction_q[11:7], bit_q);
  assign b = renamed(instruction_q[4:0], bit_q);
  assign select_a = op_o == hecate_pkg::OpSelect && flag_i;
  assign b_o = select_a ? a_o : b;
  assign b_is_constant_o = instruction_q[6] && !select_a;
  assign constant_o = instruction_q[5:0];
  assign target = instruction_q[9:0];
  assign condition = instruction_q[14:12];
  assign bits_left = !index_q[IndexBits];

  logic hazard, decided, drained, holds, retire;
  assign hazard = pending_q[d_o] || pending_q[a_o] || (!instruction_q[6] && pending_q[b]);
  assign issue_o = busy_o && op_o <= hecate_pkg::OpTest && !hazard && ready_i && flag_valid_i;
  assign decided = flag_valid_i || !condition[2];
  assign drained = pending_q == '0;

  always_comb begin
    case (condition)
      hecate_pkg::IfFlag: holds = flag_i;
      hecate_pkg::IfNotFlag: holds = !flag_i;
      hecate_pkg::IfBit: holds = bit_q;
      hecate_pkg::IfCount: holds = count_q != '0;
      default: holds = 1'b1;
    endcase

    fetch_o = following_q;
    case (op_o)
      hecate_pkg::OpJump, hecate_pkg::OpCall: begin
        retire = decided;
        if (holds) fetch_o = target;
      end
      hecate_pkg::OpReturn: begin
        retire = decided;
        if (holds) fetch_o = stack_q[9:0];
      end
      hecate_pkg::OpCount, hecate_pkg::OpTopBit: retire = 1'b1;
      hecate_pkg::OpNextBit: begin
        retire = drained;
        if (bits_left) fetch_o = target;
      end
      hecate_pkg::OpStop: retire = drained && flag_valid_i;
      default: retire = issue_o;
    endcase
    if (!busy_o) fetch_o = {6'd0, command_i};
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      busy_o <= 1'b1;
      error_o <= '0;
      instruction_q <= {hecate_pkg::OpJump, 17'd0};
      following_q <= '0;
      stack_q <= '0;
      count_q <= '0;
      pending_q <= '0;
      index_q <= '1;
      bit_q <= 1'b0;
    end else begin
      if (busy_o ? retire : start_i) begin
        instruction_q <= instruction_i;
        following_q   <= fetch_o + 10'd1;
      end
      pending_q <= pending_q & ~(32'(write_i) << write_d_i)
          | 32'(issue_o && op_o != hecate_pkg::OpTest) << d_o;
      if (start_i && !busy_o) begin
        busy_o  <= 1'b1;
        error_o <= '0;
      end
      if (busy_o && retire) begin
        case (op_o)
          hecate_pkg::OpJump: begin
            if (holds && condition == hecate_pkg::IfCount) count_q <= count_q - 7'd1;
          end
          hecate_pkg::OpCall: if (holds) stack_q <= {stack_q[29:0], following_q};
          hecate_pkg::OpReturn: if (holds) stack_q <= {10'd0, stack_q[39:10]};
          hecate_pkg::OpCount: count_q <= target[6:0];
          hecate_pkg::OpTopBit: index_q <= {1'b0, target[IndexBits-1:0]};
          hecate_pkg::OpNextBit: begin
            bit_q <= bits_left && scalar_i[index_q[IndexBits-1:0]];
            if (bits_left) index_q <= index_q - 1'b1;
          end
          hecate_pkg::OpStop: begin
            busy_o  <= 1'b0;
            error_o <= holds ? target[2:0] : '0;
          end
          default: ;
        endcase
      end
    end
  end
endmodule

`default_nettype wire
