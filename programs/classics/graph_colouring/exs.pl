% Learn badly_coloured(X): an edge leads from X to a node of the same colour. Model-written, by benchmarks/classics.py.
pos(badly_coloured(n0)). pos(badly_coloured(n10)). pos(badly_coloured(n12)). pos(badly_coloured(n14)).
pos(badly_coloured(n16)). pos(badly_coloured(n18)). pos(badly_coloured(n21)). pos(badly_coloured(n22)).
pos(badly_coloured(n23)). pos(badly_coloured(n24)). pos(badly_coloured(n33)). pos(badly_coloured(n35)).
pos(badly_coloured(n36)). pos(badly_coloured(n37)). pos(badly_coloured(n38)). pos(badly_coloured(n41)).
pos(badly_coloured(n42)). pos(badly_coloured(n5)). pos(badly_coloured(n6)). pos(badly_coloured(n8)).
pos(badly_coloured(n9)).
neg(badly_coloured(n1)). neg(badly_coloured(n11)). neg(badly_coloured(n13)). neg(badly_coloured(n15)).
neg(badly_coloured(n17)). neg(badly_coloured(n19)). neg(badly_coloured(n2)). neg(badly_coloured(n20)).
neg(badly_coloured(n25)). neg(badly_coloured(n26)). neg(badly_coloured(n27)). neg(badly_coloured(n28)).
neg(badly_coloured(n29)). neg(badly_coloured(n3)). neg(badly_coloured(n30)). neg(badly_coloured(n31)).
neg(badly_coloured(n32)). neg(badly_coloured(n34)). neg(badly_coloured(n39)). neg(badly_coloured(n4)).
neg(badly_coloured(n40)). neg(badly_coloured(n43)). neg(badly_coloured(n44)). neg(badly_coloured(n45)).
neg(badly_coloured(n46)). neg(badly_coloured(n47)). neg(badly_coloured(n7)).
