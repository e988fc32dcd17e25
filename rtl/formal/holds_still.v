// A `techmap` rule for the proof of `idle_o`. It makes each register's value a free input, and
// asserts that a clock edge would not change it. So the proof knows no register by name, covers
// states that cannot be reached too, and fits any module with one clock:
//
//   dffunmap -srst-only; techmap -map holds_still.v; sat -set idle_o 1 -prove-asserts
(* techmap_celltype = "$dff $dffe" *)
module holds_still (CLK, EN, D, Q);
  parameter WIDTH = 1, CLK_POLARITY = 1, EN_POLARITY = 1, _TECHMAP_CELLTYPE_ = "";
  input CLK, EN;
  input [WIDTH-1:0] D;
  output [WIDTH-1:0] Q;

  wire is_enabled = _TECHMAP_CELLTYPE_ == "$dff" || EN == EN_POLARITY;
  \$anyseq #(.WIDTH(WIDTH)) value (.Y(Q));
  \$assert holds (.A(D == Q), .EN(is_enabled));
endmodule
