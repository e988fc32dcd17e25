// Parts that several designs share. A module is taken from the file of its name, if it is needed.
-y .
+libext+.sv
