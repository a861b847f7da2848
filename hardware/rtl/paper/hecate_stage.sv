// A pipeline register, or a wire in its place.
`default_nettype none

module hecate_stage #(
    parameter int Bits = 1,
    parameter bit Registered = 1'b1
) (
    input  wire logic            clk_i,
    input  wire logic            rst_ni,
    input  wire logic            valid_i,
    input  wire logic [Bits-1:0] data_i,
    output logic                 valid_o,
    output logic      [Bits-1:0] data_o
);
  if (Registered) begin : gen_register
    always_ff @(posedge clk_i) begin
      valid_o <= rst_ni && valid_i;
      if (valid_i) data_o <= data_i;
    end
  end else begin : gen_wire
    logic unused_clock;
    assign unused_clock = clk_i ^ rst_ni;
    assign valid_o = valid_i;
    assign data_o = data_i;
  end
endmodule

`default_nettype wire
