// The paper's Table 1, both ways: 4-bit messages and the 16 points of y^2 = x^3 + x + 2 modulo 11.
// A point is {x, y}, and (0, 0) stands for infinity.
`default_nettype none

module hecate_message_table (
    input  wire logic [3:0] message_i,
    output logic      [7:0] point_o,
    input  wire logic [7:0] point_i,
    output logic      [3:0] message_o,
    output logic            found_o
);
  // Message 0 is on the right.
  localparam logic [127:0] Points = 128'h2a_69_49_19_87_96_95_84_62_42_12_21_a0_70_50_00;

  assign point_o = Points[8*message_i+:8];

  always_comb begin
    {found_o, message_o} = '0;
    for (int i = 0; i < 16; i++) begin
      if (point_i == Points[8*i+:8]) {found_o, message_o} = {1'b1, 4'(i)};
    end
  end
endmodule

`default_nettype wire
