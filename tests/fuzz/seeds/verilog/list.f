// a comment
+incdir+a+b -y ${HOME}/lib /* and
another */ +define+A=$clog2(4)+B='"b"' -DC=\"c\" \
"my rtl/a.sv" rtl/*.sv# -F more.f
