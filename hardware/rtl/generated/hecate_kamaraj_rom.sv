// Written by `python -m hardware microcode`: edit hardware/microcode instead.
`default_nettype none

module hecate_kamaraj_rom (
    input  wire logic [  9:0] address_i,
    output logic      [ 20:0] word_o
);
  always_comb begin
    case (address_i)
      10'h000: word_o = 21'h120015; 10'h001: word_o = 21'h120039; 10'h002: word_o = 21'h12003f;
      10'h003: word_o = 21'h120045; 10'h004: word_o = 21'h12004b; 10'h005: word_o = 21'h120055;
      10'h006: word_o = 21'h120050; 10'h007: word_o = 21'h120062; 10'h008: word_o = 21'h120060;
      10'h009: word_o = 21'h120059; 10'h00a: word_o = 21'h120065; 10'h00b: word_o = 21'h120010;
      10'h00c: word_o = 21'h120010; 10'h00d: word_o = 21'h120010; 10'h00e: word_o = 21'h120010;
      10'h00f: word_o = 21'h120010; 10'h010: word_o = 21'h1e0001; 10'h011: word_o = 21'h1e0002;
      10'h012: word_o = 21'h1e0003; 10'h013: word_o = 21'h1e0004; 10'h014: word_o = 21'h1e0005;
      10'h015: word_o = 21'h040040; 10'h016: word_o = 21'h0410c0; 10'h017: word_o = 21'h042140;
      10'h018: word_o = 21'h0431c0; 10'h019: word_o = 21'h044240; 10'h01a: word_o = 21'h0452c0;
      10'h01b: word_o = 21'h046340; 10'h01c: word_o = 21'h0473c0; 10'h01d: word_o = 21'h048440;
      10'h01e: word_o = 21'h0494c0; 10'h01f: word_o = 21'h04a540; 10'h020: word_o = 21'h04b5c0;
      10'h021: word_o = 21'h04c640; 10'h022: word_o = 21'h04d6c0; 10'h023: word_o = 21'h04e740;
      10'h024: word_o = 21'h04f7c0; 10'h025: word_o = 21'h050840; 10'h026: word_o = 21'h0518c0;
      10'h027: word_o = 21'h052940; 10'h028: word_o = 21'h0539c0; 10'h029: word_o = 21'h054a40;
      10'h02a: word_o = 21'h055ac0; 10'h02b: word_o = 21'h056b40; 10'h02c: word_o = 21'h057bc0;
      10'h02d: word_o = 21'h058c40; 10'h02e: word_o = 21'h059cc0; 10'h02f: word_o = 21'h05ad40;
      10'h030: word_o = 21'h05bdc0; 10'h031: word_o = 21'h05ce40; 10'h032: word_o = 21'h05dec0;
      10'h033: word_o = 21'h05ef40; 10'h034: word_o = 21'h05ffc0; 10'h035: word_o = 21'h0c0000;
      10'h036: word_o = 21'h081081; 10'h037: word_o = 21'h100040; 10'h038: word_o = 21'h1e0000;
      10'h039: word_o = 21'h100041; 10'h03a: word_o = 21'h124011; 10'h03b: word_o = 21'h1010c1;
      10'h03c: word_o = 21'h124011; 10'h03d: word_o = 21'h000001; 10'h03e: word_o = 21'h1e0000;
      10'h03f: word_o = 21'h100041; 10'h040: word_o = 21'h124011; 10'h041: word_o = 21'h1010c1;
      10'h042: word_o = 21'h124011; 10'h043: word_o = 21'h020001; 10'h044: word_o = 21'h1e0000;
      10'h045: word_o = 21'h100041; 10'h046: word_o = 21'h124011; 10'h047: word_o = 21'h1010c1;
      10'h048: word_o = 21'h124011; 10'h049: word_o = 21'h080001; 10'h04a: word_o = 21'h1e0000;
      10'h04b: word_o = 21'h100041; 10'h04c: word_o = 21'h124011; 10'h04d: word_o = 21'h048441;
      10'h04e: word_o = 21'h0c0400; 10'h04f: word_o = 21'h1e0000; 10'h050: word_o = 21'h140076;
      10'h051: word_o = 21'h054a16; 10'h052: word_o = 21'h055a97; 10'h053: word_o = 21'h1400b9;
      10'h054: word_o = 21'h12006c; 10'h055: word_o = 21'h14006f; 10'h056: word_o = 21'h054a02;
      10'h057: word_o = 21'h055a83; 10'h058: word_o = 21'h12006b; 10'h059: word_o = 21'h14006f;
      10'h05a: word_o = 21'h140089; 10'h05b: word_o = 21'h056b02; 10'h05c: word_o = 21'h057b83;
      10'h05d: word_o = 21'h14009f; 10'h05e: word_o = 21'h042114; 10'h05f: word_o = 21'h043195;
      10'h060: word_o = 21'h040044; 10'h061: word_o = 21'h0410c5; 10'h062: word_o = 21'h140076;
      10'h063: word_o = 21'h140089; 10'h064: word_o = 21'h12006c; 10'h065: word_o = 21'h14006f;
      10'h066: word_o = 21'h048440; 10'h067: word_o = 21'h037417; 10'h068: word_o = 21'h140089;
      10'h069: word_o = 21'h056b02; 10'h06a: word_o = 21'h057b83; 10'h06b: word_o = 21'h14009f;
      10'h06c: word_o = 21'h040014; 10'h06d: word_o = 21'h041095; 10'h06e: word_o = 21'h1e0000;
      10'h06f: word_o = 21'h102141; 10'h070: word_o = 21'h124011; 10'h071: word_o = 21'h1031c1;
      10'h072: word_o = 21'h124011; 10'h073: word_o = 21'h056b02; 10'h074: word_o = 21'h057b83;
      10'h075: word_o = 21'h14007c; 10'h076: word_o = 21'h100041; 10'h077: word_o = 21'h124011;
      10'h078: word_o = 21'h1010c1; 10'h079: word_o = 21'h124011; 10'h07a: word_o = 21'h056b00;
      10'h07b: word_o = 21'h057b81; 10'h07c: word_o = 21'h117bc0; 10'h07d: word_o = 21'h12507f;
      10'h07e: word_o = 21'h116b40; 10'h07f: word_o = 21'h164000; 10'h080: word_o = 21'h088b16;
      10'h081: word_o = 21'h089b97; 10'h082: word_o = 21'h00a442; 10'h083: word_o = 21'h08b516;
      10'h084: word_o = 21'h02c48b; 10'h085: word_o = 21'h02d643; 10'h086: word_o = 21'h10d6c0;
      10'h087: word_o = 21'h125012; 10'h088: word_o = 21'h160000; 10'h089: word_o = 21'h1a00ff;
      10'h08a: word_o = 21'h048446; 10'h08b: word_o = 21'h108440; 10'h08c: word_o = 21'h125094;
      10'h08d: word_o = 21'h054a40; 10'h08e: word_o = 21'h055ac0; 10'h08f: word_o = 21'h120092;
      10'h090: word_o = 21'h1400b9; 10'h091: word_o = 21'h14109f; 10'h092: word_o = 21'h1c0090;
      10'h093: word_o = 21'h160000; 10'h094: word_o = 21'h058c40; 10'h095: word_o = 21'h059cc0;
      10'h096: word_o = 21'h05ce16; 10'h097: word_o = 21'h05de97; 10'h098: word_o = 21'h12009b;
      10'h099: word_o = 21'h1400cc; 10'h09a: word_o = 21'h1400f9; 10'h09b: word_o = 21'h1c0099;
      10'h09c: word_o = 21'h054a18; 10'h09d: word_o = 21'h055a99; 10'h09e: word_o = 21'h160000;
      10'h09f: word_o = 21'h117bc0; 10'h0a0: word_o = 21'h1250a2; 10'h0a1: word_o = 21'h116b40;
      10'h0a2: word_o = 21'h164000; 10'h0a3: word_o = 21'h115ac0; 10'h0a4: word_o = 21'h1250a6;
      10'h0a5: word_o = 21'h114a40; 10'h0a6: word_o = 21'h1240b3; 10'h0a7: word_o = 21'h032b14;
      10'h0a8: word_o = 21'h033b95; 10'h0a9: word_o = 21'h112940; 10'h0aa: word_o = 21'h1240b6;
      10'h0ab: word_o = 21'h0c8992; 10'h0ac: word_o = 21'h089408; 10'h0ad: word_o = 21'h02a496;
      10'h0ae: word_o = 21'h034514; 10'h0af: word_o = 21'h02bb14; 10'h0b0: word_o = 21'h08c40b;
      10'h0b1: word_o = 21'h035617; 10'h0b2: word_o = 21'h160000; 10'h0b3: word_o = 21'h054a16;
      10'h0b4: word_o = 21'h055a97; 10'h0b5: word_o = 21'h160000; 10'h0b6: word_o = 21'h1139c0;
      10'h0b7: word_o = 21'h1240b9; 10'h0b8: word_o = 21'h1200c9; 10'h0b9: word_o = 21'h115ac0;
      10'h0ba: word_o = 21'h1240c9; 10'h0bb: word_o = 21'h088a14; 10'h0bc: word_o = 21'h009408;
      10'h0bd: word_o = 21'h00a488; 10'h0be: word_o = 21'h00ba95; 10'h0bf: word_o = 21'h00c542;
      10'h0c0: word_o = 21'h0cd60b; 10'h0c1: word_o = 21'h00ea14; 10'h0c2: word_o = 21'h08f68d;
      10'h0c3: word_o = 21'h03078e; 10'h0c4: word_o = 21'h031a10; 10'h0c5: word_o = 21'h089691;
      10'h0c6: word_o = 21'h054a10; 10'h0c7: word_o = 21'h035495; 10'h0c8: word_o = 21'h160000;
      10'h0c9: word_o = 21'h054a40; 10'h0ca: word_o = 21'h055ac0; 10'h0cb: word_o = 21'h160000;
      10'h0cc: word_o = 21'h119cc0; 10'h0cd: word_o = 21'h1250cf; 10'h0ce: word_o = 21'h118c40;
      10'h0cf: word_o = 21'h164000; 10'h0d0: word_o = 21'h11dec0; 10'h0d1: word_o = 21'h1250d3;
      10'h0d2: word_o = 21'h11ce40; 10'h0d3: word_o = 21'h1240e0; 10'h0d4: word_o = 21'h032c1c;
      10'h0d5: word_o = 21'h033c9d; 10'h0d6: word_o = 21'h112940; 10'h0d7: word_o = 21'h1240e3;
      10'h0d8: word_o = 21'h0c8992; 10'h0d9: word_o = 21'h089408; 10'h0da: word_o = 21'h02a498;
      10'h0db: word_o = 21'h03c51c; 10'h0dc: word_o = 21'h02bc1c; 10'h0dd: word_o = 21'h08c40b;
      10'h0de: word_o = 21'h03d619; 10'h0df: word_o = 21'h160000; 10'h0e0: word_o = 21'h05ce18;
      10'h0e1: word_o = 21'h05de99; 10'h0e2: word_o = 21'h160000; 10'h0e3: word_o = 21'h1139c0;
      10'h0e4: word_o = 21'h1240e6; 10'h0e5: word_o = 21'h1200f6; 10'h0e6: word_o = 21'h11dec0;
      10'h0e7: word_o = 21'h1240f6; 10'h0e8: word_o = 21'h088e1c; 10'h0e9: word_o = 21'h009408;
      10'h0ea: word_o = 21'h00a488; 10'h0eb: word_o = 21'h00be9d; 10'h0ec: word_o = 21'h00c542;
      10'h0ed: word_o = 21'h0cd60b; 10'h0ee: word_o = 21'h00ee1c; 10'h0ef: word_o = 21'h08f68d;
      10'h0f0: word_o = 21'h03078e; 10'h0f1: word_o = 21'h031e10; 10'h0f2: word_o = 21'h089691;
      10'h0f3: word_o = 21'h05ce10; 10'h0f4: word_o = 21'h03d49d; 10'h0f5: word_o = 21'h160000;
      10'h0f6: word_o = 21'h05ce40; 10'h0f7: word_o = 21'h05dec0; 10'h0f8: word_o = 21'h160000;
      10'h0f9: word_o = 21'h119cc0; 10'h0fa: word_o = 21'h124109; 10'h0fb: word_o = 21'h088c18;
      10'h0fc: word_o = 21'h009408; 10'h0fd: word_o = 21'h00a488; 10'h0fe: word_o = 21'h00bc99;
      10'h0ff: word_o = 21'h00c542; 10'h100: word_o = 21'h0cd60b; 10'h101: word_o = 21'h00ec18;
      10'h102: word_o = 21'h08f68d; 10'h103: word_o = 21'h03078e; 10'h104: word_o = 21'h031c10;
      10'h105: word_o = 21'h089691; 10'h106: word_o = 21'h058c10; 10'h107: word_o = 21'h039499;
      10'h108: word_o = 21'h160000; 10'h109: word_o = 21'h058c40; 10'h10a: word_o = 21'h059cc0;
      10'h10b: word_o = 21'h160000;
      default: word_o = '0;
    endcase
  end
endmodule

`default_nettype wire
