// Written by `python -m hardware microcode`: edit hardware/microcode instead.
`default_nettype none

module hecate_secp256k1_rom (
    input  wire logic [  5:0] index_i,
    output logic      [255:0] value_o,
    input  wire logic [  9:0] address_i,
    output logic      [ 20:0] word_o
);
  always_comb begin
    case (index_i)
      6'd0: value_o = 256'h0;
      6'd1: value_o = 256'h1;
      6'd2: value_o = 256'h79be667ef9dcbbac55a06295ce870b07029bfcdb2dce28d959f2815b16f81798;
      6'd3: value_o = 256'h483ada7726a3c4655da4fbfc0e1108a8fd17b448a68554199c47d08ffb10d4b8;
      6'd4: value_o = 256'h7;
      6'd5: value_o = 256'h15;
      default: value_o = '0;
    endcase
  end

  always_comb begin
    case (address_i)
      10'h000: word_o = 21'h120015; 10'h001: word_o = 21'h120039; 10'h002: word_o = 21'h12003f;
      10'h003: word_o = 21'h120045; 10'h004: word_o = 21'h12004b; 10'h005: word_o = 21'h120057;
      10'h006: word_o = 21'h120052; 10'h007: word_o = 21'h12005e; 10'h008: word_o = 21'h12005c;
      10'h009: word_o = 21'h120061; 10'h00a: word_o = 21'h12006b; 10'h00b: word_o = 21'h120010;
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
      10'h033: word_o = 21'h05ef40; 10'h034: word_o = 21'h05ffc0; 10'h035: word_o = 21'h080000;
      10'h036: word_o = 21'h081081; 10'h037: word_o = 21'h100040; 10'h038: word_o = 21'h1e0000;
      10'h039: word_o = 21'h100041; 10'h03a: word_o = 21'h124011; 10'h03b: word_o = 21'h1010c1;
      10'h03c: word_o = 21'h124011; 10'h03d: word_o = 21'h000001; 10'h03e: word_o = 21'h120050;
      10'h03f: word_o = 21'h100041; 10'h040: word_o = 21'h124011; 10'h041: word_o = 21'h1010c1;
      10'h042: word_o = 21'h124011; 10'h043: word_o = 21'h020001; 10'h044: word_o = 21'h120050;
      10'h045: word_o = 21'h100041; 10'h046: word_o = 21'h124011; 10'h047: word_o = 21'h1010c1;
      10'h048: word_o = 21'h124011; 10'h049: word_o = 21'h080001; 10'h04a: word_o = 21'h120050;
      10'h04b: word_o = 21'h100041; 10'h04c: word_o = 21'h124011; 10'h04d: word_o = 21'h05ad00;
      10'h04e: word_o = 21'h1400f8; 10'h04f: word_o = 21'h04001e; 10'h050: word_o = 21'h0e0000;
      10'h051: word_o = 21'h1e0000; 10'h052: word_o = 21'h14007f; 10'h053: word_o = 21'h058c1c;
      10'h054: word_o = 21'h059c9d; 10'h055: word_o = 21'h05ad1e; 10'h056: word_o = 21'h120072;
      10'h057: word_o = 21'h140075; 10'h058: word_o = 21'h058c15; 10'h059: word_o = 21'h059c96;
      10'h05a: word_o = 21'h05ad17; 10'h05b: word_o = 21'h120072; 10'h05c: word_o = 21'h040042;
      10'h05d: word_o = 21'h0410c3; 10'h05e: word_o = 21'h14007f; 10'h05f: word_o = 21'h14009c;
      10'h060: word_o = 21'h120073; 10'h061: word_o = 21'h140075; 10'h062: word_o = 21'h14009c;
      10'h063: word_o = 21'h05ce15; 10'h064: word_o = 21'h05de96; 10'h065: word_o = 21'h05ef17;
      10'h066: word_o = 21'h1400d6; 10'h067: word_o = 21'h140096; 10'h068: word_o = 21'h042100;
      10'h069: word_o = 21'h043181; 10'h06a: word_o = 21'h12005c; 10'h06b: word_o = 21'h140075;
      10'h06c: word_o = 21'h048440; 10'h06d: word_o = 21'h03d41d; 10'h06e: word_o = 21'h14009c;
      10'h06f: word_o = 21'h05ce15; 10'h070: word_o = 21'h05de96; 10'h071: word_o = 21'h05ef17;
      10'h072: word_o = 21'h1400d6; 10'h073: word_o = 21'h140096; 10'h074: word_o = 21'h1e0000;
      10'h075: word_o = 21'h102141; 10'h076: word_o = 21'h124011; 10'h077: word_o = 21'h1031c1;
      10'h078: word_o = 21'h124011; 10'h079: word_o = 21'h048402; 10'h07a: word_o = 21'h049483;
      10'h07b: word_o = 21'h140085; 10'h07c: word_o = 21'h055a9c; 10'h07d: word_o = 21'h056b1d;
      10'h07e: word_o = 21'h057b9e; 10'h07f: word_o = 21'h100041; 10'h080: word_o = 21'h124011;
      10'h081: word_o = 21'h1010c1; 10'h082: word_o = 21'h124011; 10'h083: word_o = 21'h048400;
      10'h084: word_o = 21'h049481; 10'h085: word_o = 21'h08a408; 10'h086: word_o = 21'h04b5c1;
      10'h087: word_o = 21'h08c489; 10'h088: word_o = 21'h04d6c0; 10'h089: word_o = 21'h05ce08;
      10'h08a: word_o = 21'h08e508; 10'h08b: word_o = 21'h00f50c; 10'h08c: word_o = 21'h10f7c0;
      10'h08d: word_o = 21'h050840; 10'h08e: word_o = 21'h07d589; 10'h08f: word_o = 21'h03160e;
      10'h090: word_o = 21'h07e6c1; 10'h091: word_o = 21'h0328c4; 10'h092: word_o = 21'h073812;
      10'h093: word_o = 21'h1139c0; 10'h094: word_o = 21'h125012; 10'h095: word_o = 21'h160000;
      10'h096: word_o = 21'h1400f8; 10'h097: word_o = 21'h088c1e; 10'h098: word_o = 21'h089c9e;
      10'h099: word_o = 21'h0e0408; 10'h09a: word_o = 21'h0e1489; 10'h09b: word_o = 21'h160000;
      10'h09c: word_o = 21'h058c40; 10'h09d: word_o = 21'h059cc1; 10'h09e: word_o = 21'h05ad40;
      10'h09f: word_o = 21'h1a00ff; 10'h0a0: word_o = 21'h1200d4; 10'h0a1: word_o = 21'h088d1e;
      10'h0a2: word_o = 21'h009c1a; 10'h0a3: word_o = 21'h08ac1c; 10'h0a4: word_o = 21'h00be1e;
      10'h0a5: word_o = 21'h08cc9d; 10'h0a6: word_o = 21'h00dc19; 10'h0a7: word_o = 21'h08e48b;
      10'h0a8: word_o = 21'h00fe1d; 10'h0a9: word_o = 21'h090445; 10'h0aa: word_o = 21'h011c9a;
      10'h0ab: word_o = 21'h09268f; 10'h0ac: word_o = 21'h013508; 10'h0ad: word_o = 21'h014e9e;
      10'h0ae: word_o = 21'h089894; 10'h0af: word_o = 21'h02b713; 10'h0b0: word_o = 21'h00d50c;
      10'h0b1: word_o = 21'h08f5c5; 10'h0b2: word_o = 21'h011608; 10'h0b3: word_o = 21'h01450a;
      10'h0b4: word_o = 21'h02e90d; 10'h0b5: word_o = 21'h033491; 10'h0b6: word_o = 21'h00ba0a;
      10'h0b7: word_o = 21'h088d1a; 10'h0b8: word_o = 21'h032610; 10'h0b9: word_o = 21'h08dc99;
      10'h0ba: word_o = 21'h009610; 10'h0bb: word_o = 21'h091712; 10'h0bc: word_o = 21'h09498f;
      10'h0bd: word_o = 21'h08a445; 10'h0be: word_o = 21'h08c492; 10'h0bf: word_o = 21'h01068d;
      10'h0c0: word_o = 21'h08858f; 10'h0c1: word_o = 21'h012c18; 10'h0c2: word_o = 21'h08f989;
      10'h0c3: word_o = 21'h013810; 10'h0c4: word_o = 21'h089919; 10'h0c5: word_o = 21'h01050a;
      10'h0c6: word_o = 21'h092c9a; 10'h0c7: word_o = 21'h01080a; 10'h0c8: word_o = 21'h08b58e;
      10'h0c9: word_o = 21'h02e690; 10'h0ca: word_o = 21'h010993; 10'h0cb: word_o = 21'h09848e;
      10'h0cc: word_o = 21'h01368a; 10'h0cd: word_o = 21'h08980a; 10'h0ce: word_o = 21'h03c894;
      10'h0cf: word_o = 21'h08d713; 10'h0d0: word_o = 21'h01d608; 10'h0d1: word_o = 21'h09a812;
      10'h0d2: word_o = 21'h01e78b; 10'h0d3: word_o = 21'h019689; 10'h0d4: word_o = 21'h1c00a1;
      10'h0d5: word_o = 21'h160000; 10'h0d6: word_o = 21'h088d1e; 10'h0d7: word_o = 21'h009c1a;
      10'h0d8: word_o = 21'h08ac1c; 10'h0d9: word_o = 21'h00be1e; 10'h0da: word_o = 21'h08cc9d;
      10'h0db: word_o = 21'h00dc19; 10'h0dc: word_o = 21'h08e48b; 10'h0dd: word_o = 21'h00fe1d;
      10'h0de: word_o = 21'h090445; 10'h0df: word_o = 21'h011c9a; 10'h0e0: word_o = 21'h09268f;
      10'h0e1: word_o = 21'h013508; 10'h0e2: word_o = 21'h014e9e; 10'h0e3: word_o = 21'h089894;
      10'h0e4: word_o = 21'h02b713; 10'h0e5: word_o = 21'h00d50c; 10'h0e6: word_o = 21'h08f5c5;
      10'h0e7: word_o = 21'h011608; 10'h0e8: word_o = 21'h01450a; 10'h0e9: word_o = 21'h02e90d;
      10'h0ea: word_o = 21'h033491; 10'h0eb: word_o = 21'h00ba0a; 10'h0ec: word_o = 21'h08898f;
      10'h0ed: word_o = 21'h032610; 10'h0ee: word_o = 21'h08d58f; 10'h0ef: word_o = 21'h009610;
      10'h0f0: word_o = 21'h091712; 10'h0f1: word_o = 21'h094492; 10'h0f2: word_o = 21'h08a989;
      10'h0f3: word_o = 21'h08f58e; 10'h0f4: word_o = 21'h038888; 10'h0f5: word_o = 21'h019a0d;
      10'h0f6: word_o = 21'h01a50f; 10'h0f7: word_o = 21'h160000; 10'h0f8: word_o = 21'h088d1a;
      10'h0f9: word_o = 21'h08841a; 10'h0fa: word_o = 21'h089408; 10'h0fb: word_o = 21'h08949a;
      10'h0fc: word_o = 21'h08a489; 10'h0fd: word_o = 21'h180001; 10'h0fe: word_o = 21'h08a50a;
      10'h0ff: word_o = 21'h1220fe; 10'h100: word_o = 21'h08a509; 10'h101: word_o = 21'h08b50a;
      10'h102: word_o = 21'h180001; 10'h103: word_o = 21'h08b58b; 10'h104: word_o = 21'h122103;
      10'h105: word_o = 21'h08b589; 10'h106: word_o = 21'h08c58b; 10'h107: word_o = 21'h180000;
      10'h108: word_o = 21'h08c60c; 10'h109: word_o = 21'h122108; 10'h10a: word_o = 21'h08c608;
      10'h10b: word_o = 21'h08d60c; 10'h10c: word_o = 21'h180009; 10'h10d: word_o = 21'h08d68d;
      10'h10e: word_o = 21'h12210d; 10'h10f: word_o = 21'h08d68c; 10'h110: word_o = 21'h08e68d;
      10'h111: word_o = 21'h180014; 10'h112: word_o = 21'h08e70e; 10'h113: word_o = 21'h122112;
      10'h114: word_o = 21'h08e70d; 10'h115: word_o = 21'h08f70e; 10'h116: word_o = 21'h18002a;
      10'h117: word_o = 21'h08f78f; 10'h118: word_o = 21'h122117; 10'h119: word_o = 21'h08f78e;
      10'h11a: word_o = 21'h09078f; 10'h11b: word_o = 21'h180056; 10'h11c: word_o = 21'h090810;
      10'h11d: word_o = 21'h12211c; 10'h11e: word_o = 21'h09080f; 10'h11f: word_o = 21'h091810;
      10'h120: word_o = 21'h18002a; 10'h121: word_o = 21'h091891; 10'h122: word_o = 21'h122121;
      10'h123: word_o = 21'h09188e; 10'h124: word_o = 21'h092891; 10'h125: word_o = 21'h180001;
      10'h126: word_o = 21'h092912; 10'h127: word_o = 21'h122126; 10'h128: word_o = 21'h092909;
      10'h129: word_o = 21'h09e912; 10'h12a: word_o = 21'h180015; 10'h12b: word_o = 21'h09ef1e;
      10'h12c: word_o = 21'h12212b; 10'h12d: word_o = 21'h09ef0d; 10'h12e: word_o = 21'h09ef1e;
      10'h12f: word_o = 21'h180003; 10'h130: word_o = 21'h09ef1e; 10'h131: word_o = 21'h122130;
      10'h132: word_o = 21'h09ef1a; 10'h133: word_o = 21'h09ef1e; 10'h134: word_o = 21'h180001;
      10'h135: word_o = 21'h09ef1e; 10'h136: word_o = 21'h122135; 10'h137: word_o = 21'h09ef08;
      10'h138: word_o = 21'h09ef1e; 10'h139: word_o = 21'h180000; 10'h13a: word_o = 21'h09ef1e;
      10'h13b: word_o = 21'h12213a; 10'h13c: word_o = 21'h09ef1a; 10'h13d: word_o = 21'h160000;
      default: word_o = '0;
    endcase
  end
endmodule

`default_nettype wire
