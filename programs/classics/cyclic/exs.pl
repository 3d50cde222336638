% Learn cyclic(X): a path leads from X back to X. Model-written, by benchmarks/classics.py.
pos(cyclic(n0)). pos(cyclic(n1)). pos(cyclic(n11)). pos(cyclic(n12)). pos(cyclic(n15)). pos(cyclic(n16)).
pos(cyclic(n17)). pos(cyclic(n18)). pos(cyclic(n2)). pos(cyclic(n20)). pos(cyclic(n22)). pos(cyclic(n23)).
pos(cyclic(n24)). pos(cyclic(n27)). pos(cyclic(n28)). pos(cyclic(n29)). pos(cyclic(n3)). pos(cyclic(n32)).
pos(cyclic(n38)). pos(cyclic(n4)). pos(cyclic(n40)). pos(cyclic(n43)). pos(cyclic(n44)). pos(cyclic(n45)).
pos(cyclic(n47)). pos(cyclic(n48)). pos(cyclic(n52)).
neg(cyclic(n10)). neg(cyclic(n13)). neg(cyclic(n14)). neg(cyclic(n19)). neg(cyclic(n21)). neg(cyclic(n25)).
neg(cyclic(n26)). neg(cyclic(n30)). neg(cyclic(n31)). neg(cyclic(n33)). neg(cyclic(n34)). neg(cyclic(n35)).
neg(cyclic(n36)). neg(cyclic(n37)). neg(cyclic(n39)). neg(cyclic(n41)). neg(cyclic(n42)). neg(cyclic(n46)).
neg(cyclic(n49)). neg(cyclic(n5)). neg(cyclic(n50)). neg(cyclic(n51)). neg(cyclic(n53)). neg(cyclic(n6)).
neg(cyclic(n7)). neg(cyclic(n8)). neg(cyclic(n9)).
