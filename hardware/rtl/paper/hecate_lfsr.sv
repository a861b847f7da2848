// The paper's source of "random" integers: 111, 110, 101 and so on, with period 7.
// Anyone can predict it. It is no source of secrets, and only the worked example uses it.
`default_nettype none

module hecate_lfsr #(
    parameter int Bits = 3,
    parameter logic [Bits-1:0] Taps = 3'b101  // 4'b1001 gives the paper's 1111, 1110, 1101
) (
    input  wire logic            clk_i,
    input  wire logic            rst_ni,
    input  wire logic            step_i,
    output logic      [Bits-1:0] value_o
);
  always_ff @(posedge clk_i) begin
    if (!rst_ni) value_o <= '1;
    else if (step_i) value_o <= {value_o[Bits-2:0], ^(value_o & Taps)};
  end
endmodule

`default_nettype wire
