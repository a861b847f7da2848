// An AXI4-Lite subordinate that turns each transaction into one single-cycle access.
//
// No AXI output depends combinationally on an input, and reads and writes take turns. A refused
// access, an unaligned address or a write of less than a word gets SLVERR. No data stays here
// after its transaction, since it may be secret.
`default_nettype none

module hecate_axi_lite (
    input  wire logic        clk_i,
    input  wire logic        rst_ni,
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
    input  wire logic        s_axi_rready,
    output logic             write_o,
    output logic      [ 6:0] word_o,
    output logic      [31:0] write_data_o,
    input  wire logic [31:0] read_data_i,
    input  wire logic        writable_i,
    input  wire logic        readable_i
);
  logic well_formed_q, wrote_last_q, refused_q;
  logic idle, take_write, take_read;

  assign idle = !(s_axi_awready || s_axi_arready || s_axi_bvalid || s_axi_rvalid);
  assign take_write = idle && s_axi_awvalid && s_axi_wvalid && !(s_axi_arvalid && wrote_last_q);
  assign take_read = idle && s_axi_arvalid && !take_write;
  assign write_o = s_axi_awready && well_formed_q && writable_i;
  assign s_axi_wready = s_axi_awready;
  assign s_axi_bresp = {refused_q, 1'b0};
  assign s_axi_rresp = {refused_q, 1'b0};

  always_ff @(posedge clk_i) begin
    write_data_o <= take_write ? s_axi_wdata : '0;
    if (!rst_ni) begin
      s_axi_awready <= 1'b0;
      s_axi_arready <= 1'b0;
      s_axi_bvalid <= 1'b0;
      s_axi_rvalid <= 1'b0;
      s_axi_rdata <= '0;
      word_o <= '0;
      well_formed_q <= 1'b0;
      wrote_last_q <= 1'b0;
      refused_q <= 1'b0;
    end else begin
      s_axi_awready <= take_write;
      s_axi_arready <= take_read;
      if (take_write) begin
        word_o <= s_axi_awaddr[8:2];
        well_formed_q <= s_axi_awaddr[1:0] == '0 && s_axi_wstrb == '1;
        wrote_last_q <= 1'b1;
      end else if (take_read) begin
        word_o <= s_axi_araddr[8:2];
        well_formed_q <= s_axi_araddr[1:0] == '0;
        wrote_last_q <= 1'b0;
      end
      if (s_axi_awready) begin
        s_axi_bvalid <= 1'b1;
        refused_q <= !write_o;
      end else if (s_axi_bready) begin
        s_axi_bvalid <= 1'b0;
      end
      if (s_axi_arready) begin
        s_axi_rvalid <= 1'b1;
        s_axi_rdata <= well_formed_q && readable_i ? read_data_i : '0;
        refused_q <= !(well_formed_q && readable_i);
      end else if (s_axi_rready) begin
        s_axi_rvalid <= 1'b0;
        s_axi_rdata  <= '0;
      end
    end
  end
endmodule

`default_nettype wire
